// Builds the FlatBuffers of a small capture.
#include "shot.h"

#include <zstd.h>

#include <random>

#include "schema/checked_capture.h"
#include "schema/protocol.h"

namespace framescope::testing {
namespace {

using flatbuffers::FlatBufferBuilder;

constexpr std::uint32_t kWidth = 256;

std::uint32_t height_of(const std::string& picture) {
  return static_cast<std::uint32_t>(picture.size() / 4 / kWidth);
}

template <class T>
auto list(FlatBufferBuilder& b, std::initializer_list<flatbuffers::Offset<T>> items) {
  return b.CreateVector(items.begin(), items.size());
}

auto vector_of(FlatBufferBuilder& b, const std::string& bytes) {
  return b.CreateVector(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

}  // namespace

std::string noise(std::size_t size, std::uint32_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> words(size / 8 + 1);
  for (std::uint64_t& word : words) word = random();
  return {reinterpret_cast<const char*>(words.data()), size};
}

std::string zstd_frame(std::string_view bytes) {
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), 1));
  return frame;
}

Shot::Shot(const std::string& picture, const std::vector<std::string>& others) : blobs{picture} {
  using namespace capture;
  blobs.insert(blobs.end(), others.begin(), others.end());
  FlatBufferBuilder b;
  std::vector<flatbuffers::Offset<Blob>> named;
  named.reserve(blobs.size() + 1);
  for (const std::string& blob : blobs) {
    named.push_back(CreateBlobDirect(b, hash_of(blob).c_str(), blob.size()));
  }
  named.push_back(CreateBlob(b, 0, 4));
  const std::vector outputs = {CreateOutput(b, 1, 0, Aspect::Color, 0, 0, 0, 1)};
  const auto pass = [&](const decltype(outputs)* written) {
    return CreatePassDirect(b, capture::PassKind::Render, nullptr, nullptr, nullptr, false, written,
                            nullptr, false, 1);
  };
  const auto screen = CreateTargetDirect(b, 1, capture::TargetKind::Screen, nullptr, "RGBA8",
                                         kWidth, height_of(picture), 1, 1, 1);
  b.Finish(
      CreateFrame(b, b.CreateVector(named),
                  list(b, {CreatePicture(b, 1, Component::Unorm8, 4, kWidth, height_of(picture))}),
                  list(b, {screen}), 0, 0, 0, 0, 0, 0, list(b, {pass(nullptr), pass(&outputs)}),
                  list(b, {CreateDraw(b), CreateDraw(b)})));
  blobs.insert(blobs.begin(), bytes_of(b));
}

std::vector<wire::BlobId> Shot::blob_ids() const {
  std::vector<wire::BlobId> ids;
  for (const std::string& blob : blobs) {
    const std::string hash = capture::hash_of(blob);
    ids.emplace_back(std::stoull(hash.substr(0, 16), nullptr, 16),
                     std::stoull(hash.substr(16), nullptr, 16), blob.size());
  }
  return ids;
}

std::string Shot::offer(const std::vector<wire::BlobId>& ids) const {
  FlatBufferBuilder b;
  const std::vector notes = {b.CreateString("A note.")};
  return message(
      b, wire::CreateCaptureOfferDirect(b, id.c_str(), wire::When::Work, 1, frame, 1, first_pass,
                                        static_cast<std::int64_t>(frame) * 1'000'000'000,
                                        50'000'000, -1, 1 << 20, &notes, &ids));
}

std::vector<ShotChunk> Shot::chunks() const {
  std::vector<ShotChunk> all;
  for (std::uint32_t blob = 0; blob < blobs.size(); ++blob) {
    for (std::size_t at = 0; at < blobs[blob].size(); at += wire::kChunkBytes) {
      all.push_back({blob, at, zstd_frame(blobs[blob].substr(at, wire::kChunkBytes))});
    }
  }
  return all;
}

std::string Shot::payload(const std::vector<ShotChunk>& chunks) const {
  FlatBufferBuilder b;
  std::vector<flatbuffers::Offset<wire::Chunk>> made;
  made.reserve(chunks.size());
  for (const ShotChunk& chunk : chunks) {
    made.push_back(wire::CreateChunk(b, chunk.blob, chunk.offset, vector_of(b, chunk.data)));
  }
  return message(b, wire::CreatePayloadDirect(b, id.c_str(), &made));
}

std::string encode_status(const std::string& capture, wire::CaptureState state,
                          const std::string& reason, std::uint32_t draws) {
  FlatBufferBuilder b;
  return message(b, wire::CreateCaptureStatusDirect(b, capture.c_str(), wire::When::Numbered, state,
                                                    reason.c_str(), draws, 2 * draws));
}

std::string encode_preview(std::uint32_t serial, const std::string& picture, std::size_t offset,
                           const std::string& problem) {
  FlatBufferBuilder b;
  return message(
      b, wire::CreatePreviewPart(
             b, serial, b.CreateString(problem), 0, 4, kWidth, height_of(picture), true, offset,
             vector_of(b, zstd_frame(picture.substr(offset, wire::kChunkBytes)))));
}

}  // namespace framescope::testing
