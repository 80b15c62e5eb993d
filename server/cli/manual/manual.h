// The man page and the shells' completions, all written from the table of commands.
#pragma once

#include <string>
#include <vector>

#include "cli/flags.h"

namespace framescope::cli {

/// `manual` and `completion`. They read `groups`, which they will be part of, only when run.
std::vector<Command> manual_commands(const std::vector<Group>& groups,
                                     const std::vector<Flag>& shared);

namespace manual {

/// A flag that is not hidden.
struct Option {
  /// Such as "-o" and "--output".
  Words names;
  /// What stands for its value. Empty if it takes none.
  std::string value;
  std::string help;
  Words choices;
  bool repeats = false;
};

/// The program, a command or an action.
struct Topic {
  enum Operands { kOther, kFiles, kProgram };

  /// Such as "token create". Empty for the program.
  std::string path;
  std::string name;
  /// Set for the first of each group.
  std::string heading;
  std::string help;
  std::string usage;
  std::string footer;
  Operands operands = kOther;
  std::vector<Option> options = {};
  std::vector<Topic> children = {};
};

/// The program, whose options are those of every command.
Topic outline(const std::vector<Group>& groups, const std::vector<Flag>& shared);
/// A topic and all that are under it, parents first.
std::vector<const Topic*> all_topics(const Topic& top);

std::string man_page(const Topic& program);
std::string bash_completion(const Topic& program);
std::string zsh_completion(const Topic& program);
std::string fish_completion(const Topic& program);

}  // namespace manual
}  // namespace framescope::cli
