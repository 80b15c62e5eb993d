// One live viewer of a stream, without its socket: decides what it is due, and composes that.
#pragma once

#include "api/request.h"
#include "api/service.h"

namespace framescope::api {

/// For one thread at a time. Its recording is watched while it exists.
class Viewer {
 public:
  using Clock = std::chrono::steady_clock;
  /// How often to ask what is due, which is also the highest rate of frames.
  static constexpr auto kInterval = std::chrono::microseconds(33334);

  /// Reads the disk. Throws live::NotFound or HttpError.
  Viewer(Service& service, const Request& request);
  ~Viewer();
  Viewer(const Viewer&) = delete;
  Viewer& operator=(const Viewer&) = delete;

  /// The client has taken the last frame.
  void ready_for_frame() { ready_ = true; }
  /// Whether `messages` may have any. It never waits.
  [[nodiscard]] bool may_be_due(Clock::time_point now) const;
  /// Reads the disk.
  std::vector<std::string> messages(Clock::time_point now);

 private:
  /// One kind of message.
  struct Topic {
    /// The feed's version when it was last looked at.
    std::optional<std::uint64_t> version;
    Clock::time_point not_before;

    [[nodiscard]] bool due(std::uint64_t current, Clock::time_point now) const {
      return version != current && now >= not_before;
    }
  };

  Service& service_;
  analysis::Nanoseconds smoothing_;
  live::StreamRef ref_;
  bool ended_ = false;
  bool ready_ = true;
  Topic recording_;
  Topic frame_;
  Topic metrics_;
  std::uint64_t state_ = 0;
  std::string recording_sent_;
  analysis::FrameNumber frame_sent_ = 0;
  analysis::FrameNumber metrics_sent_ = 0;
};

}  // namespace framescope::api
