#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "report/byte_stream.hpp"

namespace nightfix {

/// Whether the text starts with the headers of a MIME mail or a mailbox. Headers that someone pasted do not count.
bool looks_like_mail(std::string_view start);

struct MailParts {
  std::function<void(std::string_view date)> on_date;
  /// A body as UTF-8 text. Returns whether it named any test.
  std::function<bool(std::string_view subject, std::string_view text)> on_body;
  std::function<void(ByteStream& bytes)> on_attachment;
};

/// Takes apart a mail or a mailbox, and the mails forwarded inside.
void read_mail(const std::string& bytes, const MailParts& parts);

}  // namespace nightfix
