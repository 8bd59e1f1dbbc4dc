#pragma once

#include "source/source_tree.hpp"
#include "source/spellings.hpp"

namespace nightfix {

enum class MarkerForm {
  decorator,      ///< On a def or a class, or bare in an OpInfo's decorators.
  decorate_info,  ///< DecorateInfo(...)
  op_spec,        ///< xfail("op"), skip("op"), decorate("op", ...), tol1("op", ...)
  test_failure,   ///< "test_x": TestFailure(...)
  table_entry,    ///< An entry of a table of operators or tests, most often one for each device.
  skip_list,      ///< A string in a skip_dict, which hides each test whose id holds it.
  statement,      ///< `if ...: self.skipTest(...)`, or a skipping stub assigned over a method.
};

/// Something in the source that skips tests, expects them to fail or loosens their tolerance.
/// Of the parts that say which tests, an empty one does not restrict.
struct Marker {
  MarkerForm form = MarkerForm::decorator;
  Effect effect = Effect::skip;
  Node node{};   ///< What goes when the whole marker does.
  Node call{};   ///< The call that takes its device_type and dtypes.
  Node value{};  ///< The decorator that it applies, or its value in a table.
  Strings devices{};
  Node devices_node{};  ///< Where a literal names them.
  Node dtypes{};
  Node condition{};
  bool is_for_other_systems = false;  ///< By its spelling or its file; its condition may say so too.

  std::vector<Node> owners{};  ///< The defs or the class that it is attached to.
  Node op_call{};              ///< The table entry that holds it.
  Strings ops{};               ///< As test names spell them.
  std::string class_name{};
  std::string def_name{};
  std::string test_suffix{};
  std::string test_file{};
  std::string id_part{};  ///< Text that the test's id holds.
};

/// Every marker in a Python file, in source order.
const std::vector<Marker>& markers_in(SourceTree& tree, const SourceFile& file);
/// The markers that can apply to a test on some device and dtype. `site` is null if its def is not in the checkout.
std::vector<const Marker*> markers_of(SourceTree& tree, const TestId& test, const TestSite* site);
bool is_about(const Marker& marker, const TestId& test, const TestSite* site);

/// Whether the marker's list of devices, or its lack of one, takes in that device.
bool reaches_device(const Marker& marker, const std::string& device);
/// Whether it names that device, in its spelling, its list or its condition.
bool names_device(const Marker& marker, const std::string& device);
/// Whether nothing but the device decides that it is active.
bool is_unconditional_on(const Marker& marker, const std::string& device);
/// The dtypes in a literal collection. Nothing if they are computed.
std::optional<Strings> dtypes_in(Node collection);
/// True also where the dtypes are computed.
bool reaches_dtype(const Marker& marker, const std::string& dtype);

/// Whether the file is one of torch-xpu-ops' tests, which no other device's CI runs.
bool is_ops_test(SourceTree& tree, const std::string& path);
/// The operator that a table's key names, as test names spell it, and the dtype if it names one.
std::pair<std::string, std::string> op_and_dtype_of_key(Node key);
/// torch-xpu-ops' skip lists.
const Strings& skip_list_paths(SourceTree& tree);
/// The test file that a key of a skip list names.
std::string file_of_skip_list_key(Node key);

// The readers behind markers_in.
void read_attached_markers(const SourceFile& file, std::vector<Marker>& markers);
void read_table_markers(SourceTree& tree, const SourceFile& file, std::vector<Marker>& markers);
/// Whether the statement skips the running test.
bool is_skip_statement(Node statement);

}  // namespace nightfix
