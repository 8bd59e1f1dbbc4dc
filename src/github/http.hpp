#pragma once

#include <map>
#include <string>

#include "util/files.hpp"
#include "util/text.hpp"

namespace nightfix {

struct HttpReply {
  long status = 0;                             ///< 0 if no whole reply came.
  std::map<std::string, std::string> headers;  ///< By lower-case name.
  std::string redirect;                        ///< Absolute.
  std::string fault;                           ///< Why no whole reply came.
  bool is_passing_fault = false;               ///< A dropped connection, rather than no network.

  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

/// One GET over HTTP or HTTPS, which follows no redirect. The body is written to `body_file`.
HttpReply http_get(const std::string& url, const Strings& headers, const fs::path& body_file);

}  // namespace nightfix
