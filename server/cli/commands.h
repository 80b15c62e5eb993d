// The commands and what each is told. Each returns its exit status, or throws for status 2.
#pragma once

#include <map>
#include <set>

#include "cli/connection.h"
#include "cli/flags.h"

namespace framescope::cli {

/// Wrong usage or bad input, with the cause on stderr.
inline constexpr int kBadInput = 2;

/// What every command takes.
struct Shared {
  Location location;
  bool json = false;
};

/// For a command that has no reason to make an archive: throws if there is none.
Connection connect_to_existing(const Location& location);

struct Labels {
  Text app;
  Text build;
};

struct RunOptions {
  Words command;
  /// FRAMESCOPE_* variables for the agent.
  std::map<std::string, std::string> environment;
  std::optional<std::int64_t> frames;
  std::optional<Seconds> duration;
  std::optional<std::int64_t> repeat;
  /// How long the server may make no progress once the program has gone.
  Seconds wait{10};
  Text id_file;
  std::set<std::int64_t> capture_frames;
  /// False if the token may record but not read, so that the server cannot be asked of captures.
  bool may_read = true;
};

/// What is not given is left to the server and the agent.
struct CaptureOptions {
  std::string when = "next";
  std::optional<double> over_ms;
  std::optional<Seconds> within;
  std::optional<std::uint64_t> budget_bytes;
  std::optional<Seconds> time;
  std::optional<std::int64_t> stream;
};

int demo(const Shared& shared, const std::optional<Address>& listen, const Words& arguments);
int import(const Shared& shared, const Words& files, const Labels& labels);
int serve_mcp(const Location& location);

// Each of these is declared, with its flags, in the file that carries it out.
Command run_command();
Command list_command();
Command show_command();
Command capture_command();
Command inspect_command();
Command export_command();
Command compare_command();
/// `accept`, `rename-pass` and `trend`.
std::vector<Command> history_commands();
/// `rename`, `tag`, `pin`, `baseline`, `note`, `delete` and `undelete`.
std::vector<Command> curation_commands();
/// `token`, `audit` and `storage`.
std::vector<Command> administration_commands();

/// Reads the size of a capture's budget.
Flag::Take capture_budget(std::function<void(std::uint64_t)> take);
/// An hour, for the waits and budgets of a capture.
inline constexpr double kMaxCaptureSeconds = 3600;

}  // namespace framescope::cli
