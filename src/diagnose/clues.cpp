#include "diagnose/clues.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "diagnose/error_text.hpp"
#include "diagnose/kernels.hpp"
#include "diagnose/signatures.hpp"
#include "diagnose/terms.hpp"
#include "diagnose/test_topic.hpp"

namespace nightfix {
namespace {

// How much each kind of clue counts. The ranking scales a clue down by the share of commits that it fits.
constexpr double kTestFile = 5;
constexpr double kRaisingFile = 6;
constexpr double kTracebackFile = 3;
constexpr double kUpstreamTwin = 4;
constexpr double kOperatorTable = 2;
constexpr double kImportedFile = 2;
constexpr double kKernelFile = 4;
constexpr double kKernelHeader = 4;
constexpr double kOperator = 9;
constexpr double kTestName = 6;
constexpr double kFileName = 2.5;
constexpr double kClassName = 1;
constexpr double kErrorSymbol = 6;
constexpr double kErrorWord = 0.4;
constexpr double kErrorMessage = 8;
constexpr double kMissingName = 20;
constexpr double kTracebackFunction = 4;
constexpr double kCalledNames = 5;

constexpr std::size_t kTestsSampled = 8;
// Each search reads all of the device's kernels. The largest groups come first.
constexpr std::size_t kKernelsSought = 20;
constexpr std::size_t kShortestMessage = 18;

void add_clue(std::map<std::string, Clue>& clues, const std::string& key, double weight, const std::string& what) {
  if (key.size() > 2 && weight > clues[key].weight) {
    clues[key] = {weight, what};
  }
}

/// The whole name counts, its first word, which is usually its subject, and less so its other words and their pairs.
void add_name(Clues& clues, std::string_view name, double weight, std::string_view where) {
  static const Strings filler{"test", "xpu",        "cuda", "cpu",   "gpu", "device", "type",
                              "nn",   "functional", "true", "false", "is",  "with",   "and",
                              "the",  "for",        "not",  "op",    "ops", "aten",   "torch"};
  Strings words = words_of(name);
  std::erase_if(words, [](const std::string& word) { return has(filler, word); });
  const auto add = [&](const Strings& run, double share) {
    add_clue(clues.terms, join(run, ""), weight * share, fmt::format("`{}`, from {}", join(run, "_"), where));
  };
  add(words, words.size() == 1 ? 1 : 0.5);
  add_clue(clues.terms, words.empty() ? "" : whole_term(name), weight / 2, fmt::format("`{}`, from {}", name, where));
  for (std::size_t at = 0; at < words.size(); ++at) {
    add({words[at]}, at == 0 ? 0.6 : 0.8 / static_cast<double>(words.size()));
    if (at > 0) {
      add({words[at - 1], words[at]}, at == 1 ? 0.5 : 1 / static_cast<double>(words.size()));
    }
  }
}

void add_error(const FailedTest& failure, Clues& clues) {
  static const RE2 symbol(R"([A-Za-z]\w*_\w+|_\w+|\w*[a-z][A-Z]\w*)");
  static const RE2 fixed_words(R"(([A-Za-z][A-Za-z_ ,-]+[a-z]))");
  static const RE2 missing(
      R"((?:import name|no attribute|module named|NameError: name|keyword argument) '(?:\w+\.)*(\w+)')");
  const std::string line = headline(failure.error);
  if (std::string name; RE2::PartialMatch(line, missing, &name)) {
    add_clue(clues.gone, name, kMissingName, fmt::format("`{}`, which the error misses", name));
  }
  const std::string message = contains(line, ": ") ? line.substr(line.find(": ") + 2) : line;
  if (!read_error(failure).is_generic) {
    for_each_identifier(message, [&](std::string_view name) {
      const bool is_quoted =
          contains(message, fmt::format("'{}'", name)) || contains(message, fmt::format("::{}", name));
      if (is_quoted || RE2::FullMatch(name, symbol)) {
        add_name(clues, name, kErrorSymbol, "the error");
      } else {
        add_clue(clues.terms, whole_term(name), kErrorWord, fmt::format("`{}`, from the error", name));
      }
    });
    std::string piece;
    for (re2::StringPiece rest(message); RE2::FindAndConsume(&rest, fixed_words, &piece);) {
      if (piece.size() >= kShortestMessage && contains(piece, " ")) {
        add_clue(clues.messages, piece, kErrorMessage, "the error's words");
      }
    }
  }
  std::vector<Frame> frames = frames_in(failure.traceback + "\n" + line);
  std::erase_if(frames, [](const Frame& frame) { return is_framework_file(frame.file) || is_test_file(frame.file); });
  for (const Frame& frame : frames) {
    const bool is_innermost = &frame == &frames.back();
    add_clue(clues.files, frame.file, is_innermost ? kRaisingFile : kTracebackFile, "a file in the traceback");
    add_clue(clues.terms, whole_term(frame.function), kTracebackFunction / (is_innermost ? 1 : 2),
             fmt::format("`{}`, from the traceback", frame.function));
  }
}

void add_calls(const std::string& def, Clues& clues) {
  static const RE2 used(R"((\w+)\(|\b(?:torch|F|aten)\.(\w+)[,)]|\b([A-Z][A-Z_]{3,})\b)");
  std::set<std::string> names;
  std::array<std::string, 3> found;
  for (re2::StringPiece rest(def); RE2::FindAndConsume(&rest, used, &found[0], &found[1], &found[2]);) {
    const std::string name = found[0] + found[1] + found[2];
    if (!name.starts_with("assert") && !name.starts_with("test")) {
      names.insert(name);
    }
  }
  for (const std::string& name : names) {
    add_clue(clues.terms, whole_term(name), kCalledNames / static_cast<double>(names.size() + 1),
             fmt::format("`{}`, which the test uses", name));
  }
}

/// The ends of the paths that a file's imports may stand for.
Strings imported_files(const Strings& lines) {
  static const RE2 import_line(R"(\s*(?:from \.*([\w.]+) import \(?([\w, ]*)|import ([\w.]+)).*)");
  Strings files;
  std::string package;
  std::string members;
  std::string module;
  for (const std::string& line : lines) {
    if (contains(line, "import ") && RE2::FullMatch(line, import_line, &package, &members, &module)) {
      const std::string path = replace_all(package + module, ".", "/");
      files.push_back(path + ".py");
      for_each_identifier(members,
                          [&](std::string_view name) { files.push_back(fmt::format("{}/{}.py", path, name)); });
    }
  }
  return files;
}

}  // namespace

bool is_distributed_file(std::string_view path) {
  return contains(path, "distributed") || contains(path, "c10d") || contains(path, "xccl") || contains(path, "nccl");
}

const TestSite* ClueFinder::site_of(const TestId& test) {
  const auto [found, is_new] = sites_.try_emplace(test);
  if (is_new && !test.name.empty()) {
    if (auto site = locate_test(tree_, test)) {
      found->second = std::move(*site);
    }
  }
  return found->second ? &*found->second : nullptr;
}

const Strings& ClueFinder::lines_in(const std::string& file) {
  const auto [found, is_new] = lines_.try_emplace(file);
  if (is_new) {
    found->second = lines_of(tree_.bytes(file).value_or(""));
  }
  return found->second;
}

std::string ClueFinder::text_of(const SourceSpan& span) {
  const Strings& lines = lines_in(span.file);
  const auto at = [&](int line) { return lines.begin() + std::clamp<long>(line, 0, std::ssize(lines)); };
  return join({at(span.first_line - 1), at(span.last_line)}, "\n");
}

void ClueFinder::add_file(const std::string& file, Clues& clues) {
  add_clue(clues.files, file, kTestFile, "the test's file");
  add_name(clues, file_stem(file), kFileName, "the name of the test's file");
  if (file.ends_with("_xpu.py")) {
    add_clue(clues.files, replace_all(file_name(file), "_xpu.py", ".py"), kUpstreamTwin, "the test's upstream file");
  }
  const auto [imports, is_new] = imports_.try_emplace(file);
  if (is_new) {
    imports->second = imported_files(lines_in(file));
  }
  for (const std::string& imported : imports->second) {
    add_clue(clues.files, imported, kImportedFile / (is_framework_file(imported) ? 2 : 1), "which the test imports");
  }
}

void ClueFinder::add_kernel(const std::string& op, const std::string& device, Clues& clues) {
  static const RE2 include(R"(#include ["<]([^">]+)[">].*)");
  if (!kernel_files_.contains({op, device})) {
    if (kernel_files_.size() >= kKernelsSought) {
      return;
    }
    kernel_files_[{op, device}] = find_kernel(tree_, {op}, device).value_or(KernelSource()).file;
  }
  const std::string& file = kernel_files_[{op, device}];
  add_clue(clues.files, file, kKernelFile, "which holds the operator's kernel");
  std::string header;
  for (const std::string& line : lines_in(file)) {
    // The headers that all devices share say nothing of a failure on one.
    if (line.starts_with('#') && RE2::FullMatch(line, include, &header) &&
        (contains(header, device + "/") || !contains(header, "/"))) {
      add_clue(clues.files, header, kKernelHeader, "which the operator's kernel includes");
    }
  }
}

void ClueFinder::add_test(const TestId& test, Clues& clues) {
  const NameParts parts = split_test_name(test);
  const TestSite* site = site_of(test);
  add_file(test.file, clues);
  add_name(clues, test.class_name, kClassName, "the test's class");
  const std::string op = site != nullptr && !site->op.empty() ? site->op : parts.op;
  add_name(clues, op, kOperator, "the test's operator");
  add_name(clues, parts.stem, op.empty() ? kTestName : kTestName / 2, "the test's name");
  clues.is_of_one_process = !op.empty() && !is_distributed_file(test.file);
  if (const std::string device = device_of_test(test, tree_.checkout().settings.device);
      !op.empty() && !device.empty()) {
    add_kernel(op.substr(op.rfind('.') + 1), device, clues);
  }
  if (site == nullptr) {
    clues.defs.emplace_back(test.file, op.empty() ? parts.stem : parts.stem.substr(0, parts.stem.rfind("_" + op)));
    return;
  }
  add_file(site->def.file, clues);
  add_once(clues.defs, {site->def.file, site->def_name});
  if (site->op_entry) {
    add_clue(clues.files, site->op_entry->file, kOperatorTable, "which holds the operator's entry");
  }
  if (op.empty()) {
    add_name(clues, site->def_name, kTestName, "the test's name");
  }
  add_calls(text_of(site->def), clues);
}

Clues ClueFinder::clues_for(const std::vector<FailedTest>& failures) {
  const std::size_t sampled = std::min(failures.size(), kTestsSampled);
  Clues all;
  for (std::size_t at = 0; at < sampled; ++at) {
    const FailedTest& failure = failures[at * failures.size() / sampled];
    Clues one;
    add_test(failure.test, one);
    add_error(failure, one);
    // What all the failures have in common counts in full, and what one alone has counts little.
    for (const auto kind : {&Clues::files, &Clues::terms, &Clues::messages, &Clues::gone}) {
      for (const auto& [key, clue] : one.*kind) {
        (all.*kind).try_emplace(key, Clue{0, clue.what}).first->second.weight +=
            clue.weight / static_cast<double>(sampled);
      }
    }
    all.is_of_one_process = one.is_of_one_process && (at == 0 || all.is_of_one_process);
    for (const auto& def : one.defs) {
      add_once(all.defs, def);
    }
  }
  return all;
}

}  // namespace nightfix
