#include "mcp/tools.hpp"

#include <fmt/format.h>

#include "util/error.hpp"

namespace nightfix {
namespace {

/// Most clients give up on a call after a minute.
constexpr double kUsualWaitSeconds = 45;

/// These choose the checks and whose code may run, so they belong to the person who starts the server.
bool is_for_the_user(const Option& option) {
  return option.name == "config" || option.name == "trust-commit" || option.name == "json";
}

bool takes_reports(const Option& option) {
  return option.kind == OptionKind::operands && option.value_name == "REPORT";
}

std::string property_name(const Option& option) {
  return option.kind == OptionKind::operands ? lower(option.value_name) + "s" : replace_all(option.name, "-", "_");
}

Json property(const char* type, const std::string& description) {
  return {{"type", type}, {"description", description}};
}

Json option_schema(const Option& option) {
  const std::array types{"boolean", "string", "integer", "array"};
  Json schema = property(types.at(static_cast<std::size_t>(option.kind)), option.help);
  if (option.kind == OptionKind::operands) {
    schema["items"] = {{"type", "string"}};
  }
  return schema;
}

Json tool(const std::string& name, const std::string& description, Json properties, const Strings& required,
          bool read_only) {
  properties["wait_seconds"] = property(
      "number",
      fmt::format("How long to wait before answering with a job for the `wait` tool (default {})", kUsualWaitSeconds));
  return {{"name", name},
          {"description", description},
          {"inputSchema",
           {{"type", "object"}, {"properties", properties}, {"required", required}, {"additionalProperties", false}}},
          {"annotations", {{"readOnlyHint", read_only}}}};
}

Json command_tool(const CommandSpec& command) {
  Json properties;
  Strings required;
  for (const Option& option : options_of(command)) {
    if (!is_for_the_user(option)) {
      properties[property_name(option)] = option_schema(option);
    }
    if (takes_reports(option)) {
      properties["report_text"] = property("string", "A report's own text, in place of a path or beside them");
    } else if (option.required) {
      required.push_back(property_name(option));
    }
  }
  return tool(command.name, command.summary, properties, required, command.read_only);
}

bool is_word(const Json& value) { return value.is_string() && !has(value.get_ref<const std::string&>(), '\0'); }

bool has_type(const Json& value, const std::string& type) {
  return (type == "boolean" && value.is_boolean()) || (type == "string" && is_word(value)) ||
         (type == "integer" && value.is_number_integer()) || (type == "number" && value.is_number()) ||
         (type == "array" && value.is_array() && std::all_of(value.begin(), value.end(), is_word));
}

void require_property(const std::string& tool_name, const Json& properties, const std::string& key, const Json& value) {
  if (!properties.contains(key)) {
    Strings keys;
    for (const auto& entry : properties.items()) {
      keys.push_back(entry.key());
    }
    throw Error(fmt::format("`{}` has no argument `{}`", tool_name, key), "It takes " + join(keys, ", ") + ".");
  }
  const std::string type = properties[key]["type"];
  if (!value.is_null() && !has_type(value, type)) {
    throw Error(fmt::format("`{}` must be of type {}", key, type == "array" ? "array of strings" : type),
                "Call the tool again as its schema says. No string may hold a NUL.");
  }
}

Json given(const Json& arguments, const std::string& key) { return arguments.value(key, Json()); }

}  // namespace

Tools::Tools(std::vector<CommandSpec> commands, Arguments granted)
    : commands_(std::move(commands)), granted_(std::move(granted)) {
  std::ranges::transform(commands_, std::back_inserter(list_), command_tool);
  const Json job{{"job", property("integer", "The job that an earlier call answered with")}};
  list_.push_back(tool("wait", "Wait for a job that is still running, and give its result", job, {"job"}, true));
  list_.push_back(tool("cancel", "Stop a job as Ctrl-C would, and wait until it has stopped", job, {"job"}, false));
}

Strings Tools::names() const {
  Strings names;
  for (const Json& entry : list_) {
    names.push_back(entry["name"]);
  }
  return names;
}

void Tools::check(const std::string& name, const Json& arguments) const {
  const Json& schema = std::find_if(list_.begin(), list_.end(), [&](const Json& entry) {
                         return entry["name"] == name;
                       })->at("inputSchema");
  for (const auto& entry : arguments.items()) {
    require_property(name, schema["properties"], entry.key(), entry.value());
  }
  for (const std::string& key : schema["required"].get<Strings>()) {
    if (given(arguments, key).is_null()) {
      throw Error(fmt::format("`{}` needs the argument `{}`", name, key), "Call the tool again with it.");
    }
  }
}

Command Tools::command_for(const std::string& name, const Json& arguments) const {
  Command call{.argv = {"/proc/self/exe", name, "--json"}};
  Strings operands;
  // A value is joined to its option and operands follow "--", so no argument can be read as an option.
  for (const Option& option : options_of(*std::ranges::find(commands_, name, &CommandSpec::name))) {
    const Json value = given(arguments, property_name(option));
    if (option.kind == OptionKind::operands) {
      operands = value.is_null() ? Strings() : value.get<Strings>();
    } else if (option.kind == OptionKind::flag) {
      if (value == true || granted_.flag(option.name)) {
        call.argv.push_back("--" + option.name);
      }
    } else if (!value.is_null()) {
      call.argv.push_back("--" + option.name + "=" + (value.is_string() ? value.get<std::string>() : json_text(value)));
    } else if (granted_.flag(option.name)) {
      call.argv.push_back("--" + option.name + "=" + granted_.text(option.name));
    }
  }
  if (const Json text = given(arguments, "report_text"); !text.is_null()) {
    call.input = text;
    add_once<std::string>(operands, "-");
  }
  call.argv.emplace_back("--");
  call.argv.insert(call.argv.end(), operands.begin(), operands.end());
  return call;
}

double seconds_to_wait(const Json& arguments) {
  const Json seconds = given(arguments, "wait_seconds");
  return seconds.is_null() ? kUsualWaitSeconds : seconds.get<double>();
}

}  // namespace nightfix
