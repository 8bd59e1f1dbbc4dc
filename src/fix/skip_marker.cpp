#include "fix/skip_marker.hpp"

#include "fix/idiom.hpp"
#include "source/marker.hpp"
#include "source/test_class.hpp"
#include "source/test_name.hpp"
#include "util/markdown.hpp"

namespace nightfix {
namespace {

class Skipper {
 public:
  Skipper(const Problem& problem, std::vector<Case> cases, std::string reason)
      : problem_(problem),
        tree_(problem.tree),
        cases_(std::move(cases)),
        first_(cases_.front()),
        reason_(std::move(reason)) {}

  std::optional<Mend> mend() {
    // The runner does not read skip lists, so the gates could not see such a skip.
    const bool prefers_list =
        !problem_.will_be_verified &&
        (!first_.site || first_.site->def.file != first_.test.file || !covers_its_def() || serves_other_class());
    if (!(prefers_list && add_to_skip_list()) && !(first_.site && mark_in_source())) {
      return std::nullopt;
    }
    const std::string name = cases_.size() > 1 && first_.site ? first_.site->def_name : first_.test.name;
    Mend mend{rewrite_, fmt::format("Skip {}", name), fmt::format("Skip `{}`: {}", name, markdown_text(reason_))};
    std::ranges::transform(cases_, std::back_inserter(mend.tests), &Case::test);
    mend.other_files = problem_.will_be_verified ? files_sharing(tree_, first_) : Strings();
    return mend;
  }

 private:
  /// Whether the def makes no test for the device besides these.
  bool covers_its_def() const {
    const TestSite& site = *first_.site;
    const Strings parameters = parameters_of(site.function);
    if (site.def_name == first_.test.name) {
      return true;
    }
    std::size_t count = 1;
    if (has(parameters, "dtype") || has(parameters, "dtypes")) {
      count = dtypes_of_def(site.function, first_.device).value_or(Strings()).size();
    }
    bool is_parametrized = false;
    for (const Node decorator : decorators_of(site.function)) {
      if (contains(last_name(decorator), "parametrize")) {
        const Node values = argument(decorator.child(0), 1);
        count *= is_collection(values) ? values.children().size() : 0;
        is_parametrized = true;
      }
    }
    return count == cases_.size() && !has(parameters, "op") && (is_parametrized || site.parameters.empty());
  }

  /// Whether the def makes tests in a class of the file that the report does not name, as a mixin's does.
  bool serves_other_class() const {
    const SourceFile& file = *tree_.file(first_.test.file);
    return std::ranges::any_of(class_names_in(tree_, file), [&](const std::string& name) {
      const TestClass& other = test_class(tree_, file, name);
      const auto method = other.methods.find(first_.site->def_name);
      const bool is_heir = method != other.methods.end() && method->second == first_.site->function &&
                           other.copies.empty() && !other.is_derived && !other.definitions.empty() &&
                           !other.definitions.front().contains(method->second);
      return is_heir && std::ranges::none_of(problem_.group.failures, [&](const FailedTest& failure) {
               return failure.test.name == first_.test.name && split_generated_name(failure.test).template_name == name;
             });
    });
  }

  /// Inductor's copy_tests takes a table of exceptions for the one class that it fills.
  bool add_to_test_failures() {
    const SourceFile& file = *tree_.file(first_.test.file);
    for (const Node copy : test_class(tree_, file, first_.test.class_name).copies) {
      const Node table = tree_.definition_of(file, argument(copy, 3, "test_failures").text());
      const std::string key = python_string(split_generated_name(first_.test).stem);
      if (cases_.size() == 1 && table.is("dictionary") && tree_.module(table.file()).binds("TestFailure") &&
          !contains(table.text(), key)) {
        rewrite_.append(table, fmt::format("{}\n{}: TestFailure(({},), is_skip=True)", reason_as_comment(), key,
                                           python_string(first_.device)));
        return true;
      }
    }
    return false;
  }

  /// For a def from which copy_tests makes the CPU's test too.
  bool skip_in_body() {
    const Node function = first_.site->function;
    const Node body = function.field("body");
    const Node start = body.child(body.child(0).child(0).is("string") ? 1 : 0);
    if (!start || !has_own_lines(start)) {
      return false;
    }
    const std::string indent = function.file().indent_at(start.begin());
    const std::string skip =
        fmt::format("if self.device == \"{}\":\n    self.skipTest({})\n", first_.device, python_string(reason_));
    rewrite_.edit(function.file(), {start.begin(), start.begin(), indented(skip, indent) + indent});
    return true;
  }

  std::string reason_as_comment() const {
    std::string comment = "# " + reason_;
    std::ranges::replace_if(
        comment, [](unsigned char letter) { return letter < ' '; }, ' ');
    return comment;
  }

  bool mark_in_source() {
    const Node function = first_.site->function;
    const SourceFile& file = function.file();
    const std::string reason = python_string(reason_);
    const std::string skip = "unittest.skip(" + reason + ")";
    if (!problem_.will_be_verified && serves_other_class()) {
      return false;
    }
    const std::optional<std::string> condition = params_condition(cases_);
    // An entry's skip also takes in all its other variants and values; where they cannot be spared, the gates judge.
    const bool names_whole_entry = op_in_test_name(first_.site->op, first_.site->variant) == first_.site->parameters;
    if (first_.site->op_call && (names_whole_entry || (!condition && problem_.will_be_verified))) {
      Strings dtypes;
      std::ranges::transform(cases_, std::back_inserter(dtypes), &Case::dtype);
      std::erase(dtypes, "");
      rewrite_.import(first_.site->op_call.file(), {"unittest"});
      return add_to_op_entry(rewrite_, first_, "skips", skip, dtypes);
    }
    const bool is_device_test = static_cast<bool>(instantiation_of(tree_, first_.test));
    const auto decorate = [&](const std::string& name, const Strings& arguments, const NeededImport& import) {
      rewrite_.decorate(function, bracketed(name + "(", arguments, file.indent_at(function.begin()).size()));
      rewrite_.import(file, import);
    };
    const std::string own_skip = "skip" + upper(first_.device) + "If";
    const auto& imports = tree_.module(file).imports;
    // Inductor's decorator of that name is for other classes.
    const bool is_name_taken = imports.contains(own_skip) && imports.at(own_skip).module != kCommonDeviceType;
    if (first_.site->op_call || (is_device_test && (!covers_its_def() || is_name_taken))) {
      if (condition) {
        rewrite_.decorate(function, decorate_if(rewrite_, function, skip, *condition));
      }
      return condition.has_value();
    }
    const std::string flag = "TEST_" + upper(first_.device);
    if (is_device_test) {
      decorate(own_skip, {"True", reason}, {kCommonDeviceType, own_skip});
    } else if (first_.site->def_name != first_.test.name && !covers_its_def()) {
      return add_to_test_failures();
    } else if (first_.site->def_name != first_.test.name && first_.site->parameters.empty()) {
      return skip_in_body();
    } else if (first_.device == "xpu") {
      decorate("skipIfXpu", {"msg=" + reason}, {kCommonUtils, "skipIfXpu"});
    } else if (first_.device == "cuda") {
      decorate("unittest.skipIf", {flag, reason}, {kCommonUtils, flag});
      rewrite_.import(file, {"unittest"});
    } else {
      decorate("unittest.skip", {reason}, {"unittest"});
    }
    return true;
  }

  /// The list for all hardware that has the test's file, or else the one beside it.
  bool add_to_skip_list() {
    if (first_.device != "xpu" || !std::ranges::all_of(cases_, [](const Case& failure) {
          return spelled("skip_list_entry", failure.test.name);
        })) {
      return false;
    }
    Strings names;
    std::ranges::transform(cases_, std::back_inserter(names),
                           [](const Case& failure) { return python_string(failure.test.name); });
    const std::string entries = reason_as_comment() + "\n" + join(names, ",\n");
    for (const char* name : {"skip_list_common.py", "skip_list_dist.py"}) {
      for (const std::string& path : tree_.paths_named(name)) {
        for (const Node pair : tree_.file(path) ? tree_.file(path)->root().find_all("pair") : std::vector<Node>()) {
          if (file_of_skip_list_key(pair.field("key")) == first_.test.file) {
            add_entries(pair.field("value"), entries);
            return true;
          }
        }
      }
    }
    return false;
  }

  void add_entries(Node list, const std::string& entries) {
    if (is_collection(list) && list.child(0) && has_own_lines(list.children().back())) {
      rewrite_.append(list, entries);
      return;
    }
    if (!list.find_all("comment").empty()) {
      const SourceFile& file = list.file();
      const std::string indent = file.indent_at(list.begin());
      if (const std::vector<Node> old = list.children(); !old.empty() && !old.back().next_token().is(",")) {
        rewrite_.edit(file, {old.back().end(), old.back().end(), ","});
      }
      const std::size_t end = file.text().find_last_not_of(" \t\r\n", list.end() - 2) + 1;
      rewrite_.edit(file,
                    {end, list.end(), indented("\n" + entries, indent + "    ") + ",\n" + indent + list.text().back()});
      return;
    }
    std::string old;
    for (const Node entry : list.is("none") ? std::vector<Node>() : elements_of(list)) {
      old += entry.str() + ",\n";
    }
    rewrite_.replace(list, "(\n    " + indented(old + entries, "    ") + ",\n)");
  }

  const Problem& problem_;
  SourceTree& tree_;
  std::vector<Case> cases_;
  const Case& first_;
  std::string reason_;
  Rewrite rewrite_;
};

}  // namespace

std::optional<Mend> skip_marker_for(const Problem& problem, std::vector<Case> tests, std::string reason) {
  return Skipper(problem, std::move(tests), std::move(reason)).mend();
}

}  // namespace nightfix
