// What a recording's threads share: its clock, names, streams, properties and the server's wishes.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>

#include "core/capture/requests.h"
#include "core/device_log.h"
#include "core/frame_clues.h"
#include "core/names.h"
#include "core/platform.h"
#include "core/presentations.h"
#include "core/settings.h"
#include "schema/protocol.h"

namespace framescope::core {

struct Stream {
  framescope_name_id name;
  framescope_name_id api;
  framescope_name_id renderer;
  /// Set last, once the fields above can be read.
  std::atomic<bool> open;
  std::atomic<std::uint64_t> frames;
  /// When its last present returned, or it was opened.
  std::atomic<Nanoseconds> frame_began;
  /// When an interruption of this stream alone was last reported; 0 if none was.
  std::atomic<Nanoseconds> interrupted;
};

struct Property {
  std::atomic<framescope_name_id> key;
  std::atomic<framescope_name_id> value;
};

/// Every member is safe to use from any thread, and none locks or allocates.
class Registry {
 public:
  static constexpr std::size_t kMaxProperties = 64;

  Registry(Arena& arena, Clock clock, const Settings& settings);

  Nanoseconds origin() const { return origin_; }
  Nanoseconds now() const { return clock_() - origin_; }

  framescope_stream_id open_stream(const char* name, const char* api, const char* renderer);
  /// Null for an id that is not open.
  Stream* stream(framescope_stream_id id) const;
  std::uint32_t stream_count() const { return stream_count_.load(std::memory_order_relaxed); }
  /// Returns the frame's number, or 0 if it is past the frame limit.
  std::uint64_t count_present(Stream& stream);
  std::uint64_t presents() const { return presents_.load(std::memory_order_relaxed); }
  bool at_frame_limit() const { return presents_since_limit() > 0; }
  /// Counts the present that reached the limit.
  std::uint32_t presents_since_limit() const {
    return presents_since_limit_.load(std::memory_order_relaxed);
  }

  /// Stream 0 is every stream, later ones included.
  void set_presentation(framescope_stream_id id, Presentation given, bool detected);

  /// Stream 0 is every stream. `at` is 0 for now.
  void interrupt(framescope_stream_id id, wire::Interruption kind, Nanoseconds at,
                 const char* text);
  bool interrupted_since(const Stream& stream, Nanoseconds time) const {
    return std::max(interrupted_.load(), stream.interrupted.load()) > time;
  }

  void set_property(const char* key, const char* value);
  const std::array<Property, kMaxProperties>& properties() const { return properties_; }

  bool wants_detail() const {
    return (always_detailed_ || watched.load(std::memory_order_relaxed) ||
            requests.any_waiting()) &&
           !at_frame_limit();
  }

  /// Gives the wish an id, and returns that; 0 if too many are pending.
  std::uint64_t request_capture(Wish wish);

  const Capacities capacities;
  const framescope_allocator capture_allocator;
  Names names;
  Requests requests;
  Presentations presentations;
  FrameClues frame_clues;
  DeviceLog device;
  std::atomic<std::uint32_t> last_capture = 0;
  std::atomic<framescope_target_id> last_target = 0;
  std::atomic<std::uint32_t> last_context = 0;
  std::atomic<bool> watched = false;
  std::atomic<std::uint32_t> retime_requests = 0;

 private:
  Clock clock_;
  Nanoseconds origin_;
  bool always_detailed_;
  std::uint64_t frame_limit_;
  std::atomic<std::uint64_t> presents_ = 0;
  std::atomic<std::uint32_t> presents_since_limit_ = 0;
  std::atomic<Nanoseconds> interrupted_{};
  std::span<Stream> streams_;
  std::atomic<std::uint32_t> stream_count_ = 0;
  std::array<Property, kMaxProperties> properties_{};
};

}  // namespace framescope::core
