#include "present/summaries.hpp"

#include <fmt/format.h>

#include "present/run.hpp"

namespace nightfix {

Strings write_summaries(const Checkout& checkout, const RunRecord& run) {
  const std::string stem = (checkout.scratch_dir() / fmt::format("summary-{}-{}", run.date, run.id)).string();
  write_file(stem + ".md", run_markdown(run));
  write_file(stem + ".html", run_html(run));
  write_file(stem + ".xml", run_junit(run));
  return {stem + ".md", stem + ".html", stem + ".xml"};
}

}  // namespace nightfix
