#include "report/test_id.hpp"

#include <cctype>

#include "util/text.hpp"

namespace nightfix {

TestId TestId::parse(std::string_view text) {
  TestId id;
  // Parameters in brackets may hold anything, "::" too.
  const auto separator = [&] { return text.substr(0, text.find('[')).find("::"); };
  if (const std::string_view head = text.substr(0, separator());
      head.ends_with(".py") || (contains(head, "/") && !contains(head, "["))) {
    id.file = head;
    text.remove_prefix(std::min(text.size(), head.size() + 2));
  }
  if (const auto last = text.substr(0, text.find('[')).rfind("::"); last != std::string_view::npos) {
    id.class_name = text.substr(0, last);
    id.name = text.substr(last + 2);
  } else if (!text.empty() && std::isupper(static_cast<unsigned char>(text.front())) != 0) {
    id.class_name = text;
  } else {
    id.name = text;
  }
  return id;
}

std::string TestId::text() const {
  Strings parts{file, class_name, name};
  std::erase(parts, "");
  return join(parts, "::");
}

}  // namespace nightfix
