#include "runner/fork_server.hpp"

#include <fmt/format.h>

#include "util/error.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

/// PyTorch's test framework imports these where they are installed. That takes longer than most tests do.
const Strings kFrameworkLibraries{"filelock", "setuptools", "pytest", "psutil"};

}  // namespace

double seconds_to_load(const Settings& settings) {
  const long least = settings.is_pytorch() || !settings.test_preload.empty() ? 120 : 10;
  return settings.test_timeout == 0 ? HUGE_VAL : static_cast<double>(std::max(settings.test_timeout, least));
}

ForkServer::ForkServer(const RunContext& context, Environment environment, Strings modules, bool checks_device)
    : context_(context),
      environment_(std::move(environment)),
      modules_(std::move(modules)),
      checks_device_(checks_device) {
  if (context.settings.is_pytorch() && !modules_.empty()) {
    modules_.insert(modules_.end(), kFrameworkLibraries.begin(), kFrameworkLibraries.end());
  }
  // The probe has this one anyway. Its answer shows that the interpreter works.
  modules_.insert(modules_.begin(), "unittest");
  start();
}

void ForkServer::start() {
  process_ = std::make_unique<ProbeProcess>(context_, environment_);
  imported_ = 0;
  is_checking_ = false;
  // torch must come from where it is installed, as it does for `python test/file.py`.
  const Strings path = context_.settings.is_pytorch() ? Strings() : Strings{context_.root};
  for (const std::string& module : modules_) {
    const bool is_optional = context_.settings.is_pytorch() && has(kFrameworkLibraries, module);
    process_->send({{"do", "import"}, {"module", module}, {"path", path}, {"is_optional", is_optional}});
  }
  if (checks_device_) {
    check_device();
  }
}

void ForkServer::start_with_only(std::size_t count, const std::string& obstacle) {
  if (count == 0) {
    throw Error(fmt::format("{} cannot run tests: {}", context_.python.string(), obstacle),
                "Name a Python 3.9 or later in the `python` setting.");
  }
  if (has(context_.settings.test_preload, modules_[count])) {
    notice_ = fmt::format("Each test imports {} for itself: {}", modules_[count], without_secrets(obstacle));
  }
  modules_.resize(count);
  start();
}

std::optional<Finished> ForkServer::run_script(const fs::path& file, const std::string& input) {
  const std::unique_ptr<ProbeProcess> copy = fork();
  copy->send({{"do", "script"}, {"file", file}, {"given", input}});
  while (!copy->ending()) {
    ProbeProcess::listen({copy.get()});
    if (const auto event = copy->next_event(); event && event->at("event") == "printed") {
      return Finished{.out = event->at("text")};
    }
    if (copy->silent_seconds() > seconds_to_load(context_.settings)) {
      copy->stop_with_stack();
      return Finished{.timed_out = true, .err = copy->output()};
    }
  }
  return std::nullopt;
}

void ForkServer::check_device() {
  process_->send({{"do", "check"}});
  is_checking_ = true;
}

bool ForkServer::is_ready() {
  while (const auto event = process_->next_event()) {
    if (event->at("event") == "checked") {
      is_checking_ = false;
      device_ = {without_secrets(event->value("fault", "")), event->at("count"), event->at("is_hardware")};
      has_reached_device_ |= device_.fault.empty();
      if (!has_reached_device_ && modules_.size() > 1) {
        // The framework's libraries go all at once, as each new start imports PyTorch again.
        const auto first_library = std::ranges::find_first_of(modules_, kFrameworkLibraries) - modules_.begin();
        start_with_only(std::min(static_cast<std::size_t>(first_library), modules_.size() - 1),
                        "after it, a forked process did not reach the device");
      }
    } else if (const std::string obstacle = event->value("obstacle", ""); !obstacle.empty() && imported_ > 0) {
      start_with_only(imported_, obstacle);
    } else {
      ++imported_;
      loaded_names_.merge(event->at("names").get<std::set<std::string>>());
    }
  }
  const bool is_importing = imported_ < modules_.size();
  const bool hangs = (is_importing || is_checking_) && process_->silent_seconds() > seconds_to_load(context_.settings);
  if (is_importing && (hangs || process_->ending())) {
    start_with_only(imported_, hangs ? "it hangs" : last_line(process_->output()));
  } else if (hangs || (is_checking_ && process_->ending())) {
    device_.fault = "a small kernel did not finish";
    checks_device_ = false;
    start();
  } else if (process_->ending()) {
    start();
  }
  if (imported_ < modules_.size() || is_checking_) {
    return false;
  }
  // If the device is gone for cold processes too, the imports were not to blame.
  if (const std::string notice = std::exchange(notice_, ""); !notice.empty() && device_.fault.empty()) {
    say(notice);
  }
  return true;
}

bool ForkServer::has_preloaded() const {
  return std::ranges::any_of(modules_, [&](const auto& module) { return has(context_.settings.test_preload, module); });
}

bool ForkServer::is_unaffected_by(const fs::path& file) const {
  // Any other file might have been read as data, or looked for and missed.
  return imported_ == modules_.size() && matches_any(file.filename(), {"test_*.py", "*_test.py"}) &&
         !loaded_names_.contains(file.stem());
}

}  // namespace nightfix
