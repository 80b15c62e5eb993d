// The protocol's version and limits, and the layouts of the two files that hold wire messages.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace framescope::wire {

inline constexpr std::uint32_t kProtocolVersion = 1;
inline constexpr const char* kIngestPath = "/api/v1/ingest";
inline constexpr std::uint16_t kDefaultPort = 7411;
/// Where a device that cannot dial out listens for a relay.
inline constexpr std::uint16_t kDefaultDevicePort = 7412;

inline constexpr std::size_t kMaxMessageBytes = 16U << 20;
inline constexpr std::size_t kMaxHelloBytes = 64U << 10;
/// One tier of one batch, inflated.
inline constexpr std::size_t kMaxTierBytes = 32U << 20;
/// All tiers of one segment, inflated.
inline constexpr std::size_t kMaxSegmentBytes = 256U << 20;
inline constexpr std::uint32_t kMaxBatchesInSegment = 4096;
inline constexpr int kMaxWindowLog = 23;
/// A name, label, property or event text.
inline constexpr std::size_t kMaxTextBytes = 1024;
inline constexpr std::uint32_t kMaxStreams = 1024;

/// What a capture keeps, uncompressed and counting each blob once.
inline constexpr std::uint64_t kLeastCaptureBytes = 1U << 20;
inline constexpr std::uint64_t kUsualCaptureBytes = 1U << 30;
inline constexpr std::uint64_t kMaxCaptureBytes = 4ULL << 30;
/// A capture's `Frame`, which counts in its budget.
inline constexpr std::size_t kMaxCaptureFrameBytes = 128U << 20;
inline constexpr std::size_t kMaxBlobBytes = 1U << 30;
inline constexpr std::uint32_t kMaxCaptureBlobs = 1U << 18;
inline constexpr std::uint32_t kMaxCaptureDraws = 1U << 18;
inline constexpr std::uint32_t kMaxCapturePasses = 1U << 14;
/// In each of a `Frame`'s other lists.
inline constexpr std::uint32_t kMaxCaptureItems = 1U << 20;
inline constexpr std::uint32_t kMaxCaptureNotes = 64;
inline constexpr std::uint32_t kMaxPictureSide = 1U << 15;
/// The longer side of a reduced picture.
inline constexpr std::uint32_t kReducedPictureSide = 512;
inline constexpr std::size_t kChunkBytes = 256U << 10;
inline constexpr std::size_t kMaxPreviewBytes = 256U << 20;
/// Of one recording: those that wait for their frame or are being sent.
inline constexpr std::uint32_t kMaxPendingCaptures = 64;

/// 16 lower-case hex digits. A capture's id has the same form.
constexpr bool is_recording_id(std::string_view id) {
  return id.size() == 16 && id.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

/// A recording file is this magic, then messages, each after its size as a little-endian uint32:
/// a Hello, the batches in order, any captures (each a CaptureOffer and its Payloads), and perhaps
/// an End.
inline constexpr std::array<char, 8> kRecordingMagic = {'F', 'S', 'R', 'E', 'C', '0', '1', '\n'};
inline constexpr const char* kRecordingExtension = ".framescope-recording";

/// A spool file, named RECORDING.spool, is a SpoolHeader, then kMaxHelloBytes that start with the
/// Hello message, then a ring of `capacity` bytes. The ring holds the unacknowledged Batch messages
/// from `head` to `tail`, each after its size as a uint32; both wrap at any byte. The agent moves
/// `tail` only over whole messages, so the file is sound whenever its process dies. It holds an
/// exclusive flock on the file while it runs. The layout is private to one machine and version.
inline constexpr std::array<char, 8> kSpoolMagic = {'F', 'S', 'S', 'P', 'L', '0', '1', '\n'};
inline constexpr const char* kSpoolExtension = ".spool";

/// While the server cannot be reached, and when its program ends, the agent adds the captures that
/// the server lacks to RECORDING.captures, beside the spool. That holds messages as a recording
/// file does, but with no magic: for each capture a CaptureOffer, then Payloads with all its blobs.
inline constexpr const char* kCapturesExtension = ".captures";

enum class SpoolState : std::uint32_t {
  /// Nothing drawn yet. A process that ends here leaves no recording.
  kIdle,
  kRecording,
  /// The last batch is written.
  kStopped,
  /// The last batch is written, because FRAMESCOPE_FRAMES was reached.
  kFrameLimit,
};

struct SpoolHeader {
  std::array<char, 8> magic;
  std::uint64_t capacity;
  /// Bytes ever removed and ever written: a position in the ring is one of these modulo `capacity`.
  std::uint64_t head;
  std::uint64_t tail;
  std::uint32_t hello_size;
  SpoolState state;
};

/// An event of this name starts the region that its text names, or with no text ends it.
inline constexpr const char* kRegionEvent = "Region";
/// The counters that hold the device's readings, in the order of framescope_sensor. Where a device
/// has several of one sensor, "/" and its number from 1 follow.
inline constexpr std::array<std::string_view, 9> kSensorCounters = {
    "device/thermal_state", "device/temperature", "device/cpu_clock",
    "device/gpu_clock",     "device/cpu_limit",   "device/gpu_limit",
    "device/battery",       "device/power",       "device/charging"};
inline constexpr std::uint32_t kMaxSensorNumber = 8;
/// Of one recording.
inline constexpr std::size_t kMaxTags = 32;

}  // namespace framescope::wire
