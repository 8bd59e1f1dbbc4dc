// Reads the markers that belong to a def, a class or an OpInfo.

#include "source/marker.hpp"
#include "source/op_table.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

/// Fills in what a decorator, given without its @, says. False if it is no marker.
bool read_decorator(Node expression, Marker& marker) {
  expression = unwrapped(expression);
  if (is_collection(expression)) {
    return expression.children().size() == 1 && read_decorator(expression.child(0), marker);
  }
  if (last_name(expression) == "decorateIf") {
    marker.condition = argument(expression, 1, "predicate_fn").field("body");
    return marker.condition && read_decorator(argument(expression, 0, "decorator"), marker);
  }
  const DecoratorSpelling* spelling = decorator_spelling(last_name(expression));
  if (!spelling) {
    return false;
  }
  marker.value = expression;
  marker.effect = spelling->effect;
  marker.devices = spelling->devices;
  marker.is_for_other_systems = spelling->is_for_other_systems;
  marker.test_suffix = spelling->test_suffix;
  if (const Node condition = argument(expression, 0, "condition"); spelling->takes_condition && condition) {
    marker.condition = condition;
  }
  return true;
}

void read_device_and_dtypes(Node call, Marker& marker) {
  marker.call = call;
  if (const Node devices = argument(call, kKeywordOnly, "device_type"); devices && !devices.is("none")) {
    marker.devices_node = devices;
    marker.devices = strings_in(devices);
    if (marker.devices.empty()) {
      // A variable here holds whichever accelerator the machine has.
      marker.devices = spelling_words("accelerators");
    }
  }
  if (const Node dtypes = argument(call, kKeywordOnly, "dtypes"); !dtypes.is("none")) {
    marker.dtypes = dtypes;
  }
}

Node enclosing_op_call(Node node) {
  Node call = node.ancestor("call");
  while (call && !op_entry_of(call)) {
    call = call.ancestor("call");
  }
  return call;
}

void read_decorate_info(Node call, std::vector<Marker>& markers) {
  Marker marker{.form = MarkerForm::decorate_info, .node = call};
  if (call.ancestor("function_definition") || !read_decorator(argument(call, 0, "decorators"), marker)) {
    return;
  }
  read_device_and_dtypes(call, marker);
  if (const Node condition = argument(call, kKeywordOnly, "active_if")) {
    marker.condition = condition;
  }
  marker.class_name = string_value(argument(call, 1, "cls_name")).value_or("");
  marker.def_name = string_value(argument(call, 2, "test_name")).value_or("");
  marker.op_call = enclosing_op_call(call);
  if (!marker.op_call) {
    // In a list that entries share, or in a decorator's overrides under the operator's name.
    const Node decorated = call.ancestor("decorator").parent().field("definition");
    const auto op = string_value(call.ancestor("pair").field("key"));
    marker.owners = {decorated};
    marker.ops = op ? Strings{op_in_test_name(*op, "")} : Strings();
  }
  markers.push_back(marker);
}

/// The defs whose decorators use a variable, at first hand or through other variables.
class VariableUsers {
 public:
  explicit VariableUsers(const SourceFile& file) : file_(file) {}

  std::vector<Node> of(Node node) {
    if (const Node decorator = node.ancestor("decorator")) {
      return {decorator.parent().field("definition")};
    }
    const Node statement = statement_of(node).child(0);
    const Node name = statement.is("call") ? statement.field("function").field("object") : statement.field("left");
    if (!name.is("identifier")) {
      return {};
    }
    const auto [known, is_new] = users_.try_emplace(name.str());
    const std::string& text = file_.text();
    for (auto at = text.find(name.text()); is_new && at != std::string::npos; at = text.find(name.text(), at + 1)) {
      if (const Node use = file_.node_at(at); use.is("identifier") && use.text() == name.text()) {
        for (const Node user : of(use)) {
          add_once(known->second, user);
        }
      }
    }
    return known->second;
  }

 private:
  const SourceFile& file_;
  std::map<std::string, std::vector<Node>> users_;
};

void read_op_spec(Node call, const std::string& function, VariableUsers& users, std::vector<Marker>& markers) {
  const auto op = string_value(argument(call, 0, "op_name"));
  if (!op || !is_collection(call.parent()) || call.ancestor("function_definition")) {
    return;
  }
  // An entry that is taken away from a set marks nothing.
  const Node holder = call.parent().parent();
  if (last_name(holder.parent()) == "difference" ||
      (holder.field("operator").text() == "-" && holder.field("right").contains(call))) {
    return;
  }
  Marker marker{.form = MarkerForm::op_spec, .node = call};
  if (function.starts_with("tol")) {
    marker.effect = Effect::tolerance;
    marker.value = argument(call, function == "tol1" ? 1 : 2, "override_dct");
  } else if (function != "decorate") {
    marker.effect = named<Effect>(function).value();
  } else if (!read_decorator(argument(call, kKeywordOnly, "decorator"), marker)) {
    return;
  }
  read_device_and_dtypes(call, marker);
  marker.ops = {op_in_test_name(*op, string_value(argument(call, 1, "variant_name")).value_or(""))};
  marker.owners = users.of(call);
  if (marker.owners.empty()) {
    marker.owners = {Node()};
  }
  markers.push_back(marker);
}

void read_bare_decorators(Node op_call, std::vector<Marker>& markers) {
  for (const std::string_view keyword : {"decorators", "skips"}) {
    for (const Node element : elements_of(argument(op_call, kKeywordOnly, keyword))) {
      if (Marker marker{.node = element, .op_call = op_call}; read_decorator(element, marker)) {
        markers.push_back(marker);
      }
    }
  }
}

/// pytest.param(1, 2, marks=pytest.mark.xfail)
void read_parameter_marks(Node call, std::vector<Marker>& markers) {
  Strings values;
  for (const Node value : arguments_of(call)) {
    if (!value.is("keyword_argument")) {
      values.push_back(string_value(value).value_or(value.str()));
    }
  }
  const std::string id = string_value(argument(call, kKeywordOnly, "id")).value_or(join(values, "-"));
  for (const Node mark : elements_of(argument(call, kKeywordOnly, "marks"))) {
    Marker marker{.node = mark, .owners = {call.ancestor("decorated_definition")}, .id_part = "[" + id + "]"};
    if (read_decorator(mark, marker)) {
      markers.push_back(marker);
    }
  }
}

}  // namespace

bool is_skip_statement(Node statement) {
  const Node action = statement.child(0);
  return statement.is("raise_statement") ? last_name(action) == "SkipTest"
                                         : action.is("call") && spelled("skip_call", action.field("function").text());
}

void read_attached_markers(const SourceFile& file, std::vector<Marker>& markers) {
  for (const Node decorator : file.root().find_all("decorator")) {
    Marker marker{.node = decorator, .owners = {decorator.parent().field("definition")}};
    if (read_decorator(decorator.child(0), marker)) {
      markers.push_back(marker);
    }
  }
  VariableUsers users(file);
  for (const Node call : file.root().find_all("call")) {
    const std::string function = call.field("function").str();
    if (function.ends_with("DecorateInfo")) {
      read_decorate_info(call, markers);
    } else if (has(spelling_words("op_specs"), function)) {
      read_op_spec(call, function, users, markers);
    } else if (function == "pytest.param") {
      read_parameter_marks(call, markers);
    } else if (op_entry_of(call)) {
      read_bare_decorators(call, markers);
    }
  }
  for (const Node branch : file.root().find_all("if_statement")) {
    const Node body = branch.field("consequence");
    const Node function = branch.ancestor("function_definition");
    if (function && is_test_file(file.path()) && body.children().size() == 1 && is_skip_statement(body.child(0))) {
      const bool is_set_up = function.field("name").text().starts_with("setUp");
      markers.push_back({.form = MarkerForm::statement,
                         .node = branch,
                         .condition = branch.field("condition"),
                         .owners = {is_set_up ? function.ancestor("class_definition") : function}});
    }
  }
}

}  // namespace nightfix
