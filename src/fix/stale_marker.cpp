// Takes an xfail off a test that passes, and a skip off a test that is reported to run well.

#include "fix/idiom.hpp"
#include "fix/lift.hpp"
#include "fix/parameters.hpp"
#include "fix/recipes.hpp"

namespace nightfix {
namespace {

const std::string kStaleMarker = "stale-marker";

/// The markers to lift for the test: those that surely act on it, else one whose condition might.
std::vector<const Marker*> stale_markers_of(const Problem& problem, const Case& failure) {
  const bool passed_under_xfail = spelled("unexpected_success", failure.error);
  std::vector<const Marker*> sure;
  std::vector<const Marker*> possible;
  for (const Marker* marker : markers_of(problem.tree, failure.test, failure.site)) {
    if (marker->effect == Effect::tolerance || !reaches_dtype(*marker, failure.dtype) ||
        !reaches_device(*marker, failure.device)) {
      continue;
    }
    const bool is_named = names_device(*marker, failure.device);
    const bool is_sure = is_unconditional_on(*marker, failure.device);
    if (marker->effect == Effect::skip) {
      if (!passed_under_xfail && is_named && is_sure) {
        sure.push_back(marker);
      }
    } else if (is_sure) {
      sure.push_back(marker);
    } else if (passed_under_xfail) {
      possible.insert(is_named ? possible.begin() : possible.end(), marker);
    }
  }
  possible.resize(std::min<std::size_t>(possible.size(), 1));
  return sure.empty() ? possible : sure;
}

/// By its own text, or by its class's name and attributes.
bool uses_accelerator(Node function) {
  const Node owner = function.ancestor("class_definition");
  std::vector<Node> parts = assignments_of(owner.field("body"));
  parts.insert(parts.end(), {function, owner.field("name")});
  return std::ranges::any_of(parts, [](Node part) { return spelled("uses_accelerator", part.text()); });
}

/// Plans the lifting of one marker from the reported tests that it covers.
class StaleMarker {
 public:
  StaleMarker(const Problem& problem, const Marker& marker, std::vector<Case> cases)
      : problem_(problem), tree_(problem.tree), marker_(marker), cases_(std::move(cases)) {}

  /// With the gates behind it, the whole of the device's part goes first, and their verdict says what must stay.
  std::optional<Mend> mend() {
    const Case& first = cases_.front();
    Lifting lifting{first.device, other_devices(), instantiation_of(tree_, first.test) || is_copied_for_devices()};
    const std::vector<Case> worse = seen_failing();
    if (problem_.will_be_verified) {
      std::ranges::copy_if(worse, std::back_inserter(lifting.still_failing),
                           [&](const Case& failure) { return failure.device == first.device; });
      if (lifting.other_devices == Strings{"cpu"} && lifting.still_failing.size() == worse.size()) {
        lifting.other_devices.clear();
      }
    } else {
      lifting.still_failing = known_and_unreported();
      lifting.stands_for_all_defs = true;
    }
    const auto is_of_other_def = [&](const Case& failure) {
      return !is_reported_def(failure.site ? failure.site->function : Node());
    };
    if (marker_.form == MarkerForm::op_spec &&
        (problem_.will_be_verified ? std::ranges::any_of(worse, is_of_other_def) : is_needed_by_other_def())) {
      std::erase_if(lifting.still_failing, is_of_other_def);
      std::ranges::copy_if(marker_.owners, std::back_inserter(lifting.only_for_defs),
                           [&](Node owner) { return is_reported_def(owner); });
    }
    auto mend = lift(marker_, lifting);
    if (!mend) {
      return std::nullopt;
    }
    for (const Case& failure : cases_) {
      if (!has_test(lifting.still_failing, failure.test)) {
        mend->tests.push_back(failure.test);
      }
    }
    if (problem_.will_be_verified) {
      mend->other_files = files_under(tree_, marker_);
      std::erase(mend->other_files, first.test.file);
      std::ranges::for_each(files_sharing(tree_, first),
                            [&](const std::string& path) { add_once(mend->other_files, path); });
    }
    return *mend;
  }

 private:
  static bool has_test(const std::vector<Case>& cases, const TestId& test) {
    return std::ranges::find(cases, test, &Case::test) != cases.end();
  }

  bool is_reported_def(Node function) const {
    return std::ranges::any_of(cases_,
                               [&](const Case& failure) { return failure.site && failure.site->function == function; });
  }

  /// Whether copy_tests makes a test of the def for each device.
  bool is_copied_for_devices() const {
    const Case& first = cases_.front();
    return first.site && first.site->def_name != first.test.name && first.test.name.ends_with("_" + first.device);
  }

  Strings other_devices() const {
    const Case& first = cases_.front();
    const bool is_ops_own = is_ops_test(tree_, marker_.node.file().path());
    // An OpInfo serves every class, whatever devices this test's has.
    Strings devices = marker_.op_call && !is_ops_own && marker_.node.file().path() != first.test.file
                          ? spelling_words("instantiated_devices")
                          : devices_run_on(tree_, first.test);
    if (devices.empty() && is_copied_for_devices()) {
      devices = spelling_words("instantiated_devices");
    } else if (devices.empty() && !is_ops_own && first.site && uses_accelerator(first.site->function)) {
      devices = spelling_words("accelerators");
    }
    std::erase_if(devices, [&](const std::string& device) {
      return std::ranges::find(cases_, device, &Case::device) != cases_.end();
    });
    return devices;
  }

  /// The tests under the marker that failed when it was lifted.
  std::vector<Case> seen_failing() const {
    std::vector<Case> failing;
    for (const Rejection& rejection : problem_.rejections) {
      for (const TestResult& result : rejection.results) {
        if (rejection.candidate.recipe != kStaleMarker || result.test.name.empty() || has_test(failing, result.test)) {
          continue;
        }
        const Case failure = case_of(tree_, result.test);
        if (is_about(marker_, failure.test, failure.site) && reaches_device(marker_, failure.device) &&
            reaches_dtype(marker_, failure.dtype)) {
          failing.push_back(failure);
        }
      }
    }
    return failing;
  }

  /// The tests that the source shows to be under the marker and that the report does not name.
  std::vector<Case> known_and_unreported() const {
    const Case& first = cases_.front();
    std::optional<Strings> dtypes = marker_.dtypes ? dtypes_in(marker_.dtypes) : std::nullopt;
    const bool is_on_def = marker_.node.is("decorator") || marker_.node.is("if_statement");
    if (!dtypes && first.site && !first.site->op_call && is_on_def) {
      dtypes = dtypes_of_def(first.site->function, first.device);
    }
    std::vector<Case> others;
    const auto add_unless_reported = [&](const std::string& name) {
      const TestId test{first.test.file, first.test.class_name, name};
      if (!has_test(cases_, test) && !has_test(others, test)) {
        others.push_back(case_of(tree_, test));
      }
    };
    // A marker with a condition on the values may not be about the others.
    const bool spans_values = is_on_def && is_unconditional_on(marker_, first.device);
    for (const std::string& name : spans_values ? names_with_any_parameters(first) : Strings{first.test.name}) {
      if (first.dtype.empty() || !dtypes) {
        add_unless_reported(name);
        continue;
      }
      for (const std::string& dtype : *dtypes) {
        if (spans_values || std::ranges::find(cases_, dtype, &Case::dtype) == cases_.end()) {
          add_unless_reported(std::string(name).replace(name.rfind(first.dtype), first.dtype.size(), dtype));
        }
      }
    }
    if (is_on_def && marker_.owners.front().is("class_definition")) {
      for (const Node method : statements_of(marker_.owners.front().field("body"))) {
        if (method.field("name").text().starts_with("test") && !is_reported_def(method)) {
          others.push_back(case_of(tree_, {first.test.file, first.test.class_name, method.field("name").str()}));
        }
      }
    }
    return others;
  }

  /// Whether a def that is not reported gets this entry from the same set and from nowhere else.
  bool is_needed_by_other_def() const {
    const std::vector<Marker>& all = markers_in(tree_, marker_.node.file());
    return std::ranges::any_of(marker_.owners, [&](Node owner) {
      return !is_reported_def(owner) && std::ranges::none_of(all, [&](const Marker& other) {
        return &other != &marker_ && other.ops == marker_.ops && other.effect != Effect::tolerance && !other.dtypes &&
               has(other.owners, owner) && reaches_device(other, cases_.front().device) && !other.condition;
      });
    });
  }

  const Problem& problem_;
  SourceTree& tree_;
  const Marker& marker_;
  std::vector<Case> cases_;
};

}  // namespace

std::vector<Candidate> stale_marker(const Problem& problem) {
  std::vector<const Marker*> markers;
  std::map<const Marker*, std::vector<Case>> covered;
  for (const Case& failure : cases_where(problem, [](std::string_view error) {
         return error.empty() || spelled("unexpected_success", error) || spelled("was_skipped", error);
       })) {
    for (const Marker* marker : stale_markers_of(problem, failure)) {
      add_once(markers, marker);
      covered[marker].push_back(failure);
    }
  }
  std::vector<Mend> mends;
  for (const Marker* marker : markers) {
    std::ranges::sort(covered[marker], {},
                      [](const Case& failure) { return std::pair(failure.device == "cpu", failure.test); });
    if (auto mend = StaleMarker(problem, *marker, covered[marker]).mend()) {
      mends.push_back(std::move(*mend));
    }
  }
  return offer(problem,
               {.recipe = kStaleMarker,
                .category = Category::stale_skip,
                .summary = "Remove stale markers from",
                .motivation = "These tests pass, and a marker still says that they do not."},
               mends);
}

}  // namespace nightfix
