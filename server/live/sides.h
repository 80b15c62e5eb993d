// Finds the recordings that the two sides of a comparison name, and pairs their runs into cases.
#pragma once

#include "live/history.h"

namespace framescope::live {

/// What was asked cannot be done as it stands. The message says why, and what to do.
class Unanswerable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Of each case, a side takes its newest runs.
inline constexpr std::size_t kMaxRunsPerCase = 50;
/// Past these, `resolve_sides` throws Unanswerable.
inline constexpr std::size_t kMaxSideRecordings = 5000;
inline constexpr std::size_t kMaxCases = 500;
inline constexpr std::size_t kMaxCommits = 1000;

struct SidesQuery {
  /// An id, "latest", "baseline", "build:NAME", "branch:NAME" or "commit:ID[,ID…]".
  std::string base;
  std::string head;
  std::optional<std::string> app;
  std::optional<std::string> scenario;
  std::optional<std::string> device;
  /// The apps that the caller may see; empty for all.
  std::vector<std::string> apps;
};

struct Side {
  std::string asked;
  /// Each is set if all its recordings agree on it.
  std::optional<std::string> build;
  std::optional<std::string> branch;
  std::optional<std::string> commit;
  /// Oldest first. Empty if it names nothing.
  std::vector<storage::RecordingRow> recordings;
  /// Names the same recordings later on, as far as one can: "build:NAME", an id, or `asked`.
  std::string resolved;
};

/// One of the sides may have no runs. Two single recordings are paired whatever their labels, and
/// the case then has the head's.
struct CaseRuns {
  std::string app;
  std::optional<std::string> scenario;
  std::optional<std::string> device;
  std::string stream;
  /// Oldest first.
  std::vector<StreamRef> base;
  std::vector<StreamRef> head;
};

struct Sides {
  Side base;
  Side head;
  std::vector<CaseRuns> cases;
  /// Sentences on what was left out, or paired in spite of its labels.
  std::vector<std::string> warnings;
};

/// A recording's streams that presented anything. Names that repeat are numbered.
std::vector<StreamRef> runs_of(storage::Database& database, const storage::RecordingRow& recording);

/// Throws NotFound for an id that is unknown or not the caller's to see, and Unanswerable for a
/// side that is malformed, too large or in the trash.
Sides resolve_sides(storage::Database& database, const SidesQuery& query);

}  // namespace framescope::live
