// The commands and what each is told. Each returns its exit status, or throws for status 2.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/connection.h"

namespace framescope::cli {

/// Wrong usage or bad input, with the cause on stderr.
inline constexpr int kBadInput = 2;

using Seconds = std::chrono::duration<double>;

/// What every command takes.
struct Shared {
  Location location;
  bool json = false;
};

struct Labels {
  std::optional<std::string> app;
  std::optional<std::string> build;
};

struct RunOptions {
  std::vector<std::string> command;
  /// FRAMESCOPE_* variables for the agent.
  std::map<std::string, std::string> environment;
  std::optional<std::int64_t> frames;
  std::optional<Seconds> duration;
  /// How long the server may make no progress once the program has gone.
  Seconds wait{10};
  std::optional<std::string> id_file;
  std::set<std::int64_t> capture_frames;
};

/// What is not given is left to the server and the agent.
struct CaptureOptions {
  std::string when = "next";
  std::optional<double> over_ms;
  std::optional<Seconds> within;
  std::optional<std::uint64_t> budget_bytes;
  std::optional<Seconds> time;
  std::optional<std::uint32_t> stream;
};

int serve(const Shared& shared, const std::optional<Address>& listen, bool background);
int demo(const Shared& shared, const std::optional<Address>& listen,
         const std::vector<std::string>& arguments);
int run(const Shared& shared, const RunOptions& options);
int list(const Shared& shared, const Labels& filter);
int show(const Shared& shared, const std::string& recording);
int import(const Shared& shared, const std::vector<std::string>& files, const Labels& labels);
int capture_frame(const Shared& shared, const std::string& recording, const CaptureOptions& options,
                  const std::optional<std::string>& output);
/// `subject` is an id, "latest" or a file.
int inspect(const Shared& shared, const std::string& subject);
int export_capture(const Shared& shared, const std::string& id, const std::string& output);

}  // namespace framescope::cli
