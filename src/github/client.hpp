#pragma once

#include <optional>
#include <string>

#include "github/http.hpp"
#include "util/json.hpp"

namespace nightfix {

/// GitHub's REST API at GITHUB_API_URL. Paths start with "/repos/". Every failure is an Error that says what to do.
class GitHubClient {
 public:
  GitHubClient();

  Json get(const std::string& path);
  /// The elements of every page. They are under `key`, or are the reply itself if that is empty.
  Json get_all(const std::string& path, const std::string& key);
  /// A file that never changes, such as a finished job's log. It is kept in the cache and fetched once.
  fs::path download(const std::string& path);

 private:
  /// With retries. Returns only a successful reply.
  HttpReply request(const std::string& url, const fs::path& body_file);
  HttpReply follow_redirects(std::string url, const fs::path& body_file);
  std::pair<Json, HttpReply> get_json(const std::string& url);
  const std::string& token();

  std::string api_;
  std::optional<std::string> token_;
};

}  // namespace nightfix
