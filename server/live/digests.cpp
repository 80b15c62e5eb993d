// The archive itself lists the recordings that wait for digests, so none is forgotten in a restart.
#include "live/digests.h"

#include <condition_variable>
#include <set>
#include <thread>

#include "analysis/digester.h"
#include "analysis/packing.h"
#include "live/run_reader.h"
#include "storage/access.h"
#include "storage/digests.h"

namespace framescope::live {
namespace {

using analysis::DigestRef;
using analysis::RunDigest;

constexpr std::size_t kDigestCacheBytes = 32U << 20;

std::size_t digest_bytes(const DigestRef& digest) {
  constexpr std::size_t kPassBytes = 4096;
  return digest->passes.size() * kPassBytes;
}

analysis::ReferenceFrame stored_reference(storage::Database& database,
                                          const storage::SeriesRow& series) {
  const std::string bytes = storage::reference_frame(database, series);
  return bytes.empty() ? analysis::ReferenceFrame()
                       : analysis::unpack<analysis::ReferenceFrame>(bytes);
}

}  // namespace

class Digests::Work {
 public:
  Work(storage::Archive& stored_in, const Feed& feed, Hooks hooks)
      : archive(stored_in),
        feed_(feed),
        hooks_(std::move(hooks)),
        unstored_(kDigestCacheBytes, digest_bytes),
        thread_([this] { work(); }) {}

  ~Work() {
    cancel();
    thread_.join();
  }

  void cancel() {
    const std::lock_guard lock(mutex_);
    cancelled_ = true;
    changed_.notify_all();
  }

  void wake() {
    const std::lock_guard lock(mutex_);
    woken_ = true;
    changed_.notify_all();
  }

  /// Whoever comes second waits for the first, and then finds the work done.
  void store(storage::RecordingKey key) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !busy_.contains(key); });
    busy_.insert(key);
    lock.unlock();
    const std::shared_ptr<void> release(nullptr, [&](void*) {
      const std::lock_guard again(mutex_);
      busy_.erase(key);
      changed_.notify_all();
    });
    make_and_store(key);
  }

  /// Returns whether there was one. One that cannot be read is reported, and waits no longer.
  bool store_next(const std::optional<std::string>& app) {
    const auto recording = storage::next_undigested(*archive.reader(), app);
    if (!recording) return false;
    try {
      store(recording->key);
    } catch (const std::exception& error) {
      if (cancelled_) throw;
      report(recording->labels.id, error);
      archive.writer().commit(
          [&](storage::Database& database) { storage::set_digested(database, *recording); });
    }
    return true;
  }

  DigestRef unstored(const StreamRef& run, const analysis::Selection& selection) {
    const auto make = [&] {
      RunDigest digest = read_digest(archive, feed_, run, selection, cancelled_);
      auto reference = stored_reference(*archive.reader(),
                                        storage::series_of(run.recording.labels, run.stream.name));
      analysis::identify(digest, reference);
      return std::make_shared<const RunDigest>(std::move(digest));
    };
    if (!run.recording.ended() || run.recording.curation.lost(storage::Detail::kFrames)) {
      return make();
    }
    return unstored_.get(
        {run.recording.key, run.stream.id, run.recording.position.last_stored, selection.from_frame,
         selection.to_frame, selection.region, selection.warmup},
        make);
  }

  storage::Archive& archive;

 private:
  using Number = std::optional<std::int64_t>;
  using Key = std::tuple<storage::RecordingKey, std::uint32_t, std::int64_t, Number, Number,
                         std::optional<std::string>, Number>;

  void report(const std::string& id, const std::exception& error) const {
    if (hooks_.problem) hooks_.problem(id, std::string("it has no digest: ") + error.what());
  }

  void make_and_store(storage::RecordingKey key) {
    const auto database = archive.reader();
    std::optional<storage::RecordingRow> recording;
    std::vector<StreamRef> runs;
    bool stored = false;
    database->transaction([&] {
      recording = storage::find_recording(*database, key);
      if (!recording) return;
      stored = storage::has_digests(*database, *recording, analysis::kDigestVersion);
      runs = runs_of(*database, *recording);
    });
    if (!recording || stored) return;
    // What is stored of a recording whose frames are gone is all there will be.
    if (recording->curation.lost(storage::Detail::kFrames)) {
      archive.writer().commit([&](auto& writing) { storage::set_digested(writing, *recording); });
      return;
    }
    std::vector<RunDigest> digests;
    digests.reserve(runs.size());
    for (const StreamRef& run : runs)
      digests.push_back(read_digest(archive, feed_, run, {}, cancelled_));

    const std::lock_guard lock(references_mutex_);
    std::vector<storage::DigestRow> rows;
    std::vector<std::pair<storage::SeriesRow, std::string>> references;
    for (std::size_t index = 0; index < runs.size(); ++index) {
      const storage::StreamRow& stream = runs[index].stream;
      RunDigest& digest = digests[index];
      const storage::SeriesRow series = storage::series_of(recording->labels, stream.name);
      analysis::ReferenceFrame reference = stored_reference(*database, series);
      analysis::identify(digest, reference);
      references.emplace_back(series, analysis::pack(reference));
      rows.push_back({stream.id, stream.name, analysis::kDigestVersion,
                      static_cast<std::int64_t>(digest.platform.timer),
                      analysis::pack(analysis::brief(digest)), analysis::pack(digest)});
    }
    archive.writer().commit([&](storage::Database& writing) {
      for (const auto& each : references)
        storage::set_reference_frame(writing, each.first, each.second);
      storage::set_digests(writing, *recording, rows, storage::unix_now_ns());
      storage::set_digested(writing, *recording);
    });
    if (hooks_.stored) hooks_.stored(*recording);
  }

  void work() {
    while (!cancelled_) {
      try {
        while (!cancelled_ && store_next(std::nullopt)) {
        }
      } catch (const std::exception& error) {
        // The archive itself has failed. What waits is tried again when another recording ends.
        if (!cancelled_) report("(unknown)", error);
      }
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return std::exchange(woken_, false) || cancelled_; });
    }
  }

  const Feed& feed_;
  const Hooks hooks_;
  Cache<Key, DigestRef> unstored_;
  /// Held from reading a reference frame to storing it again.
  std::mutex references_mutex_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<storage::RecordingKey> busy_;
  bool woken_ = false;
  std::atomic<bool> cancelled_ = false;
  std::thread thread_;
};

Digests::Digests(storage::Archive& archive, const Feed& feed, Hooks hooks)
    : work_(std::make_unique<Work>(archive, feed, std::move(hooks))) {}

Digests::~Digests() = default;

DigestRef Digests::of(const StreamRef& run, const analysis::Selection& selection) {
  const storage::RecordingRow& recording = run.recording;
  const bool over = recording.ended() && recording.position.summarised;
  // Its whole run gives its passes their keys, so that comes first.
  if (over) work_->store(recording.key);
  if (selection == analysis::Selection() &&
      (over || recording.curation.lost(storage::Detail::kFrames))) {
    const auto bytes =
        storage::whole_digest(*work_->archive.reader(), recording.key, run.stream.id);
    if (bytes) return std::make_shared<const RunDigest>(analysis::unpack<RunDigest>(*bytes));
  }
  return work_->unstored(run, selection);
}

std::vector<PastBuild> Digests::history(const CaseRuns& runs, wire::TimerMethod timer) {
  constexpr std::chrono::seconds kPatience(5);
  catch_up(runs.app, kPatience);
  std::set<storage::RecordingKey> own;
  std::int64_t until = 0;
  for (const auto* side : {&runs.base, &runs.head}) {
    for (const StreamRef& run : *side) {
      own.insert(run.recording.key);
      until = std::max(until, run.recording.labels.started_unix_ns);
    }
  }
  const storage::SeriesRow series{
      0, runs.app, runs.scenario.value_or(""), runs.device.value_or(""), runs.stream, {}};
  std::vector<PastBuild> builds;
  for (const storage::BriefRow& row :
       storage::briefs_of_case(*work_->archive.reader(), series, static_cast<std::int64_t>(timer),
                               until, own.size() + kHistoryBuilds * kHistoryRunsPerBuild)) {
    if (own.contains(row.key)) continue;
    auto build = std::ranges::find(builds, row.build, &PastBuild::build);
    if (build == builds.end()) {
      if (builds.size() == kHistoryBuilds) break;
      build = builds.insert(builds.end(), {row.build, row.branch, {}, {}});
    }
    if (build->runs.size() == kHistoryRunsPerBuild) continue;
    build->runs.push_back(
        std::make_shared<const RunDigest>(analysis::unpack<RunDigest>(row.brief)));
    build->started_unix_ns.push_back(row.started_unix_ns);
  }
  return builds;
}

std::vector<analysis::Rename> Digests::renames(const std::string& app) {
  return renames_of(*work_->archive.reader(), app);
}

std::vector<analysis::Rename> renames_of(storage::Database& database, const std::string& app) {
  std::vector<analysis::Rename> renames;
  for (storage::RenameRow& row : storage::list_renames(database, app)) {
    renames.push_back({std::move(row.from), std::move(row.to)});
  }
  return renames;
}

void Digests::ensure_stored(const storage::RecordingRow& recording) { work_->store(recording.key); }

void Digests::wake() { work_->wake(); }

bool Digests::catch_up(const std::string& app, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (work_->store_next(app)) {
    if (std::chrono::steady_clock::now() > deadline) {
      return !storage::next_undigested(*work_->archive.reader(), app);
    }
  }
  return true;
}

void Digests::cancel() { work_->cancel(); }

}  // namespace framescope::live
