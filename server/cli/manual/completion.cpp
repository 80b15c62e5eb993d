// Writes the completion scripts of bash, zsh and fish.
#include <algorithm>

#include "cli/manual/manual.h"
#include "cli/terminal.h"

namespace framescope::cli::manual {
namespace {

std::string backslashed(const std::string& text, std::string_view special) {
  std::string escaped;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

/// All three shells read double quotes alike, but for the backquote, which fish has no use for.
std::string in_quotes(const std::string& text, std::string_view special = "\\\"$`") {
  return '"' + backslashed(text, special) + '"';
}

std::string child_names(const Topic& topic) {
  Words names;
  for (const Topic& child : topic.children) names.push_back(child.name);
  return listed(names, " ");
}

std::string option_names(const Topic& topic) {
  Words names;
  for (const Option& option : topic.options) names.push_back(listed(option.names, " "));
  return listed(names, " ");
}

/// Every command and action, as a parent's path and a word make it: " token", " token create".
std::string quoted_paths(const Topic& program, std::string_view separator) {
  Words paths;
  for (const Topic* topic : all_topics(program)) {
    if (topic != &program) paths.push_back(in_quotes(" " + topic->path));
  }
  return listed(paths, separator);
}

std::string bash_value_cases(const Topic& topic) {
  std::string cases;
  for (const Option& option : topic.options) {
    if (option.value.empty()) continue;
    const std::string answer = option.value == "FILE" ? "compopt -o default"
                               : option.value == "DIR"
                                   ? "compopt -o dirnames"
                                   : "words=" + in_quotes(listed(option.choices, " "));
    for (const std::string& name : option.names) {
      cases += "    " + (topic.path.empty() ? "*" : in_quotes(" " + topic.path));
      cases.append(":").append(name).append(") ").append(answer).append(" ;;\n");
    }
  }
  return cases;
}

std::string zsh_function(const Topic& topic) {
  std::string name = "_framescope" + (topic.path.empty() ? "" : " " + topic.path);
  std::replace(name.begin(), name.end(), ' ', '_');
  return name;
}

std::string zsh_options(const Topic& topic) {
  std::string specs;
  for (const Option& option : topic.options) {
    const std::string action = option.value == "FILE"   ? "_files"
                               : option.value == "DIR"  ? "_files -/"
                               : option.choices.empty() ? " "
                                                        : "(" + listed(option.choices, " ") + ")";
    for (const std::string& name : option.names) {
      std::string spec = (option.repeats ? "*" : "") + name;
      spec += "[" + backslashed(option.help, "\\[]:") + "]";
      if (!option.value.empty()) spec += ":" + backslashed(option.value, ":") + ":" + action;
      specs += " \\\n    " + in_quotes(spec);
    }
  }
  return specs;
}

std::string zsh_body(const Topic& topic) {
  const std::string options =
      " \"${_framescope_shared[@]}\"" + (topic.path.empty() ? "" : zsh_options(topic));
  if (topic.children.empty()) {
    return "  _arguments -S" + options +
           (topic.operands == Topic::kProgram ? " '*:::program:_normal'"
            : topic.operands == Topic::kFiles ? " '*:file:_files'"
                                              : " '*: :_guard \"^-*\" operand'") +
           "\n";
  }
  std::string body = "  local -a names=(\n";
  for (const Topic& child : topic.children) {
    body += "    " + in_quotes(child.name + ":" + child.help) + "\n";
  }
  body += "  )\n  local curcontext=$curcontext state state_descr line\n  local -A opt_args\n";
  // With -A, the flags after a command's name are left to that command.
  body += "  _arguments -C -A '-*'" + options + " '1: :->name' '*:: :->rest' && return\n";
  body += "  case $state:$line[1] in\n    name:*) _describe command names ;;\n";
  for (const Topic& child : topic.children) {
    body += "    rest:" + child.name + ") " + zsh_function(child) + " ;;\n";
  }
  return body + "  esac\n";
}

std::string fish_lines(const Topic& topic) {
  const auto quoted = [](const std::string& text) { return in_quotes(text, "\\\"$"); };
  const std::string here = "complete -c framescope -n '__framescope_at \"" +
                           (topic.path.empty() ? "" : " " + topic.path) + "\"'";
  std::string lines;
  for (const Topic& child : topic.children) {
    lines += here + " -a " + child.name + " -d " + quoted(child.help) + "\n";
  }
  if (topic.operands == Topic::kFiles) lines += here + " -F\n";
  for (const Option& option : topic.options) {
    lines += topic.path.empty() ? "complete -c framescope -n 'not __framescope_past_dashes'" : here;
    for (const std::string& name : option.names) {
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    lines += option.value.empty()     ? ""
             : option.value == "FILE" ? " -rF"
             : option.value == "DIR"  ? " -xa '(__fish_complete_directories)'"
                                      : " -xa " + quoted(listed(option.choices, " "));
    lines += " -d " + quoted(option.help) + "\n";
  }
  return lines;
}

}  // namespace

std::string bash_completion(const Topic& program) {
  std::string values;
  std::string places;
  for (const Topic* topic : all_topics(program)) {
    values += bash_value_cases(*topic);
    const bool top = topic == &program;
    places += "    " + in_quotes(top ? "" : " " + topic->path) +
              ") flags=" + in_quotes(top ? "--version" : option_names(*topic)) +
              " words=" + in_quotes(child_names(*topic)) +
              (topic->operands == Topic::kFiles ? " files=1" : "") + " ;;\n";
  }
  return R"sh(# Written by: framescope completion bash
_framescope() {
  local typed=${COMP_WORDS[COMP_CWORD]} path='' flags='' words='' files='' at
  for ((at = 1; at < COMP_CWORD; at++)); do
    case "$path ${COMP_WORDS[at]}" in
      *" --")
        if ((at + 1 == COMP_CWORD)); then mapfile -t COMPREPLY < <(compgen -c -- "$typed"); fi
        compopt -o default
        return ;;
      )sh" +
         quoted_paths(program, " | ") + R"sh() path+=" ${COMP_WORDS[at]}" ;;
    esac
  done
  case $path in
)sh" + places +
         "  esac\n  case $path:${COMP_WORDS[COMP_CWORD - 1]} in\n" + values +
         "    *:*)\n      if [[ $typed == -* ]]; then words=\"$flags " + option_names(program) +
         R"sh("; fi
      if [[ $files ]]; then compopt -o default; fi ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}
complete -F _framescope framescope
)sh";
}

std::string zsh_completion(const Topic& program) {
  std::string script = "#compdef framescope\n# Written by: framescope completion zsh\n";
  script += "typeset -ga _framescope_shared\n_framescope_shared=(" + zsh_options(program) + ")\n";
  for (const Topic* topic : all_topics(program)) {
    script += zsh_function(*topic) + "() {\n" + zsh_body(*topic) + "}\n";
  }
  return script + R"sh(# From $fpath this file is the function's first call. Sourced, it is not.
if [[ $funcstack[1] == _framescope ]]; then _framescope "$@"; else compdef _framescope framescope; fi
)sh";
}

std::string fish_completion(const Topic& program) {
  std::string script = R"sh(# Written by: framescope completion fish
function __framescope_past_dashes
    contains -- -- (commandline -opc)
end
function __framescope_at
    set -l path ''
    for word in (commandline -opc)[2..]
        contains -- "$path $word" )sh" +
                       quoted_paths(program, " ") + R"sh(; and set path "$path $word"
    end
    test "$path" = $argv[1]; and not __framescope_past_dashes
end
function __framescope_program
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    complete -C (string join ' ' -- (string escape -- $words) (commandline -ct))
end
complete -c framescope -f
complete -c framescope -n __framescope_past_dashes -a '(__framescope_program)'
)sh";
  for (const Topic* topic : all_topics(program)) script += fish_lines(*topic);
  return script;
}

}  // namespace framescope::cli::manual
