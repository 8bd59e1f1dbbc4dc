#include "mcp/conversation.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "util/embedded.hpp"
#include "util/error.hpp"
#include "util/version.hpp"

namespace nightfix {
namespace {

enum class Fault { not_json = -32700, bad_request = -32600, no_such_method = -32601, bad_params = -32602 };

void send_message(Json message) {
  message["jsonrpc"] = "2.0";
  std::puts(json_text(message).c_str());
  std::fflush(stdout);
}

void send_fault(const Json& id, Fault fault, const std::string& message) {
  send_message({{"id", id}, {"error", {{"code", static_cast<int>(fault)}, {"message", message}}}});
}

void send_tool_result(const Json& id, const Json& result, bool is_error) {
  const Json text{{"type", "text"}, {"text", json_text(result)}};
  send_message({{"id", id},
                {"result", {{"content", Json::array({text})}, {"structuredContent", result}, {"isError", is_error}}}});
}

/// Null if `object` is no object or lacks the key.
const Json& member(const Json& object, const char* key) {
  static const Json absent;
  return object.contains(key) ? object[key] : absent;
}

bool is_identifier(const Json& value) { return value.is_string() || value.is_number(); }

Json greeting(const Json& wanted_version) {
  const Strings versions{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"};
  const std::string_view skill = embedded("skill/SKILL.md");
  const bool known = wanted_version.is_string() && has(versions, wanted_version.get<std::string>());
  return {{"protocolVersion", known ? wanted_version : Json(versions.front())},
          {"capabilities", {{"tools", Json::object()}}},
          {"serverInfo", {{"name", "nightfix"}, {"version", kVersion}}},
          {"instructions", trim(skill.substr(skill.find("\n# ")))}};
}

}  // namespace

void Conversation::receive(std::string_view line) {
  const Json message = parse_json(line);
  const Json& id = member(message, "id");
  const Json& method = member(message, "method");
  if (message.is_discarded()) {
    send_fault(nullptr, Fault::not_json, "Each line must be one JSON message.");
  } else if (!method.is_string() || (message.contains("id") && !is_identifier(id))) {
    send_fault(is_identifier(id) ? id : Json(), Fault::bad_request,
               "A request is one object with a method and a string or a number as its id.");
  } else if (!id.is_null()) {
    answer(id, method, member(message, "params"));
  } else if (method == "notifications/cancelled") {
    cancel_call(member(member(message, "params"), "requestId"));
  }
}

void Conversation::answer(const Json& id, const std::string& method, const Json& params) {
  if (method == "initialize") {
    send_message({{"id", id}, {"result", greeting(member(params, "protocolVersion"))}});
  } else if (method == "ping") {
    send_message({{"id", id}, {"result", Json::object()}});
  } else if (method == "tools/list") {
    send_message({{"id", id}, {"result", {{"tools", tools_.list()}}}});
  } else if (method == "tools/call") {
    call_tool(id, params);
  } else {
    send_fault(id, Fault::no_such_method, fmt::format("There is no method {}. This server has only tools.", method));
  }
}

void Conversation::call_tool(const Json& id, const Json& params) {
  const Json& name = member(params, "name");
  const Json none = Json::object();
  const Json& arguments = member(params, "arguments").is_null() ? none : member(params, "arguments");
  if (!name.is_string() || !has(tools_.names(), name.get<std::string>()) || !arguments.is_object()) {
    send_fault(id, Fault::bad_params,
               "A call needs an object of arguments and the name of one of these: " + join(tools_.names(), ", "));
    return;
  }
  try {
    tools_.check(name, arguments);
    const Json& token = member(member(params, "_meta"), "progressToken");
    calls_.push_back({.id = id,
                      .progress_token = is_identifier(token) ? token : Json(),
                      .job = job_for(name, arguments),
                      .started_job = !arguments.contains("job"),
                      .patience = seconds_to_wait(arguments)});
  } catch (const Error& problem) {
    send_tool_result(id, {{"error", problem.what()}, {"next_step", problem.next_step()}}, true);
  }
}

long Conversation::job_for(const std::string& tool, const Json& arguments) {
  if (tool != "wait" && tool != "cancel") {
    jobs_.try_emplace(last_job_ + 1, tools_.command_for(tool, arguments));
    return ++last_job_;
  }
  const long number = arguments["job"];
  if (!jobs_.contains(number)) {
    throw Error(fmt::format("there is no job {}", number),
                "A job is forgotten once its result has been given. The `status` tool shows the latest run.");
  }
  if (tool == "cancel") {
    jobs_.at(number).interrupt();
  }
  return number;
}

void Conversation::cancel_call(const Json& id) {
  const auto call = std::ranges::find(calls_, id, &Call::id);
  if (call == calls_.end()) {
    return;
  }
  // Giving up on a `wait` must not cost the hours that its build has had.
  if (call->started_job) {
    jobs_.at(call->job).interrupt();
  }
  calls_.erase(call);
}

void Conversation::advance() {
  std::map<long, Strings> progress;
  for (auto& [number, job] : jobs_) {
    progress[number] = job.advance();
  }
  std::vector<long> delivered;
  for (auto call = calls_.begin(); call != calls_.end();) {
    for (const std::string& line : call->progress_token.is_null() ? Strings() : progress[call->job]) {
      send_message(
          {{"method", "notifications/progress"},
           {"params", {{"progressToken", call->progress_token}, {"progress", ++call->progress}, {"message", line}}}});
    }
    const Job& job = jobs_.at(call->job);
    if (!job.has_ended() && call->clock.seconds() < call->patience) {
      ++call;
      continue;
    }
    Json result = job.report();
    if (job.has_ended()) {
      delivered.push_back(call->job);
    } else {
      result.update({{"job", call->job}, {"next_step", "Call `wait` with this job, or `cancel` to stop it."}});
    }
    send_tool_result(call->id, result, job.has_failed());
    call = calls_.erase(call);
  }
  for (const long number : delivered) {
    jobs_.erase(number);
  }
}

void Conversation::interrupt_jobs() {
  for (auto& [number, job] : jobs_) {
    job.interrupt();
  }
}

std::vector<pollfd> Conversation::descriptors() const {
  std::vector<pollfd> all;
  for (const auto& [number, job] : jobs_) {
    if (!job.has_ended()) {
      std::ranges::copy(job.descriptors(), std::back_inserter(all));
    }
  }
  return all;
}

}  // namespace nightfix
