#include "source/marker.hpp"

#include "source/condition.hpp"
#include "source/op_table.hpp"
#include "source/test_name.hpp"

namespace nightfix {
namespace {

bool is_about_op(const Marker& marker, const std::string& stem, const TestSite* site) {
  return std::ranges::any_of(marker.ops, [&](const std::string& op) {
    if (!site) {
      return stem.ends_with("_" + op);
    }
    const std::string own = site->op_call ? op_in_test_name(site->op, site->variant) : site->parameters;
    const bool has_more = !site->op_call && takes_more_than_an_op(site->function);
    return own == op || (has_more && own.starts_with(op + "_"));
  });
}

}  // namespace

const Strings& skip_list_paths(SourceTree& tree) {
  return tree.remembered("skip lists", [&] {
    Strings paths;
    std::ranges::copy_if(tree.paths(), std::back_inserter(paths), [](const std::string& path) {
      return contains(path, "skip") && spelled("skip_list_file", path);
    });
    return paths;
  });
}

const std::vector<Marker>& markers_in(SourceTree& tree, const SourceFile& file) {
  return tree.remembered("markers " + file.path(), [&] {
    std::vector<Marker> markers;
    read_attached_markers(file, markers);
    read_table_markers(tree, file, markers);
    std::ranges::stable_sort(markers, {}, [](const Marker& marker) { return marker.node.begin(); });
    return markers;
  });
}

bool is_about(const Marker& marker, const TestId& test, const TestSite* site) {
  if ((!marker.test_file.empty() && marker.test_file != test.file) ||
      (marker.op_call && (!site || site->op_call != marker.op_call))) {
    return false;
  }
  if (!marker.test_suffix.empty() && (!site || "_" + site->parameters != marker.test_suffix)) {
    return false;
  }
  if (!marker.id_part.empty() && !contains(lower(test.text()), lower(marker.id_part))) {
    return false;
  }
  if (marker.form == MarkerForm::skip_list) {
    return marker.test_file == test.file;
  }
  if (!marker.owners.empty() &&
      (!site || std::ranges::none_of(marker.owners, [&](Node owner) { return owner.contains(site->function); }))) {
    return false;
  }
  if (site && marker.form != MarkerForm::test_failure) {
    return (marker.class_name.empty() || marker.class_name == site->class_name) &&
           (marker.def_name.empty() || marker.def_name == site->def_name) &&
           (marker.ops.empty() || is_about_op(marker, "", site));
  }
  const GeneratedName name = split_generated_name(test);
  return (marker.class_name.empty() || marker.class_name == name.template_name) &&
         (marker.def_name.empty() || marker.def_name == name.stem || (site && marker.def_name == site->def_name)) &&
         (marker.ops.empty() || is_about_op(marker, name.stem, nullptr));
}

std::vector<const Marker*> markers_of(SourceTree& tree, const TestId& test, const TestSite* site) {
  Strings paths{test.file};
  if (site) {
    add_once(paths, site->def.file);
    add_once(paths, site->op_entry ? site->op_entry->file : test.file);
  }
  std::ranges::for_each(skip_list_paths(tree), [&](const std::string& path) { add_once(paths, path); });
  std::vector<const Marker*> found;
  for (const std::string& path : paths) {
    if (const SourceFile* file = language_of(path) == Language::python ? tree.file(path) : nullptr) {
      for (const Marker& marker : markers_in(tree, *file)) {
        if (is_about(marker, test, site)) {
          found.push_back(&marker);
        }
      }
    }
  }
  return found;
}

bool reaches_device(const Marker& marker, const std::string& device) {
  return marker.devices.empty() || has(marker.devices, device);
}

bool names_device(const Marker& marker, const std::string& device) {
  return has(marker.devices, device) || (marker.devices.empty() && singles_out(marker.condition, device));
}

bool is_unconditional_on(const Marker& marker, const std::string& device) {
  return !marker.is_for_other_systems &&
         (!marker.condition || marker.condition.is("true") || always_holds_on(marker.condition, device));
}

std::optional<Strings> dtypes_in(Node collection) {
  Strings dtypes;
  for (const Node element : elements_of(collection)) {
    dtypes.push_back(dtype_named(element.text()));
  }
  return has(dtypes, "") ? std::nullopt : std::optional(dtypes);
}

bool reaches_dtype(const Marker& marker, const std::string& dtype) {
  const std::optional<Strings> dtypes = marker.dtypes ? dtypes_in(marker.dtypes) : std::nullopt;
  return !dtypes || dtype.empty() || has(*dtypes, dtype);
}

bool is_ops_test(SourceTree& tree, const std::string& path) {
  const std::string nested = tree.checkout().settings.nested_path;
  return (!nested.empty() && path.starts_with(nested + "/test/")) ||
         (path.starts_with("test/") && !tree.is_tracked("torch/__init__.py") &&
          (tree.is_tracked("test/xpu/xpu_test_utils.py") || tree.is_tracked("test/xpu/skip_list_common.py")));
}

}  // namespace nightfix
