// Reads the markers that a file keeps in tables, away from the tests that they are about.

#include "source/marker.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

std::optional<Effect> effect_of_table(std::string_view name) {
  for (const Effect effect : {Effect::tolerance, Effect::skip, Effect::xfail}) {
    if (spelled(name_of(effect) + "_table", name)) {
      return effect;
    }
  }
  return std::nullopt;
}

void read_test_failure(Node call, std::vector<Marker>& markers) {
  const Node holder = call.parent();
  const auto name = string_value(holder.is("pair") ? holder.field("key") : holder.field("left").field("subscript"));
  if (!name) {
    return;
  }
  Marker marker{.form = MarkerForm::test_failure,
                .effect = argument(call, 1, "is_skip").is("true") ? Effect::skip : Effect::xfail,
                .node = holder,
                .call = call,
                .devices_node = argument(call, 0, "suffixes"),
                .def_name = *name,
                .test_file = call.file().path()};
  for (const Node element : elements_of(marker.devices_node)) {
    const auto device = string_value(element);
    std::ranges::copy(device ? Strings{*device} : spelling_words("accelerators"), std::back_inserter(marker.devices));
  }
  if (!marker.devices.empty()) {
    markers.push_back(marker);
  }
}

/// XFailRule(op_match_fn=lambda device, op: op.full_name in {...}), whose reach only a run can tell.
void read_sample_rule(Node call, std::vector<Marker>& markers) {
  const Node predicate = argument(call, kKeywordOnly, "op_match_fn").field("body");
  Marker marker{.form = MarkerForm::table_entry,
                .effect = last_name(call) == "SkipRule" ? Effect::skip : Effect::xfail,
                .node = call,
                .condition = predicate,
                .test_file = call.file().path()};
  for (const Node name : predicate.find_all("string_content")) {
    marker.ops.push_back(op_in_test_name(name.text(), ""));
  }
  if (is_collection(call.parent()) && !marker.ops.empty()) {
    markers.push_back(marker);
  }
}

/// `entry` is `key: value`, a bare key, or the statement `table[device][key] = value`.
void read_entry(Marker marker, Node entry, Node key, Node value, std::vector<Marker>& markers) {
  marker.node = entry;
  marker.value = value;
  if (const Strings words = strings_in(key); key.is("tuple") && !words.empty() && has(device_types(), words.front())) {
    marker.devices = {words.front()};
  } else if (key.is("call")) {
    marker.devices = strings_in(argument(key, kKeywordOnly, "device_type"));
    marker.dtypes = argument(key, kKeywordOnly, "dtype");
    key = argument(key, 0, "op");
  }
  for (const Node part : elements_of(key)) {
    marker.dtypes = dtype_named(part.text()).empty() ? marker.dtypes : part;
  }
  if (is_collection(value) && !value.children().empty() && dtypes_in(value)) {
    marker.dtypes = value;
  }
  const std::string name = op_and_dtype_of_key(key).first;
  if (name.starts_with("test_")) {
    marker.def_name = name;
  } else {
    marker.ops = {name};
  }
  if (!name.empty()) {
    markers.push_back(marker);
  }
}

/// Reads what a statement puts into `table` or `table[device]`.
void read_table(Node target, Node contents, bool is_one_entry, std::vector<Marker>& markers) {
  std::vector<Node> keys;
  for (; target.is("subscript"); target = target.field("value")) {
    keys.insert(keys.begin(), target.field("subscript"));
  }
  const std::string table = last_name(target);
  const std::optional<Effect> effect = effect_of_table(table);
  if (!effect || !contents) {
    return;
  }
  Marker marker{.form = MarkerForm::table_entry, .effect = *effect};
  if (!keys.empty() && has(device_types(), string_value(keys.front()).value_or(""))) {
    marker.devices = strings_in(keys.front());
    keys.erase(keys.begin());
  } else if (lower(table).ends_with("_xpu") || table == "skip_files_list") {
    marker.devices = {"xpu"};
    marker.is_for_other_systems = table == "skip_files_list";
  }
  if (!keys.empty()) {
    read_entry(marker, contents.parent(), keys.front(), contents, markers);
  } else if (is_one_entry) {
    read_entry(marker, contents, contents, {}, markers);
  } else if (is_collection(contents) || contents.is("dictionary")) {
    for (const Node entry : contents.children()) {
      const Node key = entry.is("pair") ? entry.field("key") : entry;
      if (!key.is("call") || argument(key, kKeywordOnly, "op")) {
        read_entry(marker, entry, key, entry.field("value"), markers);
      }
    }
  }
}

void read_skip_list(const SourceFile& file, std::vector<Marker>& markers) {
  for (const Node pair : file.root().find_all("pair")) {
    const std::string test_file = file_of_skip_list_key(pair.field("key"));
    for (const Node entry : elements_of(pair.field("value"))) {
      if (const auto part = string_value(entry); part && !part->empty()) {
        markers.push_back({.form = MarkerForm::skip_list,
                           .node = entry,
                           .devices = {"xpu"},
                           .is_for_other_systems = !spelled("general_skip_list_file", file.path()),
                           .test_file = test_file,
                           .id_part = *part});
      }
    }
  }
}

/// `TestFoo.test_x = stub`, where the stub only skips.
void read_stub(SourceTree& tree, Node assignment, std::vector<Marker>& markers) {
  const Node target = assignment.field("left");
  const auto& definitions = tree.module(assignment.file()).definitions;
  const auto stub = definitions.find(unwrapped(assignment.field("right")).str());
  if (stub != definitions.end() && last_name(target).starts_with("test") &&
      is_skip_statement(stub->second.field("body").child(0))) {
    markers.push_back({.form = MarkerForm::statement,
                       .node = assignment,
                       .value = stub->second,
                       .devices = {"xpu"},
                       .class_name = target.field("object").str(),
                       .def_name = last_name(target),
                       .test_file = assignment.file().path()});
  }
}

}  // namespace

std::pair<std::string, std::string> op_and_dtype_of_key(Node key) {
  static const RE2 kOperator(R"((?:torch\.ops\.)?aten\.(\w+)(?:\.\w+)?|torch\.(?:Tensor\.)?([\w.]+))");
  Strings names;
  std::string dtype;
  for (const Node part : elements_of(key)) {
    std::string aten;
    std::string function;
    if (const auto text = string_value(part)) {
      if (!names.empty() || !key.is("tuple") || !has(device_types(), *text)) {
        names.push_back(*text);
      }
    } else if (!dtype_named(part.text()).empty()) {
      dtype = dtype_named(part.text());
    } else if (RE2::FullMatch(part.text(), kOperator, &aten, &function)) {
      names.push_back(aten + function);
    }
  }
  std::erase(names, "");
  return {op_in_test_name(join(names, "_"), ""), dtype};
}

std::string file_of_skip_list_key(Node key) {
  const std::vector<Node> contents = key.find_all("string_content");
  const std::string name = contents.empty() ? "" : contents.back().str();
  // A key that opens with a variable, or that leads out of the checkout, is under PyTorch's test folder.
  const std::string path = (fs::path(key.file().path()).parent_path() / name).lexically_normal();
  return string_value(key) ? path.substr(std::min(path.find_first_not_of("./"), path.size())) : "test" + name;
}

void read_table_markers(SourceTree& tree, const SourceFile& file, std::vector<Marker>& markers) {
  if (spelled("skip_list_file", file.path())) {
    read_skip_list(file, markers);
    return;
  }
  const PythonModule& module = tree.module(file);
  for (const Node assignment : module.assignments) {
    const Node contents = unwrapped(assignment.field("right"));
    if (assignment.field("left").is("attribute") && is_ops_test(tree, file.path())) {
      read_stub(tree, assignment, markers);
    } else if (!contains(contents.text(), "TestFailure(") && !contains(contents.text(), "fail_")) {
      read_table(assignment.field("left"), contents, false, markers);
    }
  }
  for (const Node call : module.calls) {
    if (const std::string method = last_name(call); method == "add" || method == "update") {
      read_table(call.field("function").field("object"), argument(call, 0), method == "add", markers);
    }
  }
  for (const Node call : file.root().find_all("call")) {
    const std::string_view function = call.field("function").text();
    if (function.ends_with("TestFailure") || function == "fail_gpu") {
      read_test_failure(call, markers);
    } else if (function == "XFailRule" || function == "SkipRule") {
      read_sample_rule(call, markers);
    }
  }
}

}  // namespace nightfix
