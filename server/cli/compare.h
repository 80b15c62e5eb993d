// Asks the server to compare two sides, for `compare` and for `mcp`.
#pragma once

#include "cli/json_fields.h"
#include "cli/query.h"
#include "cli/report.h"

namespace framescope::cli {

/// What is not given is left to the server.
struct CompareOptions {
  /// Any of app, scenario, device and region.
  Query labels;
  std::optional<std::int64_t> from_frame;
  std::optional<std::int64_t> to_frame;
  std::optional<std::int64_t> warmup;
  std::optional<double> threshold;
  std::optional<double> floor_ms;
  Text rules_file;
  std::vector<std::pair<std::string, std::string>> renames;
};

struct Compared {
  Report report;
  /// What --json prints.
  std::string json;
};

Compared compare(Connection& connection, const std::string& base, const std::string& head,
                 const CompareOptions& options);
Compared compare_captures(Connection& connection, const std::string& base, const std::string& head);

/// Of a DiffEntrySide of dashboard/client/diff-types.ts: its first element's numbers, or its text.
std::string entry_value(const json::value& side);

}  // namespace framescope::cli
