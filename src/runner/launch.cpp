#include "runner/launch.hpp"

#include "runner/signs.hpp"

namespace nightfix {
namespace {

bool is_set_up_for_pytest(const fs::path& root, const std::string& path) {
  for (fs::path folder = path; !folder.empty();) {
    folder = folder.parent_path();
    for (const char* name : {"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml"}) {
      if (fs::exists(root / folder / name)) {
        return true;
      }
    }
    for (const char* name : {"pyproject.toml", "setup.cfg", "tox.ini"}) {
      if (shows_sign(read_file_if_present(root / folder / name).value_or(""), "configures_pytest")) {
        return true;
      }
    }
  }
  return false;
}

/// The nested repository's CI runs each suite from its own folder, such as test/xpu, and imports rely on that.
fs::path working_folder(const Settings& settings, const fs::path& path) {
  if (settings.nested_path.empty() || !path.string().starts_with(settings.nested_path + "/")) {
    return {};
  }
  const Strings parts = split(path.parent_path().lexically_relative(settings.nested_path).string(), '/');
  return parts.size() < 2 ? path.parent_path() : fs::path(settings.nested_path) / parts[0] / parts[1];
}

}  // namespace

Launch::Launch(const fs::path& root, const Settings& settings, const std::string& path)
    : file(root / path), is_pytorch(settings.is_pytorch()) {
  const fs::path relative_folder = working_folder(settings, path);
  folder = relative_folder.empty() ? root : root / relative_folder;
  const std::string text = read_file_if_present(file).value_or("");
  const bool is_script = shows_sign(text, "runs_itself");
  const std::string plain = is_script ? "script" : "module";
  // PyTorch's own driver starts such a file as a program, with or without a conftest.py beside it.
  const bool must_be_script = is_script && is_pytorch && shows_sign(text, "calls_unittest");
  if (!must_be_script && (shows_sign(text, "pytest_style") || is_set_up_for_pytest(root, path))) {
    drivers = {"pytest", plain};
  } else if (is_script) {
    // A script that declines to run its tests knows why, so pytest gets no second try.
    drivers = {plain};
  } else {
    drivers = {plain, "pytest"};
  }
  uses_many_devices = is_pytorch && shows_sign(text, "uses_many_devices");
}

Json Launch::load_command(const std::string& driver) const {
  // As `python -m pytest` and `python -m unittest` do, all but a plain `python file` see the working directory.
  const bool is_plain_script = driver == "script" && is_pytorch;
  Strings path;
  Strings package;
  if (driver != "pytest") {
    fs::path top = file.parent_path();
    for (; !is_plain_script && top != folder && fs::exists(top / "__init__.py"); top = top.parent_path()) {
      package.insert(package.begin(), top.filename());
    }
    path = {top};
    add_once(path, file.parent_path().string());
  }
  if (!is_plain_script || !fs::exists(folder / "torch")) {
    add_once(path, folder.string());
  }
  return {{"do", "load"},     {"driver", driver}, {"file", file},
          {"folder", folder}, {"path", path},     {"package", join(package, ".")}};
}

}  // namespace nightfix
