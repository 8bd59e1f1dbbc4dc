// Makes a test that names CUDA use the device under test.

#include "diagnose/error_text.hpp"
#include "fix/idiom.hpp"
#include "fix/offer.hpp"
#include "fix/recipes.hpp"
#include "source/condition.hpp"
#include "source/marker.hpp"

namespace nightfix {
namespace {

/// Whether the name means something else somewhere in the def's body. Setting it to "cuda" does not count.
bool is_rebound_in(Node function, const std::string& name) {
  return std::ranges::any_of(function.field("body").find_all("identifier"), [&](Node use) {
    const Node holder = use.parent().kind().ends_with("pattern_list") ? use.parent() : use;
    const Node binder = holder.parent();
    const bool is_target =
        binder.field("left") == holder && (binder.is("assignment") || binder.kind().starts_with("for_"));
    const bool is_parameter =
        (binder.kind().ends_with("parameters") || (binder.kind().ends_with("parameter") && binder.child(0) == use)) &&
        contains(binder.ancestor(use.ancestor("lambda") ? "lambda" : "function_definition").text(), "cuda");
    return use.text() == name &&
           (is_parameter || (is_target && !string_value(binder.field("right")).value_or("").starts_with("cuda")));
  });
}

/// Whether the node runs only where there is CUDA, so that no other device's failure is its doing.
bool is_behind_cuda_guard(Node node) {
  for (Node branch = node.parent(); branch && !branch.is("function_definition"); branch = branch.parent()) {
    if (branch.field("consequence").contains(node) &&
        std::ranges::any_of(operands_of(branch.field("condition"), "and"),
                            [](Node part) { return is_device_test(part, "cuda"); })) {
      return true;
    }
  }
  return false;
}

/// Rewrites one def.
class CudaReplacer {
 public:
  CudaReplacer(SourceTree& tree, const Case& failure, Node function, Rewrite& rewrite)
      : tree_(tree), function_(function), rewrite_(rewrite), failing_device_(failure.device) {
    const Strings parameters = parameters_of(function);
    const bool is_device_test =
        instantiation_of(tree, failure.test) && has(parameters, "self") && !is_rebound_in(function, "self");
    const bool has_device =
        has(parameters, "device") && function == failure.site->function && !is_rebound_in(function, "device");
    const PythonModule& module = tree.module(function.file());
    const Strings& variables = spelling_words("device_variables");
    const auto variable = std::ranges::find_if(variables, [&](const std::string& name) { return module.binds(name); });
    if (is_device_test) {
      type_ = "self.device_type";
    } else if (has_device) {
      type_ = "torch.device(device).type";
    } else if (variable != variables.end()) {
      type_ = *variable;
    } else if (is_ops_test(tree, function.file().path())) {
      type_ = python_string(failure.device);
    } else if (function.file().path().starts_with("test/inductor/")) {
      type_ = "GPU_TYPE";
      import_ = {"torch.testing._internal.inductor_utils", type_};
    } else {
      type_ = "torch.accelerator.current_accelerator().type";
    }
    device_ = has_device ? "device" : type_;
  }

  const std::string& device() const { return device_; }

  void run() {
    const Node body = function_.field("body");
    for (const std::string_view kind : {"string", "attribute"}) {
      for (const Node node : body.find_all(kind)) {
        if (!is_behind_cuda_guard(node)) {
          node.is("string") ? replace_string(node) : replace_attribute(node);
        }
      }
    }
  }

 private:
  /// A test for CUDA that chooses a branch says what CUDA does, not where the test runs.
  static bool chooses_branch(Node node) {
    const Node statement = statement_of(node);
    return statement.field("condition").contains(node) ||
           node.ancestor("elif_clause").field("condition").contains(node) || node.ancestor("conditional_expression") ||
           (node.ancestor("comparison_operator") && !contains(statement.text(), "assert"));
  }

  void replace_string(Node text) {
    static const RE2 kCuda(R"(cuda(:(?:\d+|\{[^{}]*\}))?)");
    const std::string_view inner = text.text().substr(text.child(0).text().size());
    std::string index;
    const Node parent = text.parent();
    if (!RE2::FullMatch(inner.substr(0, inner.size() - text.children().back().text().size()), kCuda, &index) ||
        chooses_branch(text) || has(strings_in(parent), failing_device_) || parent.is("subscript") ||
        parent.field("key") == text) {
      return;
    }
    const bool is_variable = parent.is("assignment") && parent.field("left").text() == "device";
    if (is_variable && device_ == "device") {
      rewrite_.remove(parent);
      return;
    }
    const bool places_data = is_variable || parent.field("name").text() == "device" ||
                             (parent.is("argument_list") && has(Strings{"to", "device"}, last_name(parent.parent())));
    if (places_data && (index.empty() || index == ":0")) {
      replace(text, device_);
    } else if (index.empty() || type_.starts_with('"')) {
      replace(text, index.empty() ? type_ : replace_all(text.text(), "cuda", failing_device_));
    } else {
      replace(text, "f\"{" + type_ + "}" + index + "\"");
    }
  }

  void replace_attribute(Node attribute) {
    const std::string name = last_name(attribute);
    const Node object = attribute.field("object");
    const Node call = attribute.parent().field("function") == attribute ? attribute.parent() : Node();
    if (name == "cuda" && call) {
      const Node index = argument(call, 0, "device");
      const std::size_t opening = call.field("arguments").begin() + 1;
      replace(attribute.field("attribute"), "to");
      if (!index) {
        edit({opening, opening, device_ + (arguments_of(call).empty() ? "" : ", ")});
      } else if (index.is("integer")) {
        replace(index, index.text() == "0" ? device_ : "torch.device(" + type_ + ", " + index.str() + ")");
      }
    } else if (name == "is_cuda" && last_name(attribute.parent().parent()) == "assertTrue") {
      edit({object.end(), attribute.end(), ".device.type == " + type_});
    } else if (object.text() == "torch.cuda" && !chooses_branch(attribute)) {
      const bool is_common = has(spelling_words("accelerator_functions"), name);
      if (is_common || device_module_has(tree_, failing_device_, name)) {
        replace(object, type_.starts_with('"') ? "torch." + failing_device_
                        : is_common            ? "torch.accelerator"
                                               : "torch.get_device_module(" + device_ + ")");
      }
    }
  }

  void replace(Node node, const std::string& text) { edit({node.begin(), node.end(), text}); }

  void edit(const Edit& change) {
    rewrite_.edit(function_.file(), change);
    if (contains(change.text, import_.name) && !import_.module.empty()) {
      rewrite_.import(function_.file(), import_);
    }
  }

  SourceTree& tree_;
  Node function_;
  Rewrite& rewrite_;
  std::string failing_device_;
  std::string type_;    ///< An expression for "xpu".
  std::string device_;  ///< One for the device itself, which may be "xpu:0".
  NeededImport import_;
};

/// The def, and the helpers of its file that were running when it failed.
std::vector<Node> defs_at_fault(const Case& failure) {
  const Node function = failure.site->function;
  std::vector<Node> functions{function};
  for (const Frame& frame : frames_in(failure.traceback)) {
    if (fs::path(frame.file).filename() != fs::path(function.file().path()).filename()) {
      continue;
    }
    for (const Node scope : {function.ancestor("class_definition").field("body"), function.file().root()}) {
      for (const Node helper : statements_of(scope)) {
        if (helper.is("function_definition") && helper.field("name").text() == frame.function) {
          add_once(functions, helper);
        }
      }
    }
  }
  return functions;
}

/// The "cuda" in a `DEVICE = "cuda"` of the def's class or file that the def uses.
Node cuda_variable_of(Node function) {
  for (const Node scope : {function.ancestor("class_definition").field("body"), function.file().root()}) {
    for (const Node assignment : assignments_of(scope)) {
      const bool is_unconditional = statement_of(assignment).parent() == scope;
      if (is_unconditional && string_value(assignment.field("right")) == "cuda" &&
          mentions(function, assignment.field("left").text())) {
        return assignment.field("right");
      }
    }
  }
  return {};
}

std::optional<Mend> make_generic(SourceTree& tree, const Case& failure) {
  if (!failure.site || failure.device.empty() || failure.device == "cuda") {
    return std::nullopt;
  }
  Mend mend{.summary = fmt::format("Make {} device-generic", failure.site->def_name)};
  Strings places;
  for (const Node function : defs_at_fault(failure)) {
    Rewrite rewrite;
    CudaReplacer replacer(tree, failure, function, rewrite);
    replacer.run();
    if (!rewrite.empty()) {
      mend.rewrite.merge(rewrite);
      places.push_back(fmt::format("`{}` in `{}`", replacer.device(), function.field("name").text()));
    }
  }
  if (const Node value = cuda_variable_of(failure.site->function)) {
    mend.rewrite.replace(value, R"(acc.type if (acc := torch.accelerator.current_accelerator()) else "cuda")");
    mend.rewrite.import(value.file(), {"torch"});
    places.push_back(fmt::format("the machine's accelerator for `{}`", value.parent().field("left").text()));
  }
  mend.action = "In place of CUDA, use " + join(places, " and ") + ".";
  return mend;
}

}  // namespace

std::vector<Candidate> device_generic(const Problem& problem) {
  return offer(problem,
               {.recipe = "device-generic",
                .category = Category::new_test,
                .summary = "Use the device under test in",
                .motivation = "These tests name CUDA where they mean the device under test, so they fail without it."},
               mends_for(problem, cases_matching(problem, "asks_for_cuda"),
                         [&](const Case& failure) { return make_generic(problem.tree, failure); }));
}

}  // namespace nightfix
