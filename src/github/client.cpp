#include "github/client.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <thread>

#include "github/download_cache.hpp"
#include "report/text_pattern.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"
#include "util/progress.hpp"
#include "util/secrets.hpp"

namespace nightfix {
namespace {

constexpr int kRequestTries = 3;
constexpr int kMostRedirects = 5;
constexpr int kMostPages = 100;
constexpr double kLongestWaitSeconds = 60;
constexpr double kFirstBackOffSeconds = 0.5;
constexpr std::size_t kLargestJson = std::size_t{32} << 20U;
constexpr const char* kTokenAdvice =
    "Set GH_TOKEN to a token that may read the repository's Actions, or run `gh auth login`.";

std::string host_of(const std::string& url) {
  std::string host;
  RE2::PartialMatch(url, R"(^https?://(\[[^\]]*\]|[^/:@]+)(?::\d+)?(?:/|$))", &host);
  return host;
}

std::string find_token(const std::string& api) {
  const std::string host = host_of(api);
  if (!api.starts_with("https://") && !RE2::FullMatch(host, R"(localhost|127(\.\d+){3}|\[::1\])")) {
    return "";  // It would cross the network in the clear.
  }
  const Environment environment = current_environment();
  std::string token = value_of(environment, "GH_TOKEN");
  token = token.empty() ? value_of(environment, "GITHUB_TOKEN") : token;
  if (token.empty() && find_program("gh", environment)) {
    const Finished asked =
        run({.argv = {"gh", "auth", "token", "--hostname", host.starts_with("api.") ? host.substr(4) : host},
             .timeout_seconds = 10});
    token = asked.ok() ? asked.out : "";
  }
  token = first_line(token);
  remember_secrets({{"GH_TOKEN", token}});
  return token;
}

bool is_throttled(const HttpReply& reply) {
  return reply.status == 429 || (reply.status == 403 && (reply.headers.contains("retry-after") ||
                                                         reply.header("x-ratelimit-remaining") == "0"));
}

/// Seconds until another try may work, as GitHub documents it. Nothing if none will.
std::optional<double> wait_before_retry(const HttpReply& reply, int tries) {
  if (reply.status >= 400 && reply.headers.contains("retry-after")) {
    return static_cast<double>(number_in(reply.header("retry-after")));
  }
  if (is_throttled(reply) && reply.headers.contains("x-ratelimit-reset")) {
    const auto reset = static_cast<std::time_t>(number_in(reply.header("x-ratelimit-reset")));
    return std::max(0.0, std::difftime(reset, std::time(nullptr))) + 1;
  }
  return reply.status >= 500 || reply.is_passing_fault ? std::optional(kFirstBackOffSeconds * tries) : std::nullopt;
}

void wait_for(double seconds) {
  for (const Stopwatch clock; clock.seconds() < seconds; throw_if_interrupted()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
}

Error error_for(const HttpReply& reply, const std::string& what, bool has_token) {
  if (reply.status == 0) {
    return {fmt::format("GitHub could not be reached for {}: {}", what, reply.fault),
            "Check the network and GITHUB_API_URL, or pass the log as a file."};
  }
  if (is_throttled(reply)) {
    const std::string wait = duration_text(wait_before_retry(reply, 1).value_or(kLongestWaitSeconds));
    return {"GitHub's rate limit is used up",
            fmt::format("Try again in {}.{}", wait, has_token ? "" : " With GH_TOKEN set the limit is far higher.")};
  }
  switch (reply.status) {
    case 401:
      return {has_token ? "GitHub rejected the token" : "GitHub wants a token for " + what, kTokenAdvice};
    case 403:
      return {"GitHub refused access to " + what, kTokenAdvice};
    case 404:
      return {"GitHub has no " + what,
              std::string("Check the URL, and GITHUB_API_URL for GitHub Enterprise. ") +
                  (has_token ? "The token may not reach that repository." : "A private repository needs GH_TOKEN.")};
    case 410:
      return {what + " has expired on GitHub", "Rerun the job, or pass a saved log."};
    default:
      return {fmt::format("GitHub answered {} for {}", reply.status, what),
              "Try again later, or pass the log as a file."};
  }
}

}  // namespace

GitHubClient::GitHubClient() : api_(value_of(current_environment(), "GITHUB_API_URL")) {
  api_ = api_.empty() ? "https://api.github.com" : api_.substr(0, api_.find_last_not_of('/') + 1);
}

const std::string& GitHubClient::token() {
  if (!token_) {
    token_ = find_token(api_);
  }
  return *token_;
}

HttpReply GitHubClient::follow_redirects(std::string url, const fs::path& body_file) {
  Strings headers{"Accept: application/vnd.github+json", "X-GitHub-Api-Version: 2022-11-28"};
  if (!token().empty()) {
    headers.push_back("Authorization: Bearer " + token());
  }
  for (int redirects = 0;; ++redirects) {
    HttpReply reply = http_get(url, headers, body_file);
    const bool is_downgrade = url.starts_with("https://") && !reply.redirect.starts_with("https://");
    if (reply.redirect.empty() || is_downgrade || redirects == kMostRedirects) {
      // A download's link lasts a minute, and asking the API again gives a new one.
      reply.is_passing_fault = reply.is_passing_fault || (headers.empty() && reply.status == 403);
      return reply;
    }
    // The API moves a renamed repository to another of its own paths. Every other redirect is a download's link.
    if (reply.status == 302 || !reply.redirect.starts_with(api_ + "/repos")) {
      headers.clear();
    }
    url = reply.redirect;
  }
}

HttpReply GitHubClient::request(const std::string& url, const fs::path& body_file) {
  for (int tries = 1;; ++tries) {
    HttpReply reply = follow_redirects(url, body_file);
    if (reply.status == 200) {
      return reply;
    }
    const auto wait = wait_before_retry(reply, tries);
    if (!wait || *wait > kLongestWaitSeconds || tries == kRequestTries) {
      throw error_for(reply, url.substr(api_.size() + 1, url.find('?') - api_.size() - 1), !token().empty());
    }
    show_status("GitHub is busy; trying again in " + duration_text(*wait));
    wait_for(*wait);
  }
}

std::pair<Json, HttpReply> GitHubClient::get_json(const std::string& url) {
  const TempDir folder;
  const fs::path file = folder.path() / "reply";
  HttpReply reply = request(url, file);
  Json body = fs::file_size(file) <= kLargestJson ? parse_json(read_file(file)) : Json();
  if (!body.is_structured()) {
    throw Error("the reply from " + host_of(api_) + " is not GitHub's JSON",
                "Check GITHUB_API_URL, and any proxy on the way.");
  }
  return {std::move(body), std::move(reply)};
}

Json GitHubClient::get(const std::string& path) { return get_json(api_ + path).first; }

Json GitHubClient::get_all(const std::string& path, const std::string& key) {
  Json all = Json::array();
  std::string url = api_ + path + "?per_page=100";
  for (int page = 0; page < kMostPages && url.starts_with(api_ + "/"); ++page) {
    const auto [body, reply] = get_json(url);
    for (const Json& element : body.contains(key) ? body.at(key) : body) {
      all.push_back(element);
    }
    if (!RE2::PartialMatch(reply.header("link"), R"(<([^>]*)>;\s*rel="next")", &url)) {
      return all;
    }
  }
  throw Error("GitHub's pages for " + path + " lead away from the API or never end",
              "Check GITHUB_API_URL, and any proxy on the way.");
}

fs::path GitHubClient::download(const std::string& path) {
  return cached_download(api_ + path, [&](const fs::path& file) { request(api_ + path, file); });
}

}  // namespace nightfix
