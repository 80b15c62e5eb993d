// A stored capture never changes, and no other ever has its key.
#include "live/capture_cache.h"

#include "analysis/packing.h"

namespace framescope::live {

CaptureCache::CaptureCache(storage::Archive& archive)
    : reader_([this, &archive](std::string_view hash) {
        check_not_cancelled();
        return storage::read_blob(archive, hash);
      }),
      captures_(kCaptureBytes,
                [](const capture::CheckedCapture& capture) {
                  return capture.header_bytes().size() + capture.frame().bytes().size();
                }),
      documents_(kDocumentBytes,
                 [](const std::shared_ptr<const std::string>& text) { return text->capacity(); }) {}

capture::CheckedCapture CaptureCache::open(const storage::CaptureRow& row) {
  return captures_.get(row.key, [&] {
    return capture::CheckedCapture(analysis::decompress(row.header),
                                   capture::CheckedFrame(reader_(row.frame)));
  });
}

std::shared_ptr<const std::string> CaptureCache::document(
    const storage::CaptureRow& row, const std::string& name,
    const std::function<std::string()>& make) {
  return documents_.get({row.key, name},
                        [&] { return std::make_shared<const std::string>(make()); });
}

void CaptureCache::check_not_cancelled() const {
  if (cancelled_) throw std::runtime_error("the server is shutting down");
}

}  // namespace framescope::live
