#pragma once

#include <any>
#include <map>
#include <memory>
#include <string>
#include <tl/expected.hpp>

#include "checkout/checkout.hpp"
#include "checkout/patch.hpp"
#include "report/test_id.hpp"
#include "source/python.hpp"

namespace nightfix {

/// The work tree's files, parsed on first use. Make a new one after an edit or a checkout.
class SourceTree {
 public:
  explicit SourceTree(const Checkout& checkout) : checkout_(checkout) {}
  SourceTree(const SourceTree&) = delete;
  SourceTree& operator=(const SourceTree&) = delete;

  const Checkout& checkout() const { return checkout_; }
  /// The tracked files of both repositories, sorted.
  const Strings& paths();
  bool is_tracked(const std::string& path);
  /// Those with that last component.
  const Strings& paths_named(const std::string& file_name);
  /// A tracked file's bytes. Nothing for any other path, or for a link that leads out of the checkout.
  const std::optional<std::string>& bytes(const std::string& path);
  /// The same file, parsed; null where `bytes` gives nothing.
  const SourceFile* file(const std::string& path);
  const PythonModule& module(const SourceFile& file);
  /// The tracked file that `import module` means in the file `importer`. Null if there is none.
  const SourceFile* imported_file(const std::string& importer, std::string_view module);
  /// The def, class or assigned value that `name` or `module.name` means in `file`, following imports.
  Node definition_of(const SourceFile& file, std::string_view dotted_name);

  /// From now on shows the files as they would be after the patch, which is written nowhere. Ends the life of all
  /// nodes and sites.
  void assume(const Patch& patch);

  /// Something derived from this tree, made once. Each key must always go with the same type.
  template <typename Make>
  const auto& remembered(const std::string& key, Make make) {
    using Value = decltype(make());
    auto found = memory_.find(key);
    if (found == memory_.end()) {
      found = memory_.emplace(key, make()).first;
    }
    return std::any_cast<const Value&>(found->second);
  }

 private:
  Node follow(const SourceFile& file, std::string_view dotted_name, int hops_left);

  const Checkout& checkout_;
  std::map<std::string, std::any> memory_;
};

/// The id with its file as a tracked path from the checkout's root, and with its file and class filled in
/// where the report left them out. The error says why not: no such file, or more than one.
tl::expected<TestId, std::string> resolve_test(SourceTree& tree, const TestId& reported);

/// The test files in which `word` occurs.
Strings test_files_mentioning(SourceTree& tree, const std::string& word);

/// Whether the path has the name of a Python test file.
bool is_test_file(std::string_view path);

/// A run of lines, counted from 1, both ends included.
struct SourceSpan {
  std::string file;
  int first_line = 0;
  int last_line = 0;
};

SourceSpan span_of(Node node);

/// Where a generated test name comes from. The nodes last as long as the tree.
struct TestSite {
  SourceSpan def;  ///< With its decorators. May be in another file than the test's, as with wrappers and copy_tests.
  std::string class_name;  ///< Without the device, as in "TestCommon".
  std::string def_name;    ///< The name that the class gives the def, as in "test_out".
  std::string device;
  std::string dtype;
  std::string op;                      ///< The OpInfo's name, such as "nn.functional.pad"; empty if none.
  std::optional<SourceSpan> op_entry;  ///< Unset where the tables are not in the checkout.
  std::string variant{};               ///< The OpInfo's variant_test_name.
  std::string parameters{};            ///< What stands between the def's name and the device in the test's name.
  Node function{};
  Node op_call{};
};

/// Takes a resolved id. The error says why not; ambiguity is refused.
tl::expected<TestSite, std::string> locate_test(SourceTree& tree, const TestId& test);

}  // namespace nightfix
