// Runs the checks, and prints what they found for people or as JSON.
#include "cli/doctor/doctor.h"

#include <array>
#include <memory>

#include "cli/commands.h"
#include "cli/doctor/findings.h"
#include "cli/json_fields.h"

namespace framescope::cli {
namespace {

using doctor::Finding;
using doctor::Findings;

constexpr int kProblemFound = 1;
constexpr std::array kStatusNames = {"ok", "skipped", "warning", "problem"};

struct Examining {
  Words only;
  Seconds timeout{20};
};

double count_with(const Findings& findings, Finding::Status status) {
  return static_cast<double>(std::count_if(findings.begin(), findings.end(),
                                           [&](const auto& one) { return one.status == status; }));
}

std::string findings_text(const Findings& findings) {
  std::vector<Row> rows;
  for (const Finding& finding : findings) {
    rows.push_back({kStatusNames.at(finding.status), finding.check, finding.detail});
    if (!finding.fix.empty()) rows.push_back({"", "", "Fix: " + finding.fix});
  }
  return table({{"STATUS"}, {"CHECK"}, {"FOUND"}}, rows) + "\n" +
         several(count_with(findings, Finding::kProblem), "problem") + ", " +
         several(count_with(findings, Finding::kWarning), "warning") + ".\n";
}

std::string findings_json(const Findings& findings) {
  json::array checks;
  for (const Finding& finding : findings) {
    // A path or a driver's words may not be UTF-8.
    json::value fix;
    if (!finding.fix.empty()) fix = printable(finding.fix);
    checks.push_back(json::object{{"check", finding.check},
                                  {"status", kStatusNames.at(finding.status)},
                                  {"detail", printable(finding.detail)},
                                  {"fix", fix}});
  }
  const bool ok = count_with(findings, Finding::kProblem) == 0;
  return json::serialize(json::object{{"ok", ok}, {"checks", checks}}) + "\n";
}

int examine(const Shared& shared, const Examining& given) {
  const auto patience = std::chrono::duration_cast<doctor::Patience>(given.timeout);
  Findings findings;
  {
    Progress progress(std::chrono::milliseconds(500));
    const auto part = [&](const std::string& name, const auto& check) {
      if (!given.only.empty() && std::count(given.only.begin(), given.only.end(), name) == 0)
        return;
      progress.show("checking the " + name, "");
      for (Finding& finding : check()) findings.push_back(std::move(finding));
    };
    part("device", [&] { return doctor::check_device(patience); });
    part("server", [&] { return doctor::check_server(shared.location, patience); });
    part("archive", [&]() -> Findings {
      if (!shared.location.server) return doctor::check_archive(shared.location.data);
      return {{"archive", Finding::kSkipped, "it is the server's; check it there, with --data"}};
    });
  }
  print(shared.json ? findings_json(findings) : findings_text(findings));
  return count_with(findings, Finding::kProblem) == 0 ? 0 : kProblemFound;
}

}  // namespace

Finding doctor::check_room(const char* check, const std::string& what, double free_bytes,
                           const std::string& fix) {
  // One spool, and one capture's default budget.
  constexpr double kLeast = 64U << 20;
  constexpr double kEnough = 1U << 30;
  const std::string detail = what + " has " + byte_size(free_bytes) + " free";
  if (free_bytes < kLeast) return {check, Finding::kProblem, detail, fix};
  if (free_bytes < kEnough) {
    return {check, Finding::kWarning, detail + ", and one capture may take 1 GiB", fix};
  }
  return {check, Finding::kOk, detail};
}

Command doctor_command() {
  const auto given = std::make_shared<Examining>();
  return {.name = "doctor",
          .help = "Check the drivers, the server and the archive, and say what to fix",
          .flags = {{"--only", "PART", "Check only these: device, server or archive",
                     one_of({"device", "server", "archive"}, keep(given->only)), Flag::kList},
                    {"--timeout", "S", "How long a driver or the server may take (default: 20)",
                     seconds(0.1, 3600, [given](Seconds time) { given->timeout = time; })}},
          .run = [given](const Shared& shared, const Words&) { return examine(shared, *given); }};
}

}  // namespace framescope::cli
