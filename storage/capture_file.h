// Reads and writes capture files, one entry at a time. docs/capture-format.md gives their layout.
#pragma once

#include <filesystem>

#include "schema/checked_capture.h"

namespace framescope::storage {

inline constexpr const char* kCaptureExtension = ".framescope-capture";
/// The largest capture, its JSON, and room for data that does not compress.
inline constexpr std::uint64_t kMaxCaptureFileBytes = 5ULL << 30;

/// Whether a file that starts with these bytes is a zip. Four are enough.
bool starts_like_capture_file(std::string_view start);

/// For one thread at a time. Every function throws capture::BadCapture.
class CaptureFile {
 public:
  /// Reads and checks the JSON, and sees that each blob has an entry of a likely size.
  explicit CaptureFile(const std::filesystem::path& file);
  ~CaptureFile();

  [[nodiscard]] const capture::CheckedCapture& capture() const;

  /// A blob's bytes, which have been compared with its size and hash.
  [[nodiscard]] std::string read(std::string_view hash) const;
  /// Good for as long as this file is.
  [[nodiscard]] capture::BlobReader reader() const {
    return [this](std::string_view hash) { return read(hash); };
  }
  /// Reads every blob and keeps none. Call it before storing or reporting anything.
  void check_blobs() const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

/// Replaces `file` only once the new one is whole. Throws std::runtime_error if it cannot be
/// written, and passes on what `reader` throws.
void write_capture_file(const std::filesystem::path& file, const capture::CheckedCapture& capture,
                        const capture::BlobReader& reader);

}  // namespace framescope::storage
