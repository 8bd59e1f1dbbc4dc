#include "util/secrets.hpp"

#include <re2/re2.h>
#include <unistd.h>

namespace nightfix {
namespace {

/// Shorter values, such as TOKENIZERS_PARALLELISM=false, would blank ordinary words.
constexpr std::size_t kShortestSecret = 8;

void collect_secrets(const Environment& environment, Strings& secrets) {
  static const RE2 kSecretName(
      "(?i)TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|APIKEY|(^|_)(KEY|PAT|PASS|AUTH|DSN)(_|$)");
  static const RE2 kUrlPassword("://(?:[^/:@\\s]*:)?([^/@\\s]+)@");
  for (const auto& [name, value] : environment) {
    std::string password;
    const bool is_path = value.starts_with('/') && ::access(value.c_str(), F_OK) == 0;
    if (RE2::PartialMatch(name, kSecretName) && !is_path) {
      // Logs are cleaned line by line, and a private key has many.
      for (const std::string& line : lines_of(value)) {
        add_once(secrets, line);
      }
    } else if (RE2::PartialMatch(value, kUrlPassword, &password)) {
      add_once(secrets, password);
    }
  }
  std::erase_if(secrets, [](const std::string& secret) { return secret.size() < kShortestSecret; });
  std::ranges::sort(secrets, std::greater(), &std::string::size);
}

Strings& known_secrets() {
  static Strings secrets = [] {
    Strings own;
    collect_secrets(current_environment(), own);
    return own;
  }();
  return secrets;
}

}  // namespace

void remember_secrets(const Environment& environment) { collect_secrets(environment, known_secrets()); }

std::string without_secrets(std::string_view text) {
  std::string result(text);
  for (const std::string& secret : known_secrets()) {
    if (contains(result, secret)) {
      result = replace_all(result, secret, "***");
    }
  }
  return result;
}

}  // namespace nightfix
