#include "report/heading_outline.hpp"

namespace nightfix {

Gist HeadingOutline::enter(const Heading& heading, Gist above, bool above_has_items) {
  if (heading.level > 0) {
    std::erase_if(sections_, [&](const Section& section) { return section.level >= heading.level; });
  }
  Gist gist = heading.gist;
  if (gist == Gist::neutral && heading.may_inherit) {
    const Gist section = heading.level > 0 && !sections_.empty() ? sections_.back().gist : Gist::neutral;
    gist = above_has_items && heading.is_marked ? section : above;
    gist = gist == Gist::neutral ? section : gist;
    // "Needs a look:" after a list of fixed tests is a new list, unless that list was itself one of several.
    if (gist == Gist::passing && above_has_items && !last_inherited_ && !heading.names_only_a_file) {
      gist = Gist::neutral;
    }
  }
  last_inherited_ = gist != heading.gist;
  if (heading.level > 0) {
    sections_.push_back({.level = heading.level, .gist = gist});
  }
  return gist;
}

}  // namespace nightfix
