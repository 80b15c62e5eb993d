// Recognises passes from one build to another.
#pragma once

#include "analysis/digest.h"

namespace framescope::analysis {

/// Each is a pass's name, label path or key.
struct Rename {
  std::string from;
  std::string to;
};

/// These names, and then all that renames lead to from them in either direction, nearest first.
std::vector<std::string> aliases_of(std::vector<std::string> names,
                                    std::span<const Rename> renames);

/// Every pass that an app's scenario has had, in the order of its frame, each as last seen.
struct ReferenceFrame {
  struct Entry {
    std::string key;
    std::string name;
    PassTraits traits;
    /// The value of `runs` when a run last had it.
    std::int64_t seen = 0;

    static void fields(auto& self, auto& io) { io(self.key, self.name, self.traits, self.seen); }
  };

  std::vector<Entry> entries;
  std::int64_t runs = 0;
  /// The number in the last key made for a pass with no label.
  std::int64_t last_number = 0;
  /// By key, a few other ways that a pass has looked, latest last. Branches take turns to record,
  /// and what one of them changes must not lose the pass to the others.
  std::map<std::string, std::vector<PassTraits>> earlier;

  static void fields(auto& self, auto& io) {
    io(self.entries, self.runs, self.last_number);
    io.added(self.earlier);
  }
};

/// Sets the key of each of the run's passes, and adds to the reference those that are new.
void identify(RunDigest& run, ReferenceFrame& reference);

struct ProgramChange {
  enum class Status { kEdited, kAdded, kRemoved };
  std::string name;
  Status status{};
};

struct MatchedPass {
  enum class Status { kMatched, kAdded, kRemoved };

  /// The head's, unless it was removed. Keys are unique in one result.
  std::string key;
  std::string name;
  /// The base's name for it, if that is another.
  std::optional<std::string> base_name;
  Status status{};
  /// One for each run given, pointing into it. Null where that run lacks the pass.
  std::vector<const PassDigest*> base;
  std::vector<const PassDigest*> head;
  std::vector<const PassDigest*> history;
  /// Empty unless it is matched and both sides kept their draws.
  std::vector<ProgramChange> programs;
};

/// In the head's order, with removed passes where they were. `history` is earlier runs, whose own
/// passes make no rows. The runs need not have keys.
std::vector<MatchedPass> match_runs(std::span<const DigestRef> base,
                                    std::span<const DigestRef> head,
                                    std::span<const Rename> renames = {},
                                    std::span<const DigestRef> history = {});

}  // namespace framescope::analysis
