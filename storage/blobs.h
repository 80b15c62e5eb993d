// The blob store: bytes kept once, compressed, under their hash.
#pragma once

#include "storage/temporary_file.h"

namespace framescope::storage {

inline constexpr const char* kBlobFolder = "blobs";
/// Compressed. Up to this size a blob is kept in the database, where many share one sync.
inline constexpr std::size_t kMaxInlineBlobBytes = 64U << 10;

struct BlobId {
  /// XXH3-128, as 32 lower-case hex digits.
  std::string hash;
  std::uint64_t size = 0;

  bool operator==(const BlobId&) const = default;
};

std::string hash_text(std::uint64_t high, std::uint64_t low);

/// A blob is missing, or its bytes do not have its hash.
class BadBlob : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The message follows "a chunk".
class BadChunk : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Inflates one zstd frame from anyone, which must hold exactly `size` bytes. Throws BadChunk.
std::string inflate_chunk(std::string_view frame, std::size_t size);

std::filesystem::path blob_file(const std::filesystem::path& archive, std::string_view hash);

bool has_blob(Archive& archive, const BlobId& id);

/// Keeps blobs from being collected while it lives. Take it before asking whether the store has
/// them, and keep it until a capture names them.
class BlobHold {
 public:
  BlobHold(Archive& archive, const std::vector<BlobId>& blobs);
  /// Holds every blob.
  explicit BlobHold(Archive& archive);
  ~BlobHold();
  BlobHold(const BlobHold&) = delete;
  BlobHold& operator=(const BlobHold&) = delete;

 private:
  HeldBlobs& held_;
  std::vector<std::multiset<std::string>::iterator> places_;
  bool all_ = false;
};

/// Reads one blob, a piece at a time. Every function throws BadBlob or StorageError.
class BlobSource {
 public:
  static constexpr std::size_t kPieceBytes = 1U << 20;

  BlobSource(Archive& archive, std::string_view hash);
  BlobSource(Database& database, const std::filesystem::path& archive, std::string_view hash);
  ~BlobSource();

  [[nodiscard]] std::uint64_t size() const;
  /// Empty at the end. The last piece is given only if the whole has its hash.
  std::string next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string read_blob(Archive& archive, std::string_view hash);

/// Takes blobs in one after another, and stores them in groups. What it holds when it is destroyed
/// is dropped. For one thread at a time; after it has thrown, it can only be destroyed.
class BlobIntake {
 public:
  explicit BlobIntake(Archive& archive);
  ~BlobIntake();

  /// Adds the next wire::kChunkBytes of `id`, or all that is left of it, as one zstd frame. True
  /// when the blob is whole. Throws BadChunk, BadBlob or StorageError.
  bool add_chunk(const BlobId& id, std::string_view frame);
  /// How much there is of the blob that is not yet whole.
  [[nodiscard]] std::uint64_t offset() const;
  /// Adds a whole blob, between others.
  void add(const BlobId& id, std::string_view bytes);

  /// Returns when every whole blob so far is on disk and can be read.
  void store();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace framescope::storage
