#include "fix/sweepable.hpp"

#include "source/op_table.hpp"
#include "source/test_class.hpp"

namespace nightfix {
namespace {

bool is_for_swept_device(SourceTree& tree, const Marker& marker) {
  const std::string& path = marker.node.file().path();
  const std::string device = device_swept(tree, path);
  if (marker.effect == Effect::tolerance || (!device.empty() && names_device(marker, device))) {
    return marker.effect != Effect::tolerance;
  }
  // Where no other device's CI runs the file, a marker for all devices is this one's.
  return (device.empty() || is_ops_test(tree, path)) && marker.devices.empty() && !marker.condition &&
         !marker.is_for_other_systems;
}

/// Whether a marker outside the test file is for its tests.
bool hides_tests_of(SourceTree& tree, const Marker& marker, const SourceFile& file) {
  return marker.test_file == file.path() ||
         (marker.op_call && has(tree.remembered("classes " + file.path(), [&] { return class_names_in(tree, file); }),
                                marker.class_name));
}

}  // namespace

std::string device_swept(SourceTree& tree, const std::string& file) {
  const std::string& device = tree.checkout().settings.device;
  return device.empty() && (is_ops_test(tree, file) || file.starts_with("torch/testing/_internal/")) ? "xpu" : device;
}

std::vector<const Marker*> markers_to_sweep(SourceTree& tree, const Strings& files) {
  std::vector<const Marker*> found;
  const auto collect = [&](const std::string& path, const std::function<bool(const Marker&)>& is_wanted) {
    const auto& text = tree.bytes(path);
    const std::string device = device_swept(tree, path);
    if (!text || !(is_ops_test(tree, path) || contains(lower(*text), device) || contains(*text, "GPU"))) {
      return;
    }
    for (const Marker& marker : markers_in(tree, *tree.file(path))) {
      if (is_for_swept_device(tree, marker) && is_wanted(marker)) {
        found.push_back(&marker);
      }
    }
  };
  std::ranges::for_each(files, [&](const std::string& path) { collect(path, [](const Marker&) { return true; }); });

  Strings tests;
  std::ranges::copy_if(files, std::back_inserter(tests),
                       [&](const std::string& path) { return is_test_file(path) && tree.bytes(path); });
  Strings tables = tests.empty() ? Strings() : skip_list_paths(tree);
  if (std::ranges::any_of(tests, [&](const std::string& path) {
        return contains(*tree.bytes(path), "_db") || is_ops_test(tree, path);
      })) {
    std::ranges::copy(op_table_paths(tree), std::back_inserter(tables));
  }
  for (const std::string& table : tables) {
    if (!has(files, table)) {
      collect(table, [&](const Marker& marker) {
        return std::ranges::any_of(
            tests, [&](const std::string& path) { return hides_tests_of(tree, marker, *tree.file(path)); });
      });
    }
  }
  return found;
}

std::string reason_to_leave(SourceTree& tree, const Marker& marker) {
  if (marker.is_for_other_systems) {
    return "it is for other hardware or another system";
  }
  return is_unconditional_on(marker, device_swept(tree, marker.node.file().path()))
             ? ""
             : "it acts only where " + quoted_code(marker.condition) + " holds";
}

Strings files_hidden_by(SourceTree& tree, const Marker& marker) {
  const std::string& home = marker.node.file().path();
  if (marker.form == MarkerForm::skip_list) {
    return tree.is_tracked(marker.test_file) ? Strings{marker.test_file} : Strings();
  }
  Strings files = files_under(tree, marker);
  if (is_test_file(home)) {
    add_once(files, home);
  }
  return files;
}

std::string identity_of(const Marker& marker) {
  std::string text = marker.node.str() + marker.test_file + argument(marker.op_call, 0).str() +
                     argument(marker.op_call, kKeywordOnly, "variant_test_name").str();
  for (const Node owner : marker.owners) {
    text += owner.ancestor("class_definition").field("name").str() + owner.field("name").str();
  }
  // A formatter may have been over the file since.
  std::erase_if(text, [](char letter) { return contains(" \t\r\n'\",", std::string_view(&letter, 1)); });
  return text;
}

}  // namespace nightfix
