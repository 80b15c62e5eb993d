// A capture that has been verified, and its JSON. Storage and analysis both build on it; the agent
// does not link it.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "schema/capture_generated.h"

namespace framescope::capture {

/// Of the capture file's format: what `Capture.version` holds.
inline constexpr std::uint32_t kVersion = 1;
/// A capture as JSON, which spells out whatever its FlatBuffer shares.
inline constexpr std::size_t kMaxJsonBytes = 512U << 20;

/// The input is not a capture that we can use. The message is a clause, such as "draw 3 names
/// program 9, but there are 2". It is valid UTF-8, and may quote the input.
class BadCapture : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A `Frame` in which every list is present, every reference and enum is in range, every text is
/// UTF-8, each picture's size is its blob's, and the passes' draws add up to the frame's. Texts and
/// tables may be absent, a reference may be 0, a blob may lack its hash and a target its
/// definition. Offsets into buffers are the program's own, and may lie anywhere. Cheap to copy.
class CheckedFrame {
 public:
  /// `bytes` is a FlatBuffer from anyone, at any alignment. Throws BadCapture.
  explicit CheckedFrame(std::string_view bytes);

  const Frame& operator*() const { return *flatbuffers::GetRoot<Frame>(bytes_->data()); }
  const Frame* operator->() const { return &**this; }
  /// The frame to store: equal frames have equal bytes, whether sent or imported.
  [[nodiscard]] std::string_view bytes() const { return *bytes_; }

 private:
  std::shared_ptr<const std::string> bytes_;
};

/// The frame is kept apart from its header, so that it can be stored once. Cheap to copy.
class CheckedCapture {
 public:
  /// `header` is a FlatBuffer whose root is `Capture`; its `frame` is ignored. It needs an id. A
  /// history of the wrong length is dropped, and the version is set. Throws BadCapture.
  CheckedCapture(std::string_view header, CheckedFrame frame);
  /// Ignores fields that it does not know. Throws BadCapture.
  static CheckedCapture from_json(const std::string& json);

  /// Its lists are present and its texts are UTF-8. Its own `frame` is null.
  [[nodiscard]] const Capture& header() const { return *GetCapture(header_->data()); }
  [[nodiscard]] std::string_view header_bytes() const { return *header_; }
  [[nodiscard]] const CheckedFrame& frame() const { return frame_; }

  /// With every list and number present, and enums by name.
  [[nodiscard]] std::string json() const;

 private:
  std::shared_ptr<const std::string> header_;
  CheckedFrame frame_;
};

/// Gives the bytes of the blob with this hash, or throws.
using BlobReader = std::function<std::string(std::string_view hash)>;

/// What `Blob.hash` holds for these bytes.
std::string hash_of(std::string_view bytes);

/// The bytes of a blob that has a hash. Throws BadCapture unless they have its size.
std::string read_blob(const Blob& blob, const BlobReader& reader);

/// Of one number or, for the packed components, of the whole vector.
std::size_t size_of(Component component);

/// An absent text reads as empty.
inline std::string_view text(const flatbuffers::String* string) {
  return string == nullptr ? std::string_view() : std::string_view(string->c_str(), string->size());
}

/// The item that a checked reference names, or null for 0.
template <class T>
const T* item(const flatbuffers::Vector<flatbuffers::Offset<T>>* list, std::uint32_t reference) {
  return reference == 0 ? nullptr : list->Get(reference - 1);
}

/// The blob that a checked reference names, or null if there is none or its bytes were left out.
inline const Blob* kept_blob(const Frame& frame, std::uint32_t reference) {
  const Blob* blob = item(frame.blobs(), reference);
  return blob != nullptr && blob->hash() != nullptr ? blob : nullptr;
}

/// The same for a picture.
inline const Picture* kept_picture(const Frame& frame, std::uint32_t reference) {
  const Picture* picture = item(frame.pictures(), reference);
  return picture != nullptr && kept_blob(frame, picture->blob()) != nullptr ? picture : nullptr;
}

}  // namespace framescope::capture
