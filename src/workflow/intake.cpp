#include "workflow/intake.hpp"

namespace nightfix {

Report load_reports(const Strings& sources, const std::vector<LogPattern>& user_patterns, Fetch /*fetch*/) {
  return read_reports(sources, user_patterns);
}

}  // namespace nightfix
