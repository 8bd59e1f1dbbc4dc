#include "util/secrets.hpp"

#include <re2/re2.h>
#include <unistd.h>

namespace nightfix {
namespace {

/// Shorter values, such as TOKENIZERS_PARALLELISM=false, would blank ordinary words.
constexpr std::size_t kShortestSecret = 8;

struct Secrets {
  Strings anywhere;                ///< Longest first.
  Environment beside_their_names;  ///< Ordinary values, which also occur in paths and messages.
};

bool looks_like_a_key(const std::string& value) {
  static const RE2 kKeyShape("[A-Za-z0-9+/_=-]{20,}");
  static const RE2 kMixed("[a-z].*[A-Z].*[0-9]|[0-9].*[A-Z].*[a-z]|[A-Z].*[0-9].*[a-z]");
  return !value.starts_with('/') && RE2::FullMatch(value, kKeyShape) && RE2::PartialMatch(value, kMixed);
}

void collect_secrets(const Environment& environment, Secrets& secrets) {
  static const RE2 kSecretName(
      "(?i)TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|APIKEY|(^|_)(KEY|PAT|PASS|AUTH|DSN)(_|$)");
  static const RE2 kUrlPassword("://(?:[^/:@\\s]*:)?([^/@\\s]+)@");
  for (const auto& [name, value] : environment) {
    std::string password;
    const bool is_path = value.starts_with('/') && ::access(value.c_str(), F_OK) == 0;
    if ((RE2::PartialMatch(name, kSecretName) && !is_path) || looks_like_a_key(value)) {
      // Logs are cleaned line by line, and a private key has many.
      for (const std::string& line : lines_of(value)) {
        add_once(secrets.anywhere, line);
      }
    } else if (RE2::PartialMatch(value, kUrlPassword, &password)) {
      add_once(secrets.anywhere, password);
    }
    if (value.size() >= kShortestSecret) {
      secrets.beside_their_names[name] = value;
    }
  }
  std::erase_if(secrets.anywhere, [](const std::string& secret) { return secret.size() < kShortestSecret; });
  std::ranges::sort(secrets.anywhere, std::greater(), &std::string::size);
}

Secrets& known_secrets() {
  static Secrets secrets = [] {
    Secrets own;
    collect_secrets(current_environment(), own);
    return own;
  }();
  return secrets;
}

/// As in `NAME=value`, `NAME: value` and `'NAME': 'value'`.
void blank_beside_name(std::string& text, const std::string& name, const std::string& value) {
  for (auto at = text.find(value); at != std::string::npos; at = text.find(value, at + 1)) {
    const std::size_t name_end = at == 0 ? 0 : text.find_last_not_of("=:'\" ", at - 1) + 1;
    if (name_end < at && std::string_view(text).substr(0, name_end).ends_with(name)) {
      text.replace(at, value.size(), "***");
    }
  }
}

}  // namespace

void remember_secrets(const Environment& environment, const Strings& switches) {
  collect_secrets(environment, known_secrets());
  std::erase_if(known_secrets().beside_their_names,
                [&](const auto& variable) { return matches_any(variable.first, switches); });
}

std::string without_secrets(std::string_view text) {
  std::string result(text);
  for (const auto& [name, value] : known_secrets().beside_their_names) {
    blank_beside_name(result, name, value);
  }
  for (const std::string& secret : known_secrets().anywhere) {
    if (contains(result, secret)) {
      result = replace_all(result, secret, "***");
    }
  }
  return result;
}

}  // namespace nightfix
