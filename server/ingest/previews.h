// Live pictures of targets. An agent is asked for one at a time, so viewers take turns or share.
#pragma once

#include <atomic>
#include <deque>

#include "ingest/pending.h"

namespace framescope::ingest {

struct Preview {
  enum class State { kWaiting, kDone, kRefused, kLate };

  PreviewWant want;
  Clock::time_point deadline;
  /// Once this is no longer kWaiting, nothing changes and any thread may read the rest.
  std::atomic<State> state = State::kWaiting;
  /// Unless it is done: why not, as a sentence.
  std::string problem;
  analysis::Texels texels;
};

/// Safe from any thread. No function waits.
class Previews {
 public:
  /// For the program's next frame, and then for each part.
  static constexpr auto kPatience = std::chrono::seconds(5);
  /// Different pictures of one recording.
  static constexpr std::size_t kMaxWaiting = 16;

  /// Throws Unavailable. The picture is forgotten if the result is let go before its turn.
  std::shared_ptr<const Preview> ask(const std::string& recording, const PreviewWant& want,
                                     Clock::time_point now);

  void connected(const std::string& recording, std::shared_ptr<Link> link);
  void disconnected(const std::string& recording);
  /// Throws analysis::Malformed.
  void take(const std::string& recording, const PreviewMessage& part, Clock::time_point now);
  /// Call it a few times a second.
  void age(Clock::time_point now);

 private:
  struct Line {
    std::shared_ptr<Link> link;
    /// The agent has been asked for the first, with this serial.
    std::deque<std::shared_ptr<Preview>> waiting;
    std::uint32_t serial = 0;
  };

  void ask_agent(Line& line);
  void end_first(Line& line, Preview::State state, std::string problem);

  std::mutex mutex_;
  std::map<std::string, Line> lines_;
  /// Not for each connection, since an agent may answer an old one's request on the next.
  std::uint32_t last_serial_ = 0;
};

}  // namespace framescope::ingest
