// Stored captures, opened. What is slow to work out of them is kept for the next request.
#pragma once

#include <atomic>

#include "live/cache.h"
#include "schema/checked_capture.h"
#include "storage/captures.h"

namespace framescope::live {

/// Safe from any thread. Its functions read the disk and may be slow.
class CaptureCache {
 public:
  static constexpr std::size_t kCaptureBytes = 256U << 20;
  static constexpr std::size_t kDocumentBytes = 128U << 20;

  explicit CaptureCache(storage::Archive& archive);

  capture::CheckedCapture open(const storage::CaptureRow& row);
  /// The text that `make` gives for this capture, which `name` tells from its others.
  std::shared_ptr<const std::string> document(const storage::CaptureRow& row,
                                              const std::string& name,
                                              const std::function<std::string()>& make);
  /// Reads the archive's blobs.
  [[nodiscard]] const capture::BlobReader& reader() const { return reader_; }

  /// Makes long work throw from now on, so that shutting down need not wait for it.
  void cancel() { cancelled_ = true; }
  void check_not_cancelled() const;

 private:
  capture::BlobReader reader_;
  Cache<std::int64_t, capture::CheckedCapture> captures_;
  Cache<std::pair<std::int64_t, std::string>, std::shared_ptr<const std::string>> documents_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace framescope::live
