// What makes searching the catalog quick: each recording's words, and a count for each label.
#pragma once

#include "storage/catalog.h"

namespace framescope::storage {

/// A change to a recording's name, tags or place in the trash goes between these two.
void remove_from_search(Database& database, RecordingKey recording);
void add_to_search(Database& database, RecordingKey recording);

struct LabelCount {
  std::string value;
  std::int64_t recordings = 0;
};

/// The values outside the trash, the most recently used first. `kind` is "app", "build", "branch",
/// "scenario", "device" or "tag". With no `apps`, they are of all.
std::vector<LabelCount> label_values(Database& database, std::string_view kind,
                                     const std::vector<std::string>& apps, std::size_t limit);

}  // namespace framescope::storage
