#include "github/http.hpp"

#include <curl/curl.h>
#include <dlfcn.h>

#include <exception>
#include <memory>

#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace nightfix {
namespace {

constexpr long kConnectSeconds = 15;
constexpr long kStalledSeconds = 60;
constexpr std::size_t kLargestDownload = std::size_t{4} << 30U;

/// libcurl and the thirty libraries behind it take 10 ms to load, a third of what a small report may take.
/// So it is loaded by the first request, not by every command.
template <typename Function>
Function* curl_function(const char* name) {
  static void* const kLibrary = dlopen("libcurl.so.4", RTLD_NOW | RTLD_LOCAL);
  void* const function = kLibrary == nullptr ? nullptr : dlsym(kLibrary, name);
  if (function == nullptr) {
    throw Error("libcurl.so.4 cannot be loaded", "Install libcurl (Debian: libcurl4), or add --offline.");
  }
  return reinterpret_cast<Function*>(function);
}

#define NIGHTFIX_CURL(name) curl_function<decltype(name)>(#name)

struct Transfer {
  AppendFile body;
  HttpReply reply{};
  std::size_t size = 0;
  std::exception_ptr fault{};  ///< Exceptions must not pass through libcurl.

  template <typename Step>
  bool survives(Step step) {
    try {
      step();
    } catch (...) {
      fault = std::current_exception();
    }
    return !fault;
  }
};

std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
  const auto write = [&] {
    if ((transfer->size += size) > kLargestDownload) {
      throw Error("a download from GitHub is larger than 4 GiB", "Download it yourself and pass the part that fails.");
    }
    transfer->body.write({bytes, size});
  };
  return transfer->survives(write) ? size : 0;
}

std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t size, Transfer* transfer) {
  const std::string_view line(bytes, size);
  if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
    transfer->reply.headers[lower(line.substr(0, colon))] = trim(line.substr(colon + 1));
  }
  return size;
}

int on_progress(Transfer* transfer, curl_off_t /*unused*/, curl_off_t /*unused*/, curl_off_t /*unused*/,
                curl_off_t /*unused*/) {
  return transfer->survives(throw_if_interrupted) ? 0 : 1;
}

}  // namespace

HttpReply http_get(const std::string& url, const Strings& headers, const fs::path& body_file) {
  if (!url.starts_with("https://") && !url.starts_with("http://")) {
    return {.headers = {}, .redirect = {}, .fault = "only HTTP and HTTPS are spoken"};
  }
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(NIGHTFIX_CURL(curl_easy_init)(),
                                                      NIGHTFIX_CURL(curl_easy_cleanup));
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> list(nullptr, NIGHTFIX_CURL(curl_slist_free_all));
  for (const std::string& header : headers) {
    list.reset(NIGHTFIX_CURL(curl_slist_append)(list.release(), header.c_str()));
  }
  fs::remove(body_file);
  Transfer transfer{.body = AppendFile(body_file)};
  const auto set = [&](CURLoption option, auto value) { NIGHTFIX_CURL(curl_easy_setopt)(handle.get(), option, value); };
  set(CURLOPT_URL, url.c_str());

  set(CURLOPT_HTTPHEADER, list.get());
  set(CURLOPT_USERAGENT, "nightfix");
  set(CURLOPT_ACCEPT_ENCODING, "gzip");
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kStalledSeconds);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_WRITEFUNCTION, on_body);
  set(CURLOPT_HEADERFUNCTION, on_header);
  set(CURLOPT_XFERINFOFUNCTION, on_progress);
  for (const CURLoption context : {CURLOPT_WRITEDATA, CURLOPT_HEADERDATA, CURLOPT_XFERINFODATA}) {
    set(context, &transfer);
  }

  const CURLcode code = NIGHTFIX_CURL(curl_easy_perform)(handle.get());
  if (transfer.fault) {
    std::rethrow_exception(transfer.fault);
  }
  HttpReply reply = std::move(transfer.reply);
  if (code != CURLE_OK) {
    reply.fault = NIGHTFIX_CURL(curl_easy_strerror)(code);
    reply.is_passing_fault =
        has(std::array{CURLE_PARTIAL_FILE, CURLE_GOT_NOTHING, CURLE_SEND_ERROR, CURLE_RECV_ERROR, CURLE_HTTP2_STREAM},
            code);
    return reply;
  }
  const char* redirect = nullptr;
  NIGHTFIX_CURL(curl_easy_getinfo)(handle.get(), CURLINFO_RESPONSE_CODE, &reply.status);
  NIGHTFIX_CURL(curl_easy_getinfo)(handle.get(), CURLINFO_REDIRECT_URL, &redirect);
  reply.redirect = redirect == nullptr ? "" : redirect;
  return reply;
}

}  // namespace nightfix
