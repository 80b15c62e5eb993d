// What ingest talks to: the connection to an agent, and the rest of the server.
#pragma once

#include "analysis/progress.h"
#include "ingest/messages.h"

namespace framescope::ingest {

/// Called from any thread, and must not wait.
class Link {
 public:
  virtual ~Link() = default;
  virtual void send(Reply reply) = 0;
  /// Sends a Refusal and closes the connection. Later calls do nothing.
  virtual void refuse(const std::string& reason, bool retry) = 0;
};

/// Called from any thread, and must not wait. Each call names a recording.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void connected(const storage::RecordingRow& recording) = 0;
  /// Comes once all its frames are in stored summaries.
  virtual void disconnected(const std::string& id) = 0;
  virtual void new_frames(const std::string& id, analysis::StreamId stream,
                          std::shared_ptr<const analysis::RecentFrames> frames) = 0;
  /// A commit has changed the recording, and perhaps ended it.
  virtual void stored(const std::string& id, bool ended) = 0;
  virtual void captured(const std::string& id, const std::string& capture) = 0;
  /// `what` may quote a producer.
  virtual void problem(const std::string& id, const std::string& what) = 0;
};

}  // namespace framescope::ingest
