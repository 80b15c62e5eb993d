// An entry lives while its recording is connected or viewed. Frames are freed outside the lock.
#include "live/feed.h"

namespace framescope::live {

void Feed::set_connected(const std::string& id, bool connected) {
  Streams dropped;
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[id];
  entry.connected = connected;
  dropped.swap(entry.streams);
  ++entry.version.anything;
  ++entry.version.state;
  if (!connected && entry.viewers == 0) entries_.erase(id);
}

void Feed::publish(const std::string& id, analysis::StreamId stream,
                   std::shared_ptr<const analysis::RecentFrames> frames) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  found->second.streams[stream].swap(frames);
  ++found->second.version.anything;
}

void Feed::touch(const std::string& id, bool ended) {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  ++found->second.version.anything;
  if (ended) ++found->second.version.state;
}

std::size_t Feed::add_viewer(const std::string& id) {
  const std::lock_guard lock(mutex_);
  return ++entries_[id].viewers;
}

std::size_t Feed::remove_viewer(const std::string& id) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[id];
  const std::size_t left = --entry.viewers;
  if (left == 0 && !entry.connected) entries_.erase(id);
  return left;
}

bool Feed::connected(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  return found != entries_.end() && found->second.connected;
}

Feed::Version Feed::version(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  return found == entries_.end() ? Version() : found->second.version;
}

std::shared_ptr<const analysis::RecentFrames> Feed::frames(const std::string& id,
                                                           analysis::StreamId stream) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return nullptr;
  const auto frames = found->second.streams.find(stream);
  return frames == found->second.streams.end() ? nullptr : frames->second;
}

}  // namespace framescope::live
