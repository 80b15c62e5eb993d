// Regressions that someone has accepted, each with its reason.
#pragma once

#include <vector>

#include "storage/database.h"

namespace framescope::storage {

struct AcceptanceRow {
  std::int64_t id = 0;
  std::string app;
  std::string build;
  /// Each is null for all.
  std::optional<std::string> pass;
  std::optional<std::string> scenario;
  std::optional<std::string> device;
  std::string reason;
  std::string author;
  std::int64_t unix_ns = 0;
};

struct AcceptanceFilter {
  std::optional<std::int64_t> id = {};
  std::optional<std::string> app = {};
  std::optional<std::string> build = {};
  /// The apps that the caller may see; empty for all.
  std::vector<std::string> apps = {};
  /// Negative is no limit.
  std::int64_t limit = -1;
  std::int64_t offset = 0;
};

/// These two write to the audit log. The first gives the new row's id.
std::int64_t add_acceptance(Database& database, const AcceptanceRow& acceptance);
void withdraw_acceptance(Database& database, const AcceptanceRow& acceptance, std::string_view who);
/// Newest first.
std::vector<AcceptanceRow> list_acceptances(Database& database, const AcceptanceFilter& filter);

}  // namespace framescope::storage
