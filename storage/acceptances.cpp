// The table of acceptances.
#include "storage/acceptances.h"

#include "storage/access.h"
#include "storage/conditions.h"

namespace framescope::storage {
namespace {

std::string acceptance_text(const AcceptanceRow& acceptance) {
  return acceptance.pass.value_or("every regression") + " in build " + acceptance.build + " of " +
         acceptance.app + ": " + acceptance.reason;
}

}  // namespace

std::int64_t add_acceptance(Database& database, const AcceptanceRow& acceptance) {
  const std::int64_t id = database.integer(
      "INSERT INTO acceptances (app, build, pass, scenario, device, reason, author, unix_ns) "
      "VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {acceptance.app, acceptance.build, acceptance.pass, acceptance.scenario, acceptance.device,
       acceptance.reason, acceptance.author, acceptance.unix_ns});
  audit(database, acceptance.author, "acceptance.add", std::to_string(id),
        acceptance_text(acceptance));
  return id;
}

void withdraw_acceptance(Database& database, const AcceptanceRow& acceptance,
                         std::string_view who) {
  if (database.integer("DELETE FROM acceptances WHERE id = ? RETURNING id", {acceptance.id}) != 0) {
    audit(database, who, "acceptance.withdraw", std::to_string(acceptance.id),
          acceptance_text(acceptance));
  }
}

std::vector<AcceptanceRow> list_acceptances(Database& database, const AcceptanceFilter& filter) {
  Conditions where;
  if (filter.id) where.add("id = ?", *filter.id);
  if (filter.app) where.add("app = ?", *filter.app);
  if (filter.build) where.add("build = ?", *filter.build);
  if (!filter.apps.empty()) where.add_one_of("app", filter.apps);
  std::vector<AcceptanceRow> rows;
  database.run_once(
      "SELECT id, app, build, pass, scenario, device, reason, author, unix_ns FROM acceptances" +
          where.text() + " ORDER BY id DESC" + page_text(filter.limit, filter.offset),
      where.values(), [&](Row& row) {
        rows.push_back({row.integer(), row.text(), row.text(), row.optional_text(),
                        row.optional_text(), row.optional_text(), row.text(), row.text(),
                        row.integer()});
      });
  return rows;
}

}  // namespace framescope::storage
