#include "cli/completions.hpp"

#include <fmt/format.h>

#include "cli/help.hpp"
#include "util/error.hpp"

namespace nightfix {
namespace {

/// A shell command that lists an option's possible values. Empty where files are the best guess.
std::string value_lister(const Option& option) {
  if (option.value_name == "REV") {
    return "git for-each-ref --format=\"%(refname:short)\" 2>/dev/null";
  }
  return option.value_name == "SHELL" ? "printf \"%s\\n\" bash zsh fish" : "";
}

std::string bash_case(const std::string& pattern, const std::vector<Option>& options, const std::string& operands) {
  std::string values;
  std::string flags = "--help";
  std::string otherwise = operands;
  for (const Option& option : options) {
    const std::string lister = value_lister(option);
    const std::string listed = lister.empty() ? "" : "$(" + lister + ")";
    if (option.kind == OptionKind::operands) {
      otherwise += listed;
      continue;
    }
    flags += " --" + option.name;
    if (option.kind != OptionKind::flag) {
      values += fmt::format("        --{}:*) words=\"{}\" ;;\n", option.name, listed);
    }
  }
  return fmt::format(
      "    {})\n      case $previous:$current in\n{}        *:-*) words=\"{}\" ;;\n        *) words=\"{}\" ;;\n"
      "      esac ;;\n",
      pattern, values, flags, otherwise);
}

std::string bash_script(const std::vector<CommandSpec>& commands) {
  Strings names;
  std::string cases;
  for (const CommandSpec& command : commands) {
    names.push_back(command.name);
    cases += bash_case(command.name, options_of(command), "");
  }
  return fmt::format(R"sh(_nightfix() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command="" word words
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case $word in {}) command=${{command:-$word}} ;; esac
  done
  case $command in
{}{}  esac
  # Not compgen -W, which would expand a branch's name as code.
  COMPREPLY=()
  for word in $words; do
    [[ $word != "$current"* ]] || COMPREPLY+=("$(printf %q "$word")")
  done
}}
complete -o default -F _nightfix nightfix
)sh",
                     join(names, "|"), cases, bash_case("*", common_options(), join(names, " ")));
}

std::string zsh_specs(const std::vector<Option>& options) {
  Strings specs{"--help[Explain the command]"};
  for (const Option& option : options) {
    const std::string lister = value_lister(option);
    const std::string files = option.value_name == "DIR" ? "_files -/" : "_files";
    const std::string value =
        fmt::format(":{}:{}", option.value_name, lister.empty() ? files : "{compadd -- $(" + lister + ")}");
    const std::string help = replace_all(replace_all(option.help, "[", "\\["), "]", "\\]");
    if (option.kind == OptionKind::operands) {
      specs.push_back("*" + value);
    } else {
      specs.push_back(option.kind == OptionKind::flag ? fmt::format("--{}[{}]", option.name, help)
                                                      : fmt::format("--{}=[{}]{}", option.name, help, value));
    }
  }
  return shell_words(specs);
}

std::string zsh_script(const std::vector<CommandSpec>& commands) {
  Strings described;
  std::string cases;
  for (const CommandSpec& command : commands) {
    described.push_back(command.name + ":" + command.summary);
    cases += fmt::format("  {}) _arguments {} ;;\n", command.name, zsh_specs(options_of(command)));
  }
  return fmt::format(R"sh(#compdef nightfix
local curcontext=$curcontext state state_descr line
local -A opt_args
local -a known=({})
_arguments -C {} '1:command:{{_describe command known}}' '*:: :->rest' && return
[[ $state == rest ]] && case $words[1] in
{}esac
)sh",
                     shell_words(described), zsh_specs(common_options()), cases);
}

std::string fish_word(std::string_view text) {
  return "'" + replace_all(replace_all(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string fish_lines(const std::string& condition, const std::vector<Option>& options) {
  std::string lines;
  for (const Option& option : options) {
    const std::string lister = value_lister(option);
    lines += "complete -c nightfix" + condition;
    lines += option.kind == OptionKind::operands ? "" : " -l " + option.name;
    lines += option.kind == OptionKind::text || option.kind == OptionKind::number ? " -r" : "";
    lines += lister.empty() ? "" : " -f -a " + fish_word("(" + lister + ")");
    lines += " -d " + fish_word(option.help) + "\n";
  }
  return lines;
}

std::string fish_script(const std::vector<CommandSpec>& commands) {
  Strings names;
  std::string lines = fish_lines("", common_options());
  for (const CommandSpec& command : commands) {
    names.push_back(command.name);
    lines += fmt::format("complete -c nightfix -n __nightfix_needs_command -f -a {} -d {}\n", command.name,
                         fish_word(command.summary));
    lines += fish_lines(" -n '__fish_seen_subcommand_from " + command.name + "'", command.options);
  }
  return fmt::format("function __nightfix_needs_command\n    not __fish_seen_subcommand_from {}\nend\n{}",
                     join(names, " "), lines);
}

}  // namespace

std::string completion_script(const std::string& shell, const std::vector<CommandSpec>& commands) {
  if (shell == "bash") {
    return bash_script(commands);
  }
  if (shell == "zsh") {
    return zsh_script(commands);
  }
  if (shell == "fish") {
    return fish_script(commands);
  }
  throw Error(fmt::format("there are no completions for `{}`", shell), "Name one of bash, zsh and fish.");
}

}  // namespace nightfix
