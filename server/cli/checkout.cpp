// Asks git about the current folder, and knows the variables of the usual CI services.
#include "cli/checkout.h"

#include <xxhash.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "cli/process.h"
#include "cli/terminal.h"

namespace framescope::cli {
namespace {

using Answer = std::optional<std::string>;

constexpr std::size_t kShortCommit = 12;
constexpr std::size_t kLeastAbbreviation = 7;
constexpr int kAncestorsOffered = 50;

/// What git prints, without its last newline. None if git fails or is not installed.
Answer git(const std::vector<std::string>& arguments) {
  Launch launch{{"git", "--no-optional-locks"}};
  launch.command.insert(launch.command.end(), arguments.begin(), arguments.end());
  try {
    Finished finished = run_captured(launch, std::chrono::hours(1));
    if (!finished.succeeded()) return {};
    if (finished.output.ends_with('\n')) finished.output.pop_back();
    return std::move(finished.output);
  } catch (const std::system_error&) {
    return {};
  }
}

bool is_shallow() { return git({"rev-parse", "--is-shallow-repository"}) == "true"; }

Answer commit_in_ci() {
  for (const char* name : {"GITHUB_SHA", "CI_COMMIT_SHA", "BUILDKITE_COMMIT", "CIRCLE_SHA1",
                           "BUILD_SOURCEVERSION", "BUILD_VCS_NUMBER", "GIT_COMMIT"}) {
    // Buildkite says HEAD for a build that was started by hand.
    if (Answer commit = from_environment(name); commit && commit != "HEAD") return commit;
  }
  return {};
}

Answer branch_in_ci() {
  struct Source {
    const char* name;
    /// If this is set, the other does not hold a branch.
    const char* unless = "";
    /// What may stand before the branch's name.
    std::string_view prefix = "refs/heads/";
  };
  // For each service, a pull request's own branch comes before the ref that is being built.
  for (const Source& source : std::initializer_list<Source>{
           {"GITHUB_HEAD_REF"},
           {"GITHUB_REF"},
           {"GITHUB_REF_NAME", "GITHUB_REF"},
           {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"},
           {"CI_COMMIT_BRANCH"},
           {"CI_COMMIT_REF_NAME", "CI_COMMIT_TAG"},
           {"BUILDKITE_BRANCH", "BUILDKITE_TAG"},
           {"CIRCLE_BRANCH"},
           {"SYSTEM_PULLREQUEST_SOURCEBRANCH"},
           {"BUILD_SOURCEBRANCH"},
           {"CHANGE_BRANCH"},
           {"BRANCH_NAME", "TAG_NAME"},
           {"GIT_BRANCH", "TAG_NAME", "origin/"},
       }) {
    Answer branch = from_environment(source.name);
    if (!branch || from_environment(source.unless)) continue;
    if (branch->starts_with(source.prefix)) return branch->substr(source.prefix.size());
    if (!branch->starts_with("refs/")) return branch;
  }
  return {};
}

/// Seconds since 1970. Only GitLab says.
Answer commit_time_in_ci() {
  namespace chrono = std::chrono;
  // Such as 2024-03-01T12:30:00+01:00. The offset may be Z, or lack its colon or its minutes.
  std::string stamp = from_environment("CI_COMMIT_TIMESTAMP").value_or("");
  std::erase(stamp, ':');
  unsigned year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0;
  unsigned offset_hours = 0, offset_minutes = 0;
  char sign = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): no field is long enough to
  // overflow.
  const int fields =
      std::sscanf(stamp.c_str(), "%4u-%2u-%2uT%2u%2u%2u%c%2u%2u", &year, &month, &day, &hour,
                  &minute, &second, &sign, &offset_hours, &offset_minutes);
  const chrono::year_month_day date{chrono::year(static_cast<int>(year)), chrono::month(month),
                                    chrono::day(day)};
  const bool has_offset = (sign == '+' || sign == '-') && fields >= 8;
  if (!(has_offset || sign == 'Z') || !date.ok() || hour > 23 || minute > 59 || second > 60)
    return {};
  const auto offset = chrono::hours(offset_hours) + chrono::minutes(offset_minutes);
  const chrono::seconds time = chrono::sys_days(date).time_since_epoch() + chrono::hours(hour) +
                               chrono::minutes(minute) + chrono::seconds(second);
  return std::to_string((sign == '-' ? time + offset : time - offset).count());
}

/// `head` is none outside a checkout.
Answer branch_of(const Answer& head) {
  if (const Answer ref = head ? git({"symbolic-ref", "-q", "HEAD"}) : Answer()) {
    return ref->substr(std::string_view("refs/heads/").size());
  }
  // A job may have checked out another commit than its own, such as the base. A pull request's own
  // is a merge, whose second parent is on the branch too.
  const Answer job = commit_in_ci();
  const Answer known = head && job ? resolve_commit(*job) : Answer();
  if (known && known != head && resolve_commit(*known + "^2") != head) return {};
  return branch_in_ci();
}

/// Tells one state of the tracked files from another. None if they are as committed.
Answer uncommitted_changes() {
  const Answer changes = git({"-c", "diff.relative=false", "diff", "--no-ext-diff", "--no-textconv",
                              "--full-index", "--ignore-submodules=untracked", "HEAD", "--"});
  if (changes == "") return {};
  const std::string text = changes.value_or("");
  std::array<char, 16> hash{};
  std::snprintf(hash.data(), hash.size(), "%08x", XXH32(text.data(), text.size(), 0));
  return hash.data();
}

/// A build's name counts as a commit only if it is a commit's id or a tag.
Answer commit_named_by(const std::string& build) {
  const bool is_id = build.size() >= kLeastAbbreviation &&
                     build.find_first_not_of("0123456789abcdef") == std::string::npos;
  Answer job = commit_in_ci();
  if (is_id && job && job->starts_with(build)) return job;
  return resolve_commit(is_id ? build : "refs/tags/" + build);
}

}  // namespace

Answer from_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? Answer(value) : std::nullopt;
}

Answer resolve_commit(const std::string& name) {
  if (name.empty() || name[0] == '-' || name[0] == '^') return {};
  return git({"rev-parse", "-q", "--verify", name + "^{commit}"});
}

std::string short_commit(const std::string& commit) {
  return commit.substr(0, commit.size() >= 40 ? kShortCommit : std::string::npos);
}

void label_from_checkout(std::map<std::string, std::string>& variables) {
  const auto given = [&](const char* name) {
    return variables.contains(name) ? Answer(variables.at(name)) : from_environment(name);
  };
  const auto offer = [&](const char* name, const Answer& value) {
    if (value && !given(name)) variables[name] = *value;
  };
  const Answer head = resolve_commit("HEAD");
  const Answer current = head ? head : commit_in_ci();
  const Answer build = given("FRAMESCOPE_BUILD");

  Answer commit = given("FRAMESCOPE_COMMIT");
  if (commit == "") {
    commit.reset();
  } else if (commit == "HEAD" && !head) {
    commit = current;
    variables["FRAMESCOPE_COMMIT"] = "";
  } else if (commit) {
    commit = resolve_commit(*commit).value_or(*commit);
  } else {
    commit = build ? commit_named_by(*build) : current;
    if (const Answer changes = head && commit == head ? uncommitted_changes() : Answer()) {
      offer("FRAMESCOPE_BUILD", short_commit(*head) + "-dirty-" + *changes);
      tell("tracked files have uncommitted changes, so build " + *given("FRAMESCOPE_BUILD") +
           " gets no commit; --commit HEAD gives it one anyway");
      commit.reset();
    }
  }
  if (!commit || !current || commit == current) offer("FRAMESCOPE_BRANCH", branch_of(head));
  if (!commit) return;

  variables["FRAMESCOPE_COMMIT"] = *commit;
  offer("FRAMESCOPE_BUILD", short_commit(*commit));
  if (head && resolve_commit(*commit)) {
    offer("FRAMESCOPE_COMMIT_TIME",
          git({"log", "-1", "--no-show-signature", "--format=%ct", *commit, "--"}));
    if (!is_shallow())
      offer("FRAMESCOPE_COMMIT_DEPTH", git({"rev-list", "--count", *commit, "--"}));
  } else if (commit == commit_in_ci()) {
    offer("FRAMESCOPE_COMMIT_TIME", commit_time_in_ci());
  }
}

std::vector<std::string> merge_base_line(const std::string& ref) {
  const std::string subject = "cannot find the merge-base of HEAD and " + ref + ": ";
  if (!resolve_commit("HEAD")) {
    throw std::runtime_error(subject +
                             "this folder is not in a checkout that git can read (try git status)");
  }
  // A CI service's checkout seldom has local branches.
  Answer other = resolve_commit(ref);
  if (!other) other = resolve_commit("origin/" + ref);
  const Answer base = other ? git({"merge-base", "HEAD", *other}) : Answer();
  if (!base && is_shallow()) {
    throw std::runtime_error(subject +
                             "this is a shallow clone. Fetch the history of both with git fetch "
                             "--unshallow origin '+refs/heads/*:refs/remotes/origin/*', or clone "
                             "with fetch-depth: 0 in GitHub Actions or GIT_DEPTH: 0 in GitLab");
  }
  if (!base) {
    throw std::runtime_error(subject + (other ? "they have no commit in common"
                                              : "git knows no such branch or commit; fetch it"));
  }
  std::istringstream lines(
      git({"rev-list", "--first-parent", "--max-count=" + std::to_string(kAncestorsOffered + 1),
           *base, "--"})
          .value_or(*base));
  std::vector<std::string> line;
  for (std::string commit; lines >> commit;) line.push_back(commit);
  return line;
}

}  // namespace framescope::cli
