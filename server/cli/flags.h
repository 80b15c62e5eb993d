// Commands and their flags as plain values, so that only one file has to compile CLI11.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace framescope::cli {

struct Shared;

using Seconds = std::chrono::duration<double>;
using Text = std::optional<std::string>;
using Words = std::vector<std::string>;

struct Flag {
  /// A list is split at commas, and takes every word up to the next flag.
  enum Count { kOnce, kRepeated, kList };
  /// Throws std::invalid_argument with what was expected.
  using Take = std::function<void(const std::string&)>;

  const char* name;
  /// What stands for the value in the help. Null if it takes none.
  const char* type;
  /// Null hides the flag.
  const char* help;
  Take take;
  Count count = kOnce;
};

Flag::Take keep(Text& text);
Flag::Take keep(Words& words);
Flag::Take keep(bool& given);
Flag::Take label(Flag::Take take);
Flag::Take one_of(Words choices, Flag::Take take);
/// What `one_of` was given, if it made the flag's `take`.
Words choices_of(const Flag& flag);
Flag::Take whole(std::int64_t least, std::int64_t most, std::optional<std::int64_t>& number);
Flag::Take seconds(double least, double most, std::function<void(Seconds)> take);
/// These two throw as a Flag::Take does.
std::int64_t read_whole(const std::string& text, std::int64_t least, std::int64_t most);
double read_real(const std::string& text, const char* unit, double least, double most);

inline constexpr std::int64_t kLastFrame = 1'000'000'000'000;
inline constexpr std::size_t kAnyNumber = SIZE_MAX;

struct Command {
  std::string name;
  const char* help;
  /// What follows the name in the usage line, and how many operands that allows.
  const char* usage = "";
  std::size_t least = 0;
  std::size_t most = 0;
  std::vector<Flag> flags = {};
  /// Owns what the flags write to. Returns the exit status, or throws for status 2.
  std::function<int(const Shared&, const Words& operands)> run = {};
  const char* footer = "";
  /// In place of `run`, as `create` is one of `token`'s.
  std::vector<Command> actions = {};
  /// False if it uses no archive or server, and so runs whatever the environment says of them.
  bool needs_location = true;
};

struct Group {
  const char* heading;
  std::vector<Command> commands;
};

struct Invocation {
  /// Null if there is nothing to run, once help or an error has been printed.
  const Command* command = nullptr;
  Words operands = {};
  int status = 0;
};

/// Gives each flag that was typed to its `take`. `shared` are the flags of every command.
Invocation read_command_line(const Words& words, const std::vector<Group>& groups,
                             const std::vector<Flag>& shared);

}  // namespace framescope::cli
