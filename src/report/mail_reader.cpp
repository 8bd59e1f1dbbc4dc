#include "report/mail_reader.hpp"

#include <gmime/gmime.h>

#include <memory>

#include "report/html_text.hpp"
#include "report/limits.hpp"
#include "report/text_pattern.hpp"
#include "util/text.hpp"

namespace nightfix {
namespace {

template <typename Object>
using GObjectPointer = std::unique_ptr<Object, decltype(&g_object_unref)>;

template <typename Object>
GObjectPointer<Object> owned(Object* object) {
  return {object, g_object_unref};
}

std::string_view or_empty(const char* text) { return text == nullptr ? "" : text; }

/// GMime builds every part before the first can be seen, so lines that could be boundaries are counted first.
void check_part_count(std::string_view mail) {
  static const TextPattern kBoundary(R"(\n--+[^\s\-]\S*\r?\n)");
  for (std::size_t count = 0; kBoundary.consume(mail); ++count) {
    if (count > report_limits::kMailParts) {
      report_limits::refuse("a mail has more than " + std::to_string(report_limits::kMailParts) + " parts");
    }
  }
}

class MailWalker {
 public:
  explicit MailWalker(const MailParts& parts) : parts_(parts) {}

  void walk_message(GMimeMessage* message, std::size_t depth) {
    parts_.on_date(or_empty(g_mime_object_get_header(GMIME_OBJECT(message), "Date")));
    const std::string subject(or_empty(g_mime_message_get_subject(message)));
    const std::size_t bodies_before = bodies_;
    walk(g_mime_message_get_mime_part(message), subject, depth);
    if (bodies_ == bodies_before) {
      parts_.on_body(subject, "");
    }
  }

 private:
  /// Returns whether a body named any test.
  bool walk(GMimeObject* object, const std::string& subject, std::size_t depth) {
    if (depth > report_limits::kMailDepth) {
      report_limits::refuse("a mail's parts are nested more than " + std::to_string(report_limits::kMailDepth) +
                            " deep");
    }
    if (GMIME_IS_MULTIPART(object)) {
      return walk_multipart(GMIME_MULTIPART(object), subject, depth + 1);
    }
    if (GMIME_IS_MESSAGE_PART(object)) {
      if (GMimeMessage* inner = g_mime_message_part_get_message(GMIME_MESSAGE_PART(object))) {
        walk_message(inner, depth + 1);
      }
    } else if (GMIME_IS_PART(object) && g_mime_part_get_content(GMIME_PART(object)) != nullptr) {
      return read_leaf(GMIME_PART(object), subject);
    }
    return false;
  }

  bool walk_multipart(GMimeMultipart* multipart, const std::string& subject, std::size_t depth) {
    const int count = g_mime_multipart_get_count(multipart);
    // The last alternative is the richest: only HTML shows what is struck through. But any of them may be a stub.
    const bool are_alternatives = g_mime_content_type_is_type(g_mime_object_get_content_type(GMIME_OBJECT(multipart)),
                                                              "multipart", "alternative") != 0;
    bool named_tests = false;
    for (int index = 0; index < count && !(are_alternatives && named_tests); ++index) {
      named_tests =
          walk(g_mime_multipart_get_part(multipart, are_alternatives ? count - 1 - index : index), subject, depth) ||
          named_tests;
    }
    return named_tests;
  }

  bool read_leaf(GMimePart* part, const std::string& subject) {
    if (GMIME_IS_TEXT_PART(part) && g_mime_part_get_filename(part) == nullptr) {
      const std::unique_ptr<char, decltype(&g_free)> text(g_mime_text_part_get_text(GMIME_TEXT_PART(part)), g_free);
      const bool is_html =
          g_mime_content_type_is_type(g_mime_object_get_content_type(GMIME_OBJECT(part)), "text", "html") != 0;
      const std::string_view body = or_empty(text.get());
      ++bodies_;
      return is_html ? parts_.on_body(subject, text_of_html(body)) : parts_.on_body(subject, body);
    }
    GMimeDataWrapper* content = g_mime_part_get_content(part);
    const auto decoded = owned(g_mime_stream_mem_new());
    g_mime_data_wrapper_write_to_stream(content, decoded.get());
    const GByteArray* bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(decoded.get()));
    ByteStream stream = ByteStream::over({reinterpret_cast<const char*>(bytes->data), bytes->len});
    parts_.on_attachment(stream);
    return false;
  }

  const MailParts& parts_;
  std::size_t bodies_ = 0;
};

}  // namespace

bool looks_like_mail(std::string_view start) {
  static const TextPattern kHeaders(R"(^(?:From .*\n)?(?:[\w\-]+:.*\n(?:[ \t].*\n)*)+)");
  static const TextPattern kTransport(
      R"((?im)^(?:MIME-Version|Content-Type|Content-Transfer-Encoding|Message-ID|Received):|^Subject:.*=\?)");
  if (!contains(first_line(start), ":")) {
    return false;
  }
  const auto headers = kHeaders.find(start);
  return headers && kTransport.found_in((*headers)[0]);
}

void read_mail(const std::string& bytes, const MailParts& parts) {
  check_part_count(bytes);
  [[maybe_unused]] static const bool kStarted = (g_mime_init(), true);
  const auto stream = owned(g_mime_stream_mem_new_with_buffer(bytes.data(), bytes.size()));
  const auto parser = owned(g_mime_parser_new_with_stream(stream.get()));
  const bool is_mailbox = bytes.starts_with("From ");
  g_mime_parser_set_format(parser.get(), is_mailbox ? GMIME_FORMAT_MBOX : GMIME_FORMAT_MESSAGE);
  MailWalker walker(parts);
  do {
    const auto message = owned(g_mime_parser_construct_message(parser.get(), nullptr));
    if (!message) {
      return;
    }
    walker.walk_message(message.get(), 0);
  } while (is_mailbox && g_mime_parser_eos(parser.get()) == 0);
}

}  // namespace nightfix
