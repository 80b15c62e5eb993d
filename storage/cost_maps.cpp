// The table of cost maps.
#include "storage/cost_maps.h"

namespace framescope::storage {
namespace {

std::vector<CostMapRow> select_cost_maps(Database& database, std::int64_t capture,
                                         std::optional<std::int64_t> step,
                                         std::optional<std::int64_t> key) {
  std::vector<CostMapRow> rows;
  database.run(
      "SELECT key, step, author, author_name, unix_ns, map FROM cost_maps"
      " WHERE capture = ? AND step = coalesce(?, step) AND key = coalesce(?, key) ORDER BY key",
      {capture, step, key}, [&](Row& row) {
        rows.push_back({row.integer(), capture, row.integer(), row.text(), row.text(),
                        row.integer(), row.text()});
      });
  return rows;
}

}  // namespace

CostMapAdded add_cost_map(Database& database, CostMapRow& row) {
  if (database.integer("SELECT count(*) FROM captures WHERE key = ?", {row.capture}) == 0) {
    return CostMapAdded::kCaptureGone;
  }
  if (database.integer("SELECT count(*) FROM cost_maps WHERE capture = ? AND step = ?",
                       {row.capture, row.step}) >= kMaxCostMapsOfStep) {
    return CostMapAdded::kStepFull;
  }
  if (database.integer("SELECT count(*) FROM cost_maps WHERE capture = ?", {row.capture}) >=
      kMaxCostMapsOfCapture) {
    return CostMapAdded::kCaptureFull;
  }
  row.key = database.integer(
      "INSERT INTO cost_maps (capture, step, author, author_name, unix_ns, map)"
      " VALUES (?, ?, ?, ?, ?, ?) RETURNING key",
      {row.capture, row.step, row.author, row.author_name, row.unix_ns, Blob{row.map}});
  return CostMapAdded::kYes;
}

std::vector<CostMapRow> cost_maps_of(Database& database, std::int64_t capture,
                                     std::optional<std::int64_t> step) {
  return select_cost_maps(database, capture, step, std::nullopt);
}

std::optional<CostMapRow> find_cost_map(Database& database, std::int64_t capture,
                                        std::int64_t key) {
  std::vector<CostMapRow> rows = select_cost_maps(database, capture, std::nullopt, key);
  if (rows.empty()) return std::nullopt;
  return std::move(rows[0]);
}

bool remove_cost_map(Database& database, std::int64_t key) {
  return database.integer("DELETE FROM cost_maps WHERE key = ? RETURNING key", {key}) != 0;
}

}  // namespace framescope::storage
