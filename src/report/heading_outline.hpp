#pragma once

#include <vector>

#include "report/vocabulary.hpp"

namespace nightfix {

/// Remembers the headings above a list, for a heading such as "Linux" that says nothing of its own.
class HeadingOutline {
 public:
  struct Heading {
    Gist gist = Gist::neutral;
    std::size_t level = 0;     ///< The number of Markdown's marks, or 0.
    bool may_inherit = false;  ///< It starts no new part of the report.
    bool is_marked = false;
    bool names_only_a_file = false;
  };

  /// The gist of the tests under the heading. `above` is that of the list that it ends.
  Gist enter(const Heading& heading, Gist above, bool above_has_items);

 private:
  struct Section {
    std::size_t level = 0;
    Gist gist = Gist::neutral;
  };

  std::vector<Section> sections_;
  bool last_inherited_ = false;
};

}  // namespace nightfix
