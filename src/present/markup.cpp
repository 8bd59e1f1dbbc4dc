#include "present/markup.hpp"

#include <glib.h>

#include <memory>

#include "util/progress.hpp"
#include "util/text.hpp"

namespace nightfix {

std::string markup_text(std::string_view text) {
  using GlibText = std::unique_ptr<char, decltype(&g_free)>;
  // XML has no way to write U+FFFE, U+FFFF or a control character.
  const std::string allowed = replace_all(replace_all(printable(text), "\xEF\xBF\xBE", " "), "\xEF\xBF\xBF", " ");
  const GlibText valid(g_utf8_make_valid(allowed.c_str(), -1), g_free);
  return GlibText(g_markup_escape_text(valid.get(), -1), g_free).get();
}

}  // namespace nightfix
