#include <fmt/format.h>
#include <re2/re2.h>

#include <unordered_map>

#include "source/test_class.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

bool ends_with_path(std::string_view path, const std::string& tail) {
  return path == tail || path.ends_with("/" + tail);
}

/// The tracked files that a reported path can mean: it may lack leading folders, or have another machine's.
Strings files_meant(SourceTree& tree, const std::string& reported) {
  std::string path = fs::path(replace_all(reported, "\\", "/")).lexically_normal();
  while (path.starts_with("../")) {
    path.erase(0, 3);
  }
  if (!fs::path(path).has_extension() && !tree.is_tracked(path)) {
    path += ".py";
  }
  const std::string nested = tree.checkout().settings.nested_path + "/";
  Strings longer;
  Strings shorter;
  for (const std::string& tracked : tree.paths_named(fs::path(path).filename())) {
    if (ends_with_path(tracked, path)) {
      longer.push_back(tracked);
    } else if (ends_with_path(path, tracked) ||
               (tracked.starts_with(nested) && ends_with_path(path, tracked.substr(nested.size())))) {
      shorter.push_back(tracked);
    }
  }
  if (!longer.empty()) {
    return longer;
  }
  Strings whole = shorter;
  std::erase_if(whole, [&](const std::string& tracked) { return !ends_with_path(path, tracked); });
  return whole.empty() ? shorter : Strings{std::ranges::max(whole, {}, &std::string::size)};
}

/// The test files in which each class and each test def is named. Read as text, since parsing them all is slow.
const std::unordered_map<std::string, Strings>& files_by_word(SourceTree& tree) {
  return tree.remembered("test files by word", [&] {
    static const RE2 kWord(R"((?:\bclass +|\bdef +|instantiate_device_type_tests\(\s*)(\w+))", RE2::Latin1);
    std::unordered_map<std::string, Strings> index;
    for (const std::string& path : tree.paths()) {
      const std::string text =
          is_test_file(path) ? read_file_if_present(tree.checkout().root() / path).value_or("") : "";
      re2::StringPiece rest(text);
      for (std::string word; RE2::FindAndConsume(&rest, kWord, &word);) {
        if (Strings& paths = index[word]; paths.empty() || paths.back() != path) {
          paths.push_back(path);
        }
      }
    }
    return index;
  });
}

Strings files_naming(SourceTree& tree, const TestId& test) {
  const auto& index = files_by_word(tree);
  Strings words{test.class_name, split_generated_name(test).template_name};
  if (test.class_name.empty()) {
    const std::string name = test.name.substr(0, test.name.find('['));
    for (std::size_t end = name.size(); end != 0 && end != std::string::npos; end = name.rfind('_', end - 1)) {
      words.push_back(name.substr(0, end));
    }
  }
  Strings paths;
  for (const std::string& word : words) {
    if (const auto found = index.find(word); found != index.end() && word != "test") {
      std::ranges::for_each(found->second, [&](const std::string& path) { add_once(paths, path); });
    }
  }
  return paths;
}

/// The full ids that the test can have in its file; none if the file does not show that it has the test.
std::vector<TestId> completions(SourceTree& tree, const TestId& test) {
  const SourceFile* file = tree.file(test.file);
  if (!file || language_of(test.file) != Language::python) {
    return {};
  }
  if (!test.class_name.empty()) {
    const TestClass& owner = test_class(tree, *file, test.class_name);
    const bool is_from_elsewhere = owner.definitions.empty() && tree.module(*file).binds(owner.name);
    const bool is_held = test.name.empty() ? !owner.definitions.empty() : locate_test(tree, test).has_value();
    return is_from_elsewhere || is_held ? std::vector{test} : std::vector<TestId>();
  }
  if (locate_test(tree, test)) {
    return {test};
  }
  std::vector<TestId> found;
  const std::string device = split_generated_name(test).device;
  for (const std::string& name : class_names_in(tree, *file)) {
    const TestClass& owner = test_class(tree, *file, name);
    const TestId full{test.file, owner.instantiation ? name + upper(device) : name, test.name};
    const bool is_for_other_device = std::ranges::any_of(owner.copies, [&](Node copy) {
      const Node suffix = argument(copy, 2, "suffix");
      return suffix && (string_value(suffix) ? *string_value(suffix) != device : device == "cpu");
    });
    if (!is_for_other_device && locate_test(tree, full)) {
      found.push_back(full);
    }
  }
  return found;
}

std::string no_such_file(SourceTree& tree, const std::string& reported) {
  return tree.remembered("missing " + reported, [&] {
    const std::string name = fs::path(replace_all(reported, "\\", "/")).filename();
    Strings near = tree.paths_named(name);
    if (near.empty()) {
      const Strings& names = tree.remembered("test file names", [&] {
        Strings all;
        for (const std::string& path : tree.paths()) {
          if (is_test_file(path)) {
            all.push_back(path.substr(path.rfind('/') + 1));
          }
        }
        return all;
      });
      near = tree.paths_named(closest(name, names).value_or(""));
    }
    return fmt::format("no tracked file is {}{}", reported, near.empty() ? "" : "; did you mean " + near.front() + "?");
  });
}

tl::unexpected<std::string> ambiguous(const TestId& reported, Strings choices) {
  choices.resize(std::min<std::size_t>(choices.size(), 4));
  return tl::unexpected(fmt::format("{} is ambiguous: it could be {}", reported.text(), join(choices, " or ")));
}

}  // namespace

tl::expected<TestId, std::string> resolve_test(SourceTree& tree, const TestId& reported) {
  const Strings files = reported.file.empty() ? files_naming(tree, reported)
                                              : tree.remembered("meant " + reported.file,
                                                                [&] { return files_meant(tree, reported.file); });
  if (files.empty() && !reported.file.empty()) {
    return tl::unexpected(no_such_file(tree, reported.file));
  }
  const auto in_file = [&](const std::string& path) { return TestId{path, reported.class_name, reported.name}; };
  const bool is_complete = !reported.class_name.empty() || reported.name.empty();
  if (files.size() == 1 && is_complete) {
    return in_file(files.front());
  }
  std::vector<TestId> found;
  if (has(files, reported.file)) {
    found = completions(tree, reported);
  }
  if (found.empty()) {
    for (const std::string& path : files) {
      std::ranges::copy(completions(tree, in_file(path)), std::back_inserter(found));
    }
  }
  if (found.size() == 1) {
    return found.front();
  }
  if (found.size() > 1) {
    Strings choices;
    std::ranges::transform(found, std::back_inserter(choices), &TestId::text);
    return ambiguous(reported, choices);
  }
  if (reported.file.empty()) {
    return tl::unexpected(fmt::format("no tracked test file has {}", reported.text()));
  }
  // Names can be made at run time, so whether the test exists is for the runner to say.
  if (files.size() == 1 || has(files, reported.file)) {
    return in_file(files.size() == 1 ? files.front() : reported.file);
  }
  return ambiguous(reported, files);
}

}  // namespace nightfix
