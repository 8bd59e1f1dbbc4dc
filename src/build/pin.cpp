#include "build/pin.hpp"

#include <fmt/format.h>

#include "checkout/remote.hpp"
#include "util/error.hpp"
#include "util/progress.hpp"

namespace nightfix {

std::string pinned_commit(const Checkout& checkout) {
  const std::string& pin = checkout.settings.nested_pin;
  return pin.empty() ? "" : first_line(read_file_if_present(checkout.root() / pin).value_or(""));
}

std::string wanted_nested_commit(const Checkout& checkout) {
  std::string pin = pinned_commit(checkout);
  const auto nested = checkout.nested();
  if (!nested || pin.empty()) {
    return pin;
  }
  const Position at = nested->position();
  if (nested->resolve(pin) == at.commit) {
    return at.commit;
  }
  const bool is_on_own_branch = !has(Strings{"", "main", "master"}, at.branch);
  const bool has_own_commits =
      !nested->output({"remote"}).empty() &&
      !nested->output({"rev-list", "-1", "HEAD", "--not", "--remotes", "--tags", "--"}).empty();
  return is_on_own_branch || has_own_commits ? at.commit : pin;
}

void move_nested(const Checkout& checkout, Workspace& workspace, const std::string& commit) {
  const auto nested = checkout.nested();
  if (!nested || commit.empty() || nested->head() == commit) {
    return;
  }
  const auto target = obtain_commit(*nested, commit);
  if (!target) {
    throw Error(fmt::format("{} has no commit {}", checkout.settings.nested_path, shorten(commit, 60)),
                "Fetch it there, or correct " + checkout.settings.nested_pin + ".");
  }
  if (nested->head() != *target) {
    workspace.move(*nested, {"", *target});
  }
}

void with_nested_commit(const Checkout& checkout, Workspace& workspace, const std::string& commit,
                        const std::function<void()>& build) {
  if (commit.empty()) {
    build();
    return;
  }
  const Settings& settings = checkout.settings;
  const auto before = checkout.nested() ? std::optional(checkout.nested()->position()) : std::nullopt;
  const auto return_to_branch = [&] {
    if (before && checkout.nested() && checkout.nested()->head() == before->commit) {
      workspace.move(*checkout.nested(), *before);
    }
  };
  std::optional<TemporaryEdit> pin_override;
  if (const std::string pin = pinned_commit(checkout); pin.empty() || !commit.starts_with(pin)) {
    say(fmt::format("Pointing {} at {} for this build", settings.nested_pin, short_hash(commit)));
    pin_override.emplace(workspace.apply(
        {{settings.nested_pin, read_file_if_present(checkout.root() / settings.nested_pin), commit + "\n"}}));
  }
  try {
    build();
  } catch (const Error&) {
    return_to_branch();
    throw;
  }
  if (pin_override) {
    pin_override->revert();
  }
  if (const auto nested = checkout.nested(); nested && nested->resolve(commit) != nested->head()) {
    throw Error(fmt::format("the build moved {} to {}, and so did not build {}", settings.nested_path,
                            short_hash(nested->head()), short_hash(commit)),
                "Check that the build takes its commit from " + settings.nested_pin + ".");
  }
  return_to_branch();
}

}  // namespace nightfix
