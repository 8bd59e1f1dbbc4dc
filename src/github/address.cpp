#include "github/address.hpp"

#include <re2/re2.h>

namespace nightfix {

std::optional<GitHubAddress> GitHubAddress::parse(std::string_view url) {
  // A name of dots alone would climb out of the API's path.
  static const RE2 kAddress(R"(https?://[^/]+/([\w\-]+/[\w.\-]*[\w\-][\w.\-]*)/(?:)"
                            R"(actions/runs/(\d+)(?:/attempts/(\d+)|/job/(\d+))?|)"
                            R"((?:issues|pull)/(\d+)(?:#issuecomment-(\d+))?)(?:[/?#].*)?)");
  GitHubAddress address;
  if (!RE2::FullMatch(url, kAddress, &address.repository, &address.run, &address.attempt, &address.job, &address.issue,
                      &address.comment)) {
    return std::nullopt;
  }
  return address;
}

}  // namespace nightfix
