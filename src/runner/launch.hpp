#pragma once

#include <string>

#include "checkout/settings.hpp"
#include "util/json.hpp"

namespace nightfix {

/// How a test file is meant to be run, as far as its text and its place tell.
struct Launch {
  Launch(const fs::path& root, const Settings& settings, const std::string& path);

  /// The probe's command that loads the file.
  Json load_command(const std::string& driver) const;

  fs::path file;
  fs::path folder;  ///< The working directory.
  /// "script", "module" or "pytest". The next one is tried if a driver is missing or finds no such test.
  Strings drivers;
  bool is_pytorch = false;
  bool uses_many_devices = false;
};

}  // namespace nightfix
