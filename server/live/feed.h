// The latest state of each connected recording. Ingest overwrites it and viewers look when they are
// ready, so neither ever waits for the other and nothing queues up.
#pragma once

#include <mutex>

#include "analysis/progress.h"

namespace framescope::live {

/// Safe from any thread.
class Feed {
 public:
  /// Each number changes when what it covers does, for as long as the recording has a viewer.
  struct Version {
    std::uint64_t anything = 0;
    /// Connected, disconnected or ended, or given a capture.
    std::uint64_t state = 0;
  };

  /// Disconnecting drops the recording's frames, which by then are all in the archive.
  void set_connected(const std::string& id, bool connected);
  void publish(const std::string& id, analysis::StreamId stream,
               std::shared_ptr<const analysis::RecentFrames> frames);
  void touch(const std::string& id, bool ended);
  /// For a change that viewers should hear of at once.
  void announce(const std::string& id) { touch(id, true); }

  /// Each returns how many viewers the recording now has.
  std::size_t add_viewer(const std::string& id);
  std::size_t remove_viewer(const std::string& id);

  [[nodiscard]] bool connected(const std::string& id) const;
  [[nodiscard]] Version version(const std::string& id) const;
  /// Null if the stream has had no frame since its recording connected.
  [[nodiscard]] std::shared_ptr<const analysis::RecentFrames> frames(
      const std::string& id, analysis::StreamId stream) const;

 private:
  using Streams = std::map<analysis::StreamId, std::shared_ptr<const analysis::RecentFrames>>;
  struct Entry {
    bool connected = false;
    std::size_t viewers = 0;
    Version version;
    Streams streams;
  };

  mutable std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace framescope::live
