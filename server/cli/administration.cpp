// The commands for whoever looks after a server: `token`, `audit` and `storage`.
#include <memory>
#include <sstream>
#include <utility>

#include "cli/json_fields.h"
#include "cli/query.h"

namespace framescope::cli {
namespace {

constexpr std::int64_t kMostAuditEntries = 1'000'000'000;
constexpr auto kSweepPatience = std::chrono::hours(1);

struct Administering {
  Words roles;
  Words apps;
  std::optional<std::int64_t> limit = 100;
  std::optional<std::int64_t> offset = 0;
  bool no_retention = false;
  bool sweep = false;
  bool empty_trash = false;
};

int print_rows(const Shared& shared, const std::string& array, const std::vector<Column>& columns,
               Row (*row_of)(const json::value&)) {
  const json::value list = parse(array, json::kind::array);
  std::vector<Row> rows;
  for (const json::value& item : items(list)) rows.push_back(row_of(item));
  print(shared.json ? array + "\n" : sparse_table(columns, rows));
  if (rows.empty() && !shared.json) tell("there are none");
  return 0;
}

/// Takes "ingest, read" too, which is how `token list` prints them.
Flag::Take role_list(Words& roles) {
  return [take = one_of({"ingest", "read", "write", "admin"}, keep(roles))](std::string list) {
    std::replace(list.begin(), list.end(), ',', ' ');
    std::istringstream words(list);
    for (std::string role; words >> role;) take(role);
  };
}

int create_token(const Shared& shared, const std::string& name, const Administering& given) {
  if (given.roles.empty())
    throw std::invalid_argument("give it a --role: ingest, read, write or admin");
  json::object wanted = {{"name", name}};
  wanted["roles"] = json::array(given.roles.begin(), given.roles.end());
  if (!given.apps.empty()) wanted["apps"] = json::array(given.apps.begin(), given.apps.end());
  // It may be made before the archive is first served.
  Connection connection(shared.location);
  const std::string answer = connection.send(Request::kPost, "tokens", json::serialize(wanted));
  const json::value token = parse(answer);
  if (!field(token, "secret").is_string()) malformed();
  tell("made token " + text(field(token, "id")) + "; its secret is not shown again");
  print((shared.json ? answer : printable(text(field(token, "secret")))) + "\n");
  return 0;
}

int list_tokens(const Shared& shared, const Words&) {
  return print_rows(
      shared, connect_to_existing(shared.location).get("tokens"),
      {{"ID"}, {"NAME"}, {"ROLES"}, {"APPS"}, {"MADE (UTC)"}, {"BY"}, {"LAST USED"}, {"REVOKED"}},
      [](const json::value& token) -> Row {
        const auto when = [&](const char* key, const char* otherwise) {
          return field(token, key).is_string() ? moment(field(token, key)) : otherwise;
        };
        const std::string apps = joined(field(token, "apps"), ", ");
        return {text(field(token, "id")),
                text(field(token, "name")),
                joined(field(token, "roles"), ", "),
                apps.empty() ? "(all)" : apps,
                when("created", kUnknown),
                text(field(token, "created_by")),
                when("used", "never"),
                when("revoked", "")};
      });
}

int revoke_token(const Shared& shared, const Words& operands) {
  Connection connection = connect_to_existing(shared.location);
  const json::value tokens = parse(connection.get("tokens"), json::kind::array);
  Words ids;
  for (const json::value& token : items(tokens)) {
    if (text(field(token, "id")) == operands[0]) {
      ids = {operands[0]};
      break;
    }
    if (text(field(token, "name")) == operands[0] && field(token, "revoked").is_null()) {
      ids.push_back(text(field(token, "id")));
    }
  }
  // The word is not repeated, in case it is a secret.
  if (ids.empty())
    throw std::runtime_error("no token in use has that id or name; see: framescope token list");
  if (ids.size() > 1)
    throw std::runtime_error("several tokens have that name; give one's id: " + listed(ids, ", "));
  const std::string answer = connection.send(Request::kDelete, "tokens/" + percent_encode(ids[0]));
  tell("revoked token " + ids[0]);
  if (shared.json) print(answer + "\n");
  return 0;
}

int list_audit(const Shared& shared, const Words& words, const Administering& given) {
  Query query = {{"limit", std::to_string(*given.limit)},
                 {"offset", std::to_string(*given.offset)}};
  if (!words.empty()) query["q"] = listed(words, " ");
  if (given.no_retention) query["retention"] = "0";
  const std::string route = with_query("audit", query);
  return print_rows(shared, connect_to_existing(shared.location).get(route),
                    {{"AT (UTC)"}, {"WHO"}, {"ACTION"}, {"SUBJECT"}, {"DETAIL"}},
                    [](const json::value& entry) -> Row {
                      return {moment(field(entry, "at")), text(field(entry, "who")),
                              text(field(entry, "action")), text(field(entry, "subject")),
                              text(field(entry, "detail"), "")};
                    });
}

std::string sweep_text(const json::value& sweep) {
  Words parts;
  const auto add = [&](const char* key, const std::string& before, const char* noun,
                       const char* after) {
    const double count = number(field(sweep, key)).value_or(0);
    if (count > 0) parts.push_back(before + several(count, noun) + after);
  };
  for (const char* tier : {"draws", "captures", "frames"})
    add(tier, std::string(tier) + " of ", "recording", " expired");
  add("purged", "", "item", " left the trash for good");
  add("blobs", "", "unused blob", " deleted");
  if (parts.empty()) parts.emplace_back("nothing expired");
  parts.push_back(byte_size(number(field(sweep, "freed_bytes"))) + " freed");
  if (const auto over = number(field(sweep, "over_bytes")); over > 0)
    parts.push_back("still " + byte_size(over) + " over max_size with what never expires");
  return listed(parts, ", ");
}

std::string usage_view(const json::value& usage) {
  const auto size = [](const json::value& object, const char* key) {
    return byte_size(number(field(object, key)));
  };
  std::vector<Row> facts = {{"On disk", field(usage, "total_bytes").is_null()
                                            ? "not shown to a token that is limited to some apps"
                                            : size(usage, "total_bytes") + ", with " +
                                                  size(usage, "free_bytes") + " free"},
                            {"In the trash", size(usage, "trash_bytes")},
                            {"Pins and baselines", size(usage, "protected_bytes")}};
  const char* title = "Retention";
  for (const json::value& rule : items(field(usage, "retention")))
    facts.push_back({std::exchange(title, ""), text(rule)});
  if (items(field(usage, "retention")).empty())
    facts.push_back({"Retention", "none is configured, so nothing expires"});
  if (const json::value& sweep = field(usage, "last_sweep"); sweep.is_object()) {
    facts.push_back({"Last sweep", moment(field(sweep, "at")) + " UTC: " + sweep_text(sweep)});
  }

  std::vector<Row> groups;
  const auto add = [&](Row row, const json::value& tiers) {
    for (const char* tier : {"draws", "captures", "frames", "summaries"})
      row.push_back(size(tiers, tier));
    groups.push_back(std::move(row));
  };
  add({"(all)", "", ""}, field(usage, "tiers"));
  for (const json::value& group : items(field(usage, "groups"))) {
    add({text(field(group, "app")), text(field(group, "branch"), kNone),
         counted(number(field(group, "recordings")))},
        field(group, "bytes"));
  }
  std::vector<Row> largest;
  for (const json::value& each : items(field(usage, "largest"))) {
    largest.push_back({text(field(each, "recording")), text(field(each, "app")),
                       text(field(each, "build"), kNone), size(each, "bytes"),
                       text(field(each, "name"), "")});
  }
  constexpr auto kRight = Column::kRight;
  return listed(
      {table({{}, {}}, facts),
       sparse_table({{"APP"},
                     {"BRANCH"},
                     {"RECORDINGS", kRight},
                     {"DRAWS", kRight},
                     {"CAPTURES", kRight},
                     {"FRAMES", kRight},
                     {"SUMMARIES", kRight}},
                    groups),
       sparse_table({{"LARGEST"}, {"APP"}, {"BUILD"}, {"SIZE", kRight}, {"NAME"}}, largest)},
      "\n");
}

int show_storage(const Shared& shared, const Administering& given) {
  Connection connection = connect_to_existing(shared.location);
  if (given.empty_trash) {
    connection.call({Request::kDelete, "trash", kSweepPatience});
    tell("emptied the trash");
  }
  if (given.sweep)
    tell(sweep_text(parse(connection.call({Request::kPost, "storage/sweep", kSweepPatience}))));
  const std::string usage = connection.get("storage");
  print(shared.json ? usage + "\n" : usage_view(parse(usage)));
  return 0;
}

}  // namespace

std::vector<Command> administration_commands() {
  // Only one of them is ever run.
  const auto given = std::make_shared<Administering>();
  return {
      {.name = "token",
       .help = "Create, list and revoke tokens",
       .usage = "create|list|revoke [OPTIONS]",
       .actions = {{"create",
                    "Make a token, and print its secret alone",
                    "NAME --role ROLE [OPTIONS]",
                    1,
                    1,
                    {{"--role", "ROLE", "ingest, read, write or admin; repeatable",
                      role_list(given->roles), Flag::kRepeated},
                     {"--app", "NAME", "Limit it to this app; repeatable", label(keep(given->apps)),
                      Flag::kRepeated}},
                    [given](const Shared& shared, const Words& name) {
                      return create_token(shared, name[0], *given);
                    }},
                   {.name = "list", .help = "List the tokens", .run = list_tokens},
                   {"revoke",
                    "Revoke a token, which ends its connections",
                    "TOKEN, an id or a name",
                    1,
                    1,
                    {},
                    revoke_token}}},
      {.name = "audit",
       .help = "List who deleted, accepted or changed what, newest first",
       .usage = "[WORD...] [OPTIONS]",
       .most = kAnyNumber,
       .flags = {{"--no-retention", nullptr, "Leave out what expired", keep(given->no_retention)},
                 {"--limit", "N", "At most this many (default: 100)",
                  whole(1, kMostAuditEntries, given->limit)},
                 {"--offset", "N", "Skip this many", whole(0, kMostAuditEntries, given->offset)}},
       .run = [given](const Shared& shared,
                      const Words& words) { return list_audit(shared, words, *given); }},
      {.name = "storage",
       .help = "Show what uses the archive's space",
       .flags = {{"--sweep", nullptr, "First apply retention and collect unused blobs",
                  keep(given->sweep)},
                 {"--empty-trash", nullptr, "First delete what is in the trash, for good",
                  keep(given->empty_trash)}},
       .run = [given](const Shared& shared, const Words&) {
         return show_storage(shared, *given);
       }}};
}

}  // namespace framescope::cli
