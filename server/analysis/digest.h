// A digest: one run, which is one stream of one recording, reduced to what can be compared.
#pragma once

#include <map>

#include "analysis/digest_figure.h"
#include "analysis/metric_catalogue.h"
#include "analysis/sensors.h"

namespace framescope::analysis {

/// Stored digests of another version are made again, where their frames remain. Changing a `fields`
/// list needs more than this: see packing.h.
inline constexpr std::int64_t kDigestVersion = 1;

/// Which of a run's frames to use. The default is the whole run.
struct Selection {
  /// Inclusive.
  std::optional<FrameNumber> from_frame = {};
  std::optional<FrameNumber> to_frame = {};
  std::optional<std::string> region = {};
  /// How many of the chosen frames to leave out first. If it is not given, it is 0 with
  /// `from_frame`, and else found from the frames.
  std::optional<std::int64_t> warmup = {};

  bool operator==(const Selection&) const = default;
};

/// By the ids of `count_kinds`. One that is missing is unknown.
using Amounts = std::map<std::string, Amount, std::less<>>;

struct CountKind {
  std::string id;
  std::string name;
  Unit unit = Unit::kCount;
  /// Worked out from formats and sizes.
  bool estimate = false;
};

/// A frame's: the catalogue's counts by their ids, such as "draws" and "vertices", with
/// "upload_bytes" and "memory_bytes" for the totals. A program's counters are "counter:NAME".
std::span<const CountKind> frame_count_kinds();
/// A pass's: "draws", "vertices", "clears", "dispatches" and "target_pixels".
std::span<const CountKind> pass_count_kinds();

struct ProgramUse {
  std::string name;
  /// A hash of its shaders; 0 if it is unknown.
  std::uint64_t code = 0;

  bool operator==(const ProgramUse&) const = default;
  static void fields(auto& self, auto& io) { io(self.name, self.code); }
};

/// What a pass is recognised by in another build.
struct PassTraits {
  wire::PassKind kind{};
  /// Its explicit key, else its label path; empty if it has neither.
  std::string label;
  bool keyed = false;
  /// Its first target's label, "screen", or empty.
  std::string target_label;
  /// Of all its targets.
  std::string formats;
  std::uint32_t level = 0;
  std::uint32_t layer = 0;
  /// Its target's area over the screen's; 0 if it is unknown.
  double scale = 0;
  /// Hashes of the kinds and formats of the passes whose work it reads, and that read its work.
  std::uint64_t sources = 0;
  std::uint64_t readers = 0;
  /// A hash of the formats of all that it reads.
  std::uint64_t inputs = 0;
  /// Of one member.
  double draws = 0;
  double vertices = 0;
  double clears = 0;
  /// Its programs' known hashes, rising. They only ever choose between passes otherwise alike.
  std::vector<std::uint64_t> codes;

  static void fields(auto& self, auto& io) {
    io(self.kind, self.label, self.keyed, self.target_label, self.formats, self.level, self.layer,
       self.scale, self.sources, self.readers, self.inputs, self.draws, self.vertices, self.clears,
       self.codes);
  }
};

/// A pass, a group of passes that cannot be told apart, or the making of mipmaps.
struct PassDigest {
  /// Its identity in its app and scenario. `identify` sets it.
  std::string key;
  /// Unique in the run.
  std::string name;
  PassTraits traits;
  std::optional<std::string> target;
  std::optional<std::uint32_t> width;
  std::optional<std::uint32_t> height;
  /// A group's times and counts are sums over its members.
  std::uint32_t members = 1;
  /// Its members' places in the usual frame, from 0. Empty if that lacks it, and for mipmaps.
  std::vector<std::uint32_t> places;
  /// A frame that has it, and its first member's id there.
  FrameNumber sample_frame = 0;
  PassId sample_id{};
  /// The share of frames that have it.
  double share = 1;
  std::optional<Figure> gpu;
  std::optional<Figure> cpu;
  /// Its GPU time is a difference of runs, in which 0 is a time that noise hid.
  bool differenced = false;
  /// When it usually begins, from the frame's first work: on the GPU if that is known.
  std::optional<double> offset_ms;
  Amounts counts;
  /// Null if its draws were not kept.
  std::optional<std::vector<ProgramUse>> programs;

  static void fields(auto& self, auto& io) {
    io(self.key, self.name, self.traits, self.target, self.width, self.height, self.members,
       self.places, self.share, self.gpu, self.cpu, self.differenced, self.offset_ms, self.counts,
       self.programs, self.sample_frame, self.sample_id);
  }
};

/// What a run's times depend on, besides the build. Empty text is unknown.
struct Platform {
  /// The method of most frames. GPU readings taken by another are left out.
  wire::TimerMethod timer{};
  std::string gpu;
  std::string driver;
  std::string api;
  bool software = false;
  /// Of the screen, or else of the last target written; 0 if it is unknown.
  std::uint32_t width = 0;
  std::uint32_t height = 0;

  static void fields(auto& self, auto& io) {
    io(self.timer, self.gpu, self.driver, self.api, self.software, self.width, self.height);
  }
};

struct RunDigest {
  /// The frames that were used. The first and last are 0 if there are none.
  std::int64_t frames = 0;
  FrameNumber first_frame = 0;
  FrameNumber last_frame = 0;
  /// Those of the selection that were left out.
  std::int64_t warmup_frames = 0;
  std::int64_t captured_frames = 0;
  std::int64_t interrupted_frames = 0;
  std::int64_t lost_frames = 0;
  /// Of `frames`, those whose passes were shed. They count for the frame's times only.
  std::int64_t frames_without_passes = 0;
  /// The recording had ended when this was made.
  bool ended = true;

  Platform platform;
  /// Of `frames`.
  Throttling throttling;
  std::optional<Figure> frame;
  std::optional<Figure> cpu;
  std::optional<Figure> gpu;
  Amounts counts;
  /// In the order of the frame.
  std::vector<PassDigest> passes;
  /// In order of first use: all that the recording has, whatever the selection.
  std::vector<std::string> regions;

  static void fields(auto& self, auto& io) {
    io(self.frames, self.first_frame, self.last_frame, self.warmup_frames, self.captured_frames,
       self.lost_frames, self.frames_without_passes, self.ended, self.platform, self.frame,
       self.cpu, self.gpu, self.counts, self.passes, self.regions);
    io.added(self.interrupted_frames, self.throttling);
  }
};

using DigestRef = std::shared_ptr<const RunDigest>;

}  // namespace framescope::analysis
