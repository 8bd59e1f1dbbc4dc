#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "source/rewrite.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

/// A tuple of strings, with line breaks and comments wherever Python allows them.
std::string any_tuple(const Strings& names, const std::string& newline) {
  const Strings gaps{"", " ", "\n    ", "  # note\n    ", "\n    # above\n    ", "\n\n    "};
  std::string text = "table = (";
  for (const std::string& name : names) {
    const bool has_comma = names.size() == 1 || name != names.back() || *rc::gen::arbitrary<bool>();
    text += *rc::gen::elementOf(gaps) + python_string(name) + (has_comma ? "," : "");
  }
  return replace_all("before = 1\n" + text + *rc::gen::elementOf(gaps) + ")\nafter = 2\n", "\n", newline);
}

Node tuple_in(const SourceFile& file) { return file.root().child(1).child(0).field("right"); }

void expect_tuple(const Rewrite& rewrite, const Strings& wanted, const std::string& newline) {
  const SourceFile after("a.py", *rewrite.patch().at(0).after);
  RC_LOG() << after.text();
  RC_ASSERT(!after.has_syntax_error());
  RC_ASSERT(tuple_in(after).is("tuple"));
  RC_ASSERT(strings_in(tuple_in(after)) == wanted);
  RC_ASSERT(after.text().starts_with("before = 1" + newline + "table = ("));
  RC_ASSERT(after.text().ends_with(")" + newline + "after = 2" + newline));
  RC_ASSERT(!contains(replace_all(after.text(), newline, ""), "\n"));
}

Strings any_names() {
  Strings names{"a", "b", "c", "d", "e"};
  names.resize(*rc::gen::inRange<std::size_t>(1, names.size() + 1));
  return names;
}

RC_GTEST_PROP(Rewrite, RemovingElementsLeavesExactlyTheOthersInAnyLayout, ()) {
  const std::string newline = *rc::gen::element<std::string>("\n", "\r\n");
  const SourceFile file("a.py", any_tuple(any_names(), newline));
  RC_LOG() << file.text();
  Rewrite rewrite;
  Strings kept;
  for (const Node element : tuple_in(file).children()) {
    *rc::gen::arbitrary<bool>() ? rewrite.remove(element) : kept.push_back(*string_value(element));
  }
  RC_PRE(!rewrite.empty());
  expect_tuple(rewrite, kept, newline);
}

RC_GTEST_PROP(Rewrite, AnInsertedElementLandsBesideItsNeighbourInAnyLayout, (bool goes_after)) {
  const std::string newline = *rc::gen::element<std::string>("\n", "\r\n");
  Strings names = any_names();
  const SourceFile file("a.py", any_tuple(names, newline));
  const auto at = *rc::gen::inRange<std::size_t>(0, names.size());
  Rewrite rewrite;
  rewrite.insert(tuple_in(file).child(at), goes_after ? Side::after : Side::before, "\"new\"");
  names.insert(names.begin() + static_cast<std::ptrdiff_t>(at) + (goes_after ? 1 : 0), "new");
  expect_tuple(rewrite, names, newline);
}

TEST(Rewrite, ABlockThatLosesItsOnlyStatementGetsPass) {
  const SourceFile file("a.py", "try:\n    import x\nexcept E:\n    x = None\n");
  Rewrite rewrite;
  rewrite.remove(file.root().find_all("assignment").front());
  EXPECT_EQ(rewrite.patch().at(0).after, "try:\n    pass\nexcept E:\n    pass\n");
}

TEST(GeneratedName, SplitsOffOnlyATrailingDeviceAndDtypes) {
  const GeneratedName name = split_generated_name({"", "TestCommonXPU", "test_compare_cpu_add_xpu_float16_int8"});
  EXPECT_EQ(name.template_name, "TestCommon");
  EXPECT_EQ(name.stem, "test_compare_cpu_add");
  EXPECT_EQ(name.device, "xpu");
  EXPECT_EQ(name.dtype, "float16");
  EXPECT_EQ(split_generated_name({"", "T", "test_cuda_graph"}).device, "");
}

}  // namespace
}  // namespace nightfix
