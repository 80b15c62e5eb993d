// Turns the table of commands into an outline, and offers the commands that print from it.
#include "cli/manual/manual.h"

#include <sstream>

#include "cli/terminal.h"

namespace framescope::cli {
namespace manual {
namespace {

std::vector<Option> options_of(const std::vector<Flag>& flags) {
  std::vector<Option> options;
  for (const Flag& flag : flags) {
    if (flag.help == nullptr) continue;
    Words names;
    std::istringstream list(flag.name);
    for (std::string name; std::getline(list, name, ',');) names.push_back(name);
    options.push_back({names, flag.type != nullptr ? flag.type : "", flag.help, choices_of(flag),
                       flag.count != Flag::kOnce});
  }
  return options;
}

Topic topic_of(const Command& command, const std::string& parent) {
  const std::string usage = *command.usage != 0 ? command.usage : "[OPTIONS]";
  const auto mentions = [&](const char* word) { return usage.find(word) != std::string::npos; };
  Topic topic{
      listed({parent, command.name}, " "), command.name, "", command.help, usage, command.footer};
  if (mentions("-- PROGRAM")) {
    topic.operands = Topic::kProgram;
  } else if (usage.starts_with("FILE") || usage.starts_with("CAPTURE")) {
    topic.operands = Topic::kFiles;
  }
  topic.options = options_of(command.flags);
  for (const Command& action : command.actions) {
    topic.children.push_back(topic_of(action, topic.path));
  }
  return topic;
}

}  // namespace

Topic outline(const std::vector<Group>& groups, const std::vector<Flag>& shared) {
  Topic program{};
  program.options = options_of(shared);
  program.options.push_back({{"-h", "--help"}, "", "Print the command's flags", {}});
  for (const Group& group : groups) {
    for (const Command& command : group.commands) {
      program.children.push_back(topic_of(command, ""));
      if (&command == &group.commands.front()) program.children.back().heading = group.heading;
    }
  }
  return program;
}

std::vector<const Topic*> all_topics(const Topic& top) {
  std::vector<const Topic*> topics = {&top};
  for (const Topic& child : top.children) {
    for (const Topic* topic : all_topics(child)) topics.push_back(topic);
  }
  return topics;
}

}  // namespace manual

std::vector<Command> manual_commands(const std::vector<Group>& groups,
                                     const std::vector<Flag>& shared) {
  const auto printing = [&](const char* name, const char* help, auto write) {
    return Command{.name = name,
                   .help = help,
                   .run =
                       [&groups, &shared, write](const Shared&, const Words&) {
                         print(write(manual::outline(groups, shared)));
                         return 0;
                       },
                   .needs_location = false};
  };
  return {printing("manual", "Print the man page, in roff", manual::man_page),
          {.name = "completion",
           .help = "Print a shell's completion script",
           .usage = "SHELL",
           .actions = {printing("bash", "The script for bash", manual::bash_completion),
                       printing("zsh", "The script for zsh", manual::zsh_completion),
                       printing("fish", "The script for fish", manual::fish_completion)}}};
}

}  // namespace framescope::cli
