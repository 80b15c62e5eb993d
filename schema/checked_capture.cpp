// What must hold between a capture's parts, beyond its being a well-formed FlatBuffer.
#include "schema/checked_capture.h"

#include <xxhash.h>

#include <unordered_map>
#include <unordered_set>

#include "schema/capture_tables.h"
#include "schema/protocol.h"

namespace framescope::capture {
namespace {

constexpr CopyLimits kHeaderLimits{32U << 20, 1U << 18};
constexpr CopyLimits kFrameLimits{kMaxJsonBytes - kHeaderLimits.json_bytes,
                                  kMaxValues - kHeaderLimits.values};
constexpr std::size_t kHashDigits = 32;
constexpr std::uint32_t kMaxAttributes = 256;
/// The server adds notes of its own to the agent's.
constexpr std::uint32_t kMaxNotes = 4 * wire::kMaxCaptureNotes;

void at_most(std::uint64_t count, std::uint64_t most, const char* what) {
  if (count <= most) return;
  throw BadCapture("it has " + std::to_string(count) + " " + what + ", over the limit of " +
                   std::to_string(most));
}

/// One item of a list, for naming it in an error.
struct Place {
  const char* list;
  std::uint32_t number = 0;

  [[noreturn]] void fail(const std::string& problem) const {
    throw BadCapture(std::string(list) + " " + std::to_string(number) + " " + problem);
  }
  void require(bool holds, const char* problem) const {
    if (!holds) fail(problem);
  }
  void names(const char* what, std::uint32_t reference, const auto* items) const {
    if (reference <= items->size()) return;
    fail("names " + std::string(what) + " " + std::to_string(reference) + ", but the frame has " +
         std::to_string(items->size()));
  }
};

void each(const char* name, const auto* items, const auto& check) {
  Place place{name};
  for (const auto* one : *items) {
    ++place.number;
    check(*one, place);
  }
}

void check_blobs(const Frame& frame) {
  at_most(frame.blobs()->size(), wire::kMaxCaptureBlobs, "blobs");
  std::unordered_map<std::string_view, std::uint64_t> sizes;
  std::uint64_t total = 0;
  each("blob", frame.blobs(), [&](const Blob& blob, const Place& place) {
    if (blob.hash() == nullptr) return;
    const std::string_view hash = text(blob.hash());
    place.require(hash.size() == kHashDigits &&
                      hash.find_first_not_of("0123456789abcdef") == std::string_view::npos,
                  "has a hash that is not 32 lower-case hex digits");
    at_most(blob.size(), wire::kMaxBlobBytes, "bytes in one blob");
    const auto placed = sizes.try_emplace(hash, blob.size());
    place.require(placed.first->second == blob.size(), "has another's hash but not its size");
    if (placed.second) total += blob.size();
  });
  at_most(total, wire::kMaxCaptureBytes, "bytes of pictures and data");
}

void check_pictures(const Frame& frame) {
  each("picture", frame.pictures(), [&](const Picture& picture, const Place& place) {
    place.names("blob", picture.blob(), frame.blobs());
    place.require(picture.component() <= Component::Float32,
                  "has a component that is not for pictures");
    place.require(picture.channels() >= 1 && picture.channels() <= 4,
                  "does not have 1 to 4 channels");
    for (const std::uint32_t side : {picture.width(), picture.height()}) {
      place.require(side != 0, "has a side of 0");
      at_most(side, wire::kMaxPictureSide, "texels along a picture's side");
    }
    const std::uint64_t bytes =
        size_of(picture.component()) * picture.channels() * picture.width() * picture.height();
    const Blob* blob = kept_blob(frame, picture.blob());
    if (blob != nullptr && blob->size() != bytes) {
      place.fail("takes " + std::to_string(bytes) + " bytes, but its blob has " +
                 std::to_string(blob->size()));
    }
  });
  each("texture", frame.textures(), [&](const Texture& texture, const Place& place) {
    for (const Plane* plane : *texture.planes()) {
      place.names("picture", plane->picture(), frame.pictures());
      place.names("blob", plane->original(), frame.blobs());
    }
  });
}

void check_data(const Frame& frame) {
  std::unordered_set<std::uint32_t> ids;
  each("target", frame.targets(), [&](const Target& target, const Place& place) {
    place.require(ids.insert(target.id()).second, "has the id of another");
  });
  each("buffer", frame.buffers(), [&](const Buffer& buffer, const Place& place) {
    place.names("blob", buffer.blob(), frame.blobs());
    const Blob* blob = kept_blob(frame, buffer.blob());
    place.require(blob == nullptr || (buffer.offset() <= buffer.size() &&
                                      blob->size() <= buffer.size() - buffer.offset()),
                  "has bytes past its own end");
  });
  each("program", frame.programs(), [&](const Program& program, const Place& place) {
    for (const Shader* shader : *program.shaders()) {
      place.names("blob", shader->blob(), frame.blobs());
    }
  });
  each("layout", frame.layouts(), [&](const Layout& layout, const Place& place) {
    for (const Field* field : *layout.fields()) {
      place.require(field->rows() <= 4 && field->columns() <= 4, "has a field larger than 4×4");
    }
  });
  each("geometry", frame.geometries(), [&](const Geometry& geometry, const Place& place) {
    place.names("buffer", geometry.index_buffer(), frame.buffers());
    place.require(geometry.index_bytes() <= 2 || geometry.index_bytes() == 4,
                  "has indices that are not of 1, 2 or 4 bytes");
    at_most(geometry.attributes()->size(), kMaxAttributes, "attributes in one geometry");
    for (const Attribute* attribute : *geometry.attributes()) {
      place.names("buffer", attribute->buffer(), frame.buffers());
      place.require(attribute->components() >= 1 && attribute->components() <= 4,
                    "has an attribute that does not have 1 to 4 components");
    }
  });
  for (const std::uint32_t group : *frame.device()) {
    Place{"device", 1}.names("state group", group, frame.state_groups());
  }
}

void check_draw(const Frame& frame, const Draw& draw, const Place& place) {
  place.names("program", draw.program(), frame.programs());
  place.names("geometry", draw.geometry(), frame.geometries());
  place.names("buffer", draw.indirect(), frame.buffers());
  for (const std::uint32_t group : *draw.state()) {
    place.names("state group", group, frame.state_groups());
  }
  for (const Block* block : *draw.blocks()) {
    place.names("layout", block->layout(), frame.layouts());
    place.names("buffer", block->buffer(), frame.buffers());
  }
  for (const Input* input : *draw.inputs()) {
    place.names("texture", input->texture(), frame.textures());
    place.names("state group", input->sampler(), frame.state_groups());
  }
  for (const std::uint32_t picture : *draw.pictures()) {
    place.names("picture", picture, frame.pictures());
  }
}

void check_work(const Frame& frame) {
  at_most(frame.passes()->size(), wire::kMaxCapturePasses, "passes");
  at_most(frame.draws()->size(), wire::kMaxCaptureDraws, "draws");
  std::uint64_t draws = 0;
  each("pass", frame.passes(), [&](const Pass& pass, const Place& place) {
    draws += pass.draw_count();
    for (const Output* output : *pass.outputs()) {
      place.names("picture", output->before(), frame.pictures());
      place.names("picture", output->after(), frame.pictures());
    }
  });
  if (draws != frame.draws()->size()) {
    throw BadCapture("its passes count " + std::to_string(draws) + " draws, but it has " +
                     std::to_string(frame.draws()->size()));
  }
  each("draw", frame.draws(),
       [&](const Draw& draw, const Place& place) { check_draw(frame, draw, place); });
}

}  // namespace

CheckedFrame::CheckedFrame(std::string_view bytes)
    : bytes_(std::make_shared<const std::string>(
          verified_copy(bytes, table_type("Frame"), kFrameLimits))) {
  check_blobs(**this);
  check_pictures(**this);
  check_data(**this);
  check_work(**this);
}

CheckedCapture::CheckedCapture(std::string_view header, CheckedFrame frame)
    : frame_(std::move(frame)) {
  const TableType& type = table_type("Capture");
  std::string copy = verified_copy(header, type, kHeaderLimits, {"frame"});
  if (GetCapture(copy.data())->history()->size() != frame_->passes()->size()) {
    copy = verified_copy(copy, type, kHeaderLimits, {"history"});
  }
  flatbuffers::GetMutableRoot<flatbuffers::Table>(copy.data())
      ->SetField(Capture::VT_VERSION, kVersion);
  header_ = std::make_shared<const std::string>(std::move(copy));

  const Capture& checked = this->header();
  if (!wire::is_recording_id(text(checked.id()))) {
    throw BadCapture("its id is not 16 lower-case hex digits");
  }
  if (!text(checked.recording()).empty() && !wire::is_recording_id(text(checked.recording()))) {
    throw BadCapture("its recording's id is not 16 lower-case hex digits");
  }
  at_most(checked.notes()->size(), kMaxNotes, "notes");
}

std::string hash_of(std::string_view bytes) {
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data(), bytes.size()));
  constexpr const char* kHex = "0123456789abcdef";
  std::string digits;
  for (const unsigned char byte : hash.digest) digits += {kHex[byte >> 4], kHex[byte & 15]};
  return digits;
}

std::string read_blob(const Blob& blob, const BlobReader& reader) {
  std::string bytes = reader(text(blob.hash()));
  if (bytes.size() != blob.size()) {
    throw BadCapture("blob " + blob.hash()->str() + " has " + std::to_string(bytes.size()) +
                     " bytes, not " + std::to_string(blob.size()));
  }
  return bytes;
}

std::size_t size_of(Component component) {
  if (component <= Component::Sint8) return 1;
  if (component <= Component::Sint16 || component == Component::Float16) return 2;
  return component == Component::Float64 ? 8 : 4;
}

}  // namespace framescope::capture
