#pragma once

#include <memory>
#include <string>
#include <tl/expected.hpp>

#include "checkout/checkout.hpp"
#include "report/test_id.hpp"

namespace nightfix {

/// The work tree's files, parsed on first use. Make a new one after an edit or a checkout.
class SourceTree {
 public:
  explicit SourceTree(const Checkout& checkout);
  ~SourceTree();

  const Checkout& checkout() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The id with its file as a tracked path from the checkout's root, and with its file and class filled in
/// where the report left them out. The error says why not: no such file, or more than one.
tl::expected<TestId, std::string> resolve_test(SourceTree& tree, const TestId& reported);

/// A run of lines, counted from 1, both ends included.
struct SourceSpan {
  std::string file;
  int first_line = 0;
  int last_line = 0;
};

/// Where a generated test name comes from.
struct TestSite {
  SourceSpan def;  ///< With its decorators. May be in another file than the test's, as with wrappers and copy_tests.
  std::string class_name;
  std::string def_name;
  std::string device;
  std::string dtype;
  std::string op;                      ///< The OpInfo's name, such as "nn.functional.pad"; empty if none.
  std::optional<SourceSpan> op_entry;  ///< Unset where the tables are not in the checkout.
};

/// Takes a resolved id. The error says why not; ambiguity is refused.
tl::expected<TestSite, std::string> locate_test(SourceTree& tree, const TestId& test);

}  // namespace nightfix
