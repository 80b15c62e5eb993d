// Decides what goes, and in which order. storage/deletion.h does the deleting, in small commits.
#include "api/sweeper.h"

#include <cmath>

#include "analysis/comparison.h"
#include "api/log.h"
#include "api/service.h"
#include "storage/deletion.h"
#include "storage/usage.h"

namespace framescope::api {
namespace {

using storage::Detail;
using storage::Holding;

/// How often the size is looked at, and how many of those looks there are to a whole sweep.
constexpr auto kSizePeriod = std::chrono::minutes(1);
constexpr int kLooksToASweep = 60;
constexpr std::array kExpiryOrder = {Detail::kDraws, Detail::kCaptures, Detail::kFrames};

std::optional<double> days_kept(const RetentionRule& rule, Detail detail) {
  if (detail == Detail::kDraws) return rule.draws_days;
  return detail == Detail::kCaptures ? rule.captures_days : rule.frames_days;
}

std::int64_t days_before(std::int64_t unix_ns, double days) {
  constexpr double kDayNs = 86400e9;
  // Any more would be before 1970, or overflow.
  return days * kDayNs > static_cast<double>(unix_ns) ? -1 : unix_ns - std::llround(days * kDayNs);
}

std::string short_number(double number) {
  char text[32];
  std::snprintf(text, sizeof text, "%g", number);
  return text;
}

std::string days_text(double days) {
  constexpr std::pair<const char*, double> kUnits[] = {
      {" day", 1}, {" hour", 24}, {" minute", 24 * 60}, {" second", 24 * 60 * 60}};
  std::string text;
  for (const auto& unit : kUnits) {
    const double count = std::round(days * unit.second * 1000) / 1000;
    text = short_number(count) + unit.first + (count == 1 ? "" : "s");
    if (count >= 1) break;
  }
  return text;
}

std::string size_text(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  const char* unit = " B";
  for (const char* larger : {" KiB", " MiB", " GiB", " TiB"}) {
    if (size < 1024) break;
    size /= 1024;
    unit = larger;
  }
  return short_number(std::round(size * 10) / 10) + unit;
}

}  // namespace

/// One sweep, or one emptying of the trash.
class Sweeper::Round {
 public:
  Round(Sweeper& sweeper, std::int64_t now_unix_ns)
      : turn_(sweeper.one_at_a_time_),
        service_(sweeper.service_),
        archive_(service_.archive),
        retention_(service_.config.retention),
        pause_([&sweeper] {
          sweeper.service_.captures.check_not_cancelled();
          const std::lock_guard lock(sweeper.mutex_);
          if (sweeper.stopping_) throw std::runtime_error("the server is shutting down");
        }),
        used_before_(used()) {
    done_.unix_ns = now_unix_ns;
    for (const storage::RecordingKey key : storage::half_deleted(*archive_.reader())) {
      storage::free_rows(archive_, key, pause_);
    }
  }

  void purge(bool spare_kept, std::string_view who,
             const std::function<bool(const Holding&)>& is_due) {
    const storage::Trash trash = storage::trash_of(*archive_.reader(), spare_kept);
    for (const Holding& capture : trash.captures) {
      pause_();
      if (is_due(capture) && storage::purge_capture(archive_, capture, who)) ++done_.purged;
    }
    for (const Holding& recording : trash.recordings) {
      pause_();
      const storage::RecordingKey key{recording.key};
      const auto row = storage::find_recording(*archive_.reader(), key);
      // It may have been restored or pinned while the others went, and then its agent must stay.
      if (!is_due(recording) || !row || row->curation.trashed_unix_ns != recording.since_unix_ns ||
          (spare_kept && (row->curation.pinned || row->curation.baseline))) {
        continue;
      }
      service_.ingest.without_agent(
          recording.id, "recording " + recording.id + " has been deleted from the archive", [&] {
            if (storage::purge_recording(archive_, recording, who)) ++done_.purged;
          });
      service_.feed.announce(recording.id);
      storage::free_rows(archive_, key, pause_);
    }
  }

  void expire_by_age() {
    for (const Detail detail : kExpiryOrder) {
      std::int64_t newest = -1;
      for (const RetentionRule& rule : retention_.rules) {
        if (const auto days = days_kept(rule, detail)) {
          newest = std::max(newest, days_before(done_.unix_ns, *days));
        }
      }
      if (newest < 0) continue;
      for (const Holding& holding : storage::expirable(*archive_.reader(), detail, newest)) {
        const std::optional<double> days = days_for(holding, detail);
        if (days && holding.since_unix_ns <= days_before(done_.unix_ns, *days)) {
          expire(detail, holding, "older than " + days_text(*days));
        }
      }
    }
  }

  void expire_by_size() {
    collect();
    for (const Detail detail : kExpiryOrder) {
      if (excess() == 0) return;
      for (const Holding& holding : storage::expirable(*archive_.reader(), detail, INT64_MAX)) {
        if (excess() == 0) return;
        // No blob goes during a backup, so far more would expire than needs to.
        if (backing_up()) return;
        expire(detail, holding, "the archive was over " + size_text(*retention_.max_bytes));
        if (detail == Detail::kCaptures) collect();
      }
    }
    done_.over_bytes = excess();
  }

  void collect_strays() { done_.blobs += storage::collect_stray_files(archive_, pause_); }

  Sweep finish() {
    collect();
    storage::shrink(archive_, pause_);
    done_.draws = std::ssize(losers_[Detail::kDraws]);
    done_.captures = std::ssize(losers_[Detail::kCaptures]);
    done_.frames = std::ssize(losers_[Detail::kFrames]);
    done_.freed_bytes = std::max<std::int64_t>(used_before_ - used(), 0);
    return done_;
  }

 private:
  std::int64_t used() { return storage::used_bytes(*archive_.reader()); }

  std::int64_t excess() {
    const auto bytes = static_cast<std::uint64_t>(used());
    return static_cast<std::int64_t>(bytes - std::min(bytes, retention_.max_bytes.value_or(bytes)));
  }

  bool backing_up() {
    const std::lock_guard lock(archive_.held_blobs().mutex);
    return archive_.held_blobs().all != 0;
  }

  void collect() { done_.blobs += storage::collect_blobs(archive_, pause_); }

  [[nodiscard]] std::optional<double> days_for(const Holding& holding, Detail detail) const {
    for (const RetentionRule& rule : retention_.rules) {
      if (analysis::gate::matches_pattern(rule.app, holding.app) &&
          analysis::gate::matches_pattern(rule.branch, holding.branch)) {
        return days_kept(rule, detail);
      }
    }
    return std::nullopt;
  }

  void expire(Detail detail, const Holding& holding, const std::string& why) {
    pause_();
    if (detail == Detail::kCaptures) {
      const auto capture = storage::find_capture(*archive_.reader(), holding.id);
      if (!capture || !storage::expire(archive_, detail, holding, why)) return;
      const std::string owner = capture->recording.value_or(holding.id);
      losers_[detail].insert(owner);
      return service_.feed.announce(owner);
    }
    const storage::RecordingKey key{holding.key};
    const auto row = storage::find_recording(*archive_.reader(), key);
    if (!row || service_.feed.connected(holding.id)) return;
    try {
      service_.digests.ensure_stored(*row);
    } catch (const std::runtime_error& error) {
      pause_();
      return log(Level::kWarning,
                 "recording " + holding.id +
                     " does not expire, since trends would lose it: " + quote(error.what()));
    }
    bool expired = false;
    service_.ingest.without_agent(holding.id, std::nullopt, [&] {
      expired = storage::expire(archive_, detail, holding, why);
    });
    if (!expired) return;
    losers_[detail].insert(holding.id);
    if (!row->curation.lost(Detail::kDraws)) losers_[Detail::kDraws].insert(holding.id);
    service_.feed.announce(holding.id);
    storage::free_rows(archive_, key, pause_);
  }

  const std::lock_guard<std::mutex> turn_;
  Service& service_;
  storage::Archive& archive_;
  const RetentionConfig& retention_;
  const storage::Pause pause_;
  const std::int64_t used_before_;
  std::map<Detail, std::set<std::string>> losers_;
  Sweep done_;
};

Sweeper::Sweeper(Service& service) : service_(service), thread_([this] { work(); }) {}

Sweeper::~Sweeper() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

Sweep Sweeper::sweep(std::int64_t now_unix_ns) {
  Round round(*this, now_unix_ns);
  if (const std::optional<double> days = service_.config.retention.trash_days) {
    round.purge(true, storage::kRetention, [&](const Holding& holding) {
      return holding.since_unix_ns <= days_before(now_unix_ns, *days);
    });
  }
  round.expire_by_age();
  round.expire_by_size();
  round.collect_strays();
  const Sweep done = round.finish();
  if (done.draws + done.captures + done.frames + done.purged + done.blobs != 0) {
    log(Level::kInfo, "a sweep freed " + size_text(static_cast<std::uint64_t>(done.freed_bytes)));
  }
  if (done.over_bytes != 0) {
    log(Level::kWarning,
        "the archive is " + size_text(static_cast<std::uint64_t>(done.over_bytes)) +
            " over its limit, and all that is left is pinned, a baseline, live or a summary");
  }
  const std::lock_guard lock(mutex_);
  return *(last_ = done);
}

Sweep Sweeper::empty_trash(const Caller& caller) {
  Round round(*this, storage::unix_now_ns());
  round.purge(false, caller.name, [&](const Holding& holding) { return caller.sees(holding.app); });
  return round.finish();
}

std::optional<Sweep> Sweeper::last_sweep() {
  const std::lock_guard lock(mutex_);
  return last_;
}

void Sweeper::work() {
  // What the last sweep could not get below, so that a hopeless one is not repeated every minute.
  std::int64_t stuck_at = 0;
  for (int look = 0;; look = (look + 1) % kLooksToASweep) {
    if (std::unique_lock lock(mutex_);
        wake_.wait_for(lock, kSizePeriod, [&] { return stopping_; })) {
      return;
    }
    try {
      const std::optional<std::uint64_t> most = service_.config.retention.max_bytes;
      const auto used = [&] { return storage::used_bytes(*service_.archive.reader()); };
      const bool over = most && static_cast<std::uint64_t>(used()) > *most && used() > stuck_at;
      if (look == 0 || over) stuck_at = sweep(storage::unix_now_ns()).over_bytes != 0 ? used() : 0;
    } catch (const std::exception& error) {
      log(Level::kWarning, "a sweep stopped early: " + quote(error.what()));
    }
  }
}

std::vector<std::string> describe(const RetentionConfig& retention) {
  std::vector<std::string> sentences;
  for (const RetentionRule& rule : retention.rules) {
    const auto kept = [](std::optional<double> days) {
      return days ? "for " + days_text(*days) : "for good";
    };
    std::optional<double> draws = rule.draws_days;
    if (rule.frames_days) draws = std::min(*rule.frames_days, draws.value_or(*rule.frames_days));
    std::string text = sentences.empty() ? "" : "otherwise, ";
    if (rule.app != "*") text += "in app " + quote(rule.app) + ", ";
    if (rule.branch != "*") text += "on branch " + quote(rule.branch) + ", ";
    text += !draws && !rule.captures_days
                ? "everything is kept."
                : "draws are kept " + kept(draws) + ", captures " + kept(rule.captures_days) +
                      " and frames " + kept(rule.frames_days) + ".";
    text[0] = static_cast<char>(text[0] - 'a' + 'A');
    sentences.push_back(std::move(text));
  }
  if (retention.max_bytes) {
    sentences.push_back(
        "Above " + size_text(*retention.max_bytes) +
        ", the oldest draws expire, then the oldest captures, then the oldest frames.");
  }
  if (retention.trash_days) {
    sentences.push_back("What has been in the trash for " + days_text(*retention.trash_days) +
                        " is deleted for good.");
  }
  return sentences;
}

}  // namespace framescope::api
