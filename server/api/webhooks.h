// Tells the team's webhooks of step changes in trends, once each, on a thread of its own.
#pragma once

#include <memory>

#include "api/config.h"
#include "storage/archive.h"
#include "storage/catalog.h"

namespace framescope::api {

/// Safe from any thread. With no webhook configured it does nothing.
class Webhooks {
 public:
  /// Both must outlive it.
  Webhooks(storage::Archive& archive, const Config& config);
  /// Breaks off a call that is under way. It is made again at the next start.
  ~Webhooks();

  /// The recording's digests have been stored, which may confirm a step. Never waits.
  void digested(storage::RecordingKey recording);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace framescope::api
