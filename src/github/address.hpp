#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nightfix {

/// What the URL of a run, a job, an issue or a comment names. Its host is dropped: nightfix never contacts a
/// host because a report named it.
struct GitHubAddress {
  std::string repository;  ///< owner/name
  std::string run;
  std::string attempt;
  std::string job;
  std::string issue;
  std::string comment;

  static std::optional<GitHubAddress> parse(std::string_view url);
};

}  // namespace nightfix
