// A blob is in the store when it has a row. A large one's file is synced and named before its row
// is committed, so a crash leaves at most a whole file that nothing names.
#include "storage/blobs.h"

#include <zstd.h>

#include <cinttypes>
#include <set>
#include <utility>

#include "schema/protocol.h"
#include "storage/hasher.h"

namespace framescope::storage {
namespace {

// A group is stored when it reaches one of these. Its commit holds up the acknowledgements of
// facts.
constexpr std::size_t kGroupInlineBytes = 2U << 20;
constexpr std::size_t kGroupBlobs = 1024;

using Inflater = std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)>;

Inflater make_inflater(int window_log) {
  Inflater inflater(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!inflater) throw std::bad_alloc();
  ZSTD_DCtx_setParameter(inflater.get(), ZSTD_d_windowLogMax, window_log);
  return inflater;
}

/// A blob whose file has been removed is lacking, so the next capture that has it brings it back.
std::optional<std::uint64_t> stored_size(Archive& archive, const std::string& hash) {
  std::optional<std::uint64_t> size;
  archive.reader()->run(
      "SELECT size, length(bytes) FROM blobs WHERE hash = ?", {hash}, [&](Row& row) {
        size = row.integer();
        if (row.integer() == 0 && !std::filesystem::exists(blob_file(archive.folder(), hash)))
          size.reset();
      });
  return size;
}

}  // namespace

std::string hash_text(std::uint64_t high, std::uint64_t low) {
  char text[33];
  std::snprintf(text, sizeof text, "%016" PRIx64 "%016" PRIx64, high, low);
  return text;
}

std::string inflate_chunk(std::string_view frame, std::size_t size) {
  // Padding would let a capture take any amount of disk.
  if (frame.size() > ZSTD_compressBound(size) ||
      ZSTD_findFrameCompressedSize(frame.data(), frame.size()) != frame.size()) {
    throw BadChunk("is not one zstd frame of " + std::to_string(size) + " bytes");
  }
  thread_local const Inflater inflater = make_inflater(wire::kMaxWindowLog);
  ZSTD_DCtx_reset(inflater.get(), ZSTD_reset_session_only);
  // The spare byte shows a chunk that is too long.
  std::string bytes(size + 1, '\0');
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  ZSTD_outBuffer out{bytes.data(), bytes.size(), 0};
  const std::size_t result = ZSTD_decompressStream(inflater.get(), &out, &in);
  if (ZSTD_isError(result) != 0) {
    throw BadChunk(std::string("does not inflate: ") + ZSTD_getErrorName(result));
  }
  if (result != 0 || out.pos != size) {
    throw BadChunk("does not inflate to the " + std::to_string(size) + " bytes that are due");
  }
  bytes.pop_back();
  return bytes;
}

std::filesystem::path blob_file(const std::filesystem::path& archive, std::string_view hash) {
  return archive / kBlobFolder / hash.substr(0, 2) / (std::string(hash) + ".zst");
}

bool has_blob(Archive& archive, const BlobId& id) {
  return stored_size(archive, id.hash) == id.size;
}

BlobHold::BlobHold(Archive& archive, const std::vector<BlobId>& blobs)
    : held_(archive.held_blobs()) {
  places_.reserve(blobs.size());
  const std::lock_guard lock(held_.mutex);
  for (const BlobId& blob : blobs) places_.push_back(held_.hashes.insert(blob.hash));
}

BlobHold::BlobHold(Archive& archive) : held_(archive.held_blobs()), all_(true) {
  const std::lock_guard lock(held_.mutex);
  ++held_.all;
}

BlobHold::~BlobHold() {
  const std::lock_guard lock(held_.mutex);
  for (const auto& place : places_) held_.hashes.erase(place);
  if (all_) --held_.all;
}

struct BlobSource::State {
  BlobId id;
  /// Empty for a blob in the database.
  std::filesystem::path file;
  std::uint64_t file_offset = 0;
  std::string compressed;
  ZSTD_inBuffer in{};
  /// Each chunk's window was checked when it came, unless it states its size, which then bounds it.
  Inflater inflater = make_inflater(ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  Hasher hasher;
  std::uint64_t given = 0;

  [[noreturn]] void damaged(const std::string& how) const {
    throw BadBlob("the archive's blob " + id.hash + " " + how);
  }
};

BlobSource::BlobSource(Archive& archive, std::string_view hash)
    : BlobSource(*archive.reader(), archive.folder(), hash) {}

BlobSource::BlobSource(Database& database, const std::filesystem::path& archive,
                       std::string_view hash)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.id.hash = hash;
  bool found = false;
  database.run("SELECT size, bytes FROM blobs WHERE hash = ?", {hash}, [&](Row& row) {
    found = true;
    state.id.size = static_cast<std::uint64_t>(row.integer());
    state.compressed = row.bytes();
  });
  if (found && state.compressed.empty()) {
    state.file = blob_file(archive, hash);
    found = std::filesystem::exists(state.file);
  }
  if (!found) state.damaged("is missing");
  state.in = {state.compressed.data(), state.compressed.size(), 0};
}

BlobSource::~BlobSource() = default;

std::uint64_t BlobSource::size() const { return state_->id.size; }

std::string BlobSource::next() {
  State& state = *state_;
  std::string piece(std::min<std::uint64_t>(kPieceBytes, state.id.size - state.given), '\0');
  ZSTD_outBuffer out{piece.data(), piece.size(), 0};
  while (out.pos < out.size) {
    if (state.in.pos == state.in.size && !state.file.empty()) {
      state.compressed = read_part(state.file, state.file_offset, wire::kChunkBytes);
      state.file_offset += state.compressed.size();
      state.in = {state.compressed.data(), state.compressed.size(), 0};
    }
    const std::size_t before = out.pos + state.in.pos;
    const std::size_t result = ZSTD_decompressStream(state.inflater.get(), &out, &state.in);
    if (ZSTD_isError(result) != 0 || out.pos + state.in.pos == before) state.damaged("is damaged");
  }
  state.hasher.add(piece);
  state.given += piece.size();
  if (state.given == state.id.size && state.hasher.text() != state.id.hash) {
    state.damaged("is damaged");
  }
  return piece;
}

std::string read_blob(Archive& archive, std::string_view hash) {
  BlobSource source(archive, hash);
  std::string bytes = source.next();
  bytes.reserve(source.size());
  while (bytes.size() < source.size()) bytes += source.next();
  return bytes;
}

struct BlobIntake::State {
  /// Its compressed bytes are in one of the two.
  struct Staged {
    BlobId id;
    std::string bytes;
    std::unique_ptr<TemporaryFile> file;
    std::uint64_t stored = 0;
    std::int64_t checksum = 0;
  };

  Archive& archive;
  Staged partial = {};
  std::uint64_t offset = 0;
  Hasher hasher = {};
  Hasher stored_hasher = {};
  std::vector<Staged> whole = {};
  std::size_t inline_bytes = 0;

  bool append(const BlobId& id, std::string_view frame, std::string_view inflated) {
    hasher.add(inflated);
    offset += inflated.size();
    partial.bytes += frame;
    partial.stored += frame.size();
    stored_hasher.add(frame);
    if (!partial.file && partial.bytes.size() > kMaxInlineBlobBytes) {
      partial.file = std::make_unique<TemporaryFile>(archive);
    }
    if (partial.file) partial.file->append(std::exchange(partial.bytes, {}));
    if (offset < id.size) return false;

    if (hasher.text() != id.hash) throw BadBlob("blob " + id.hash + " does not have that hash");
    if (partial.file) partial.file->start_sync();
    partial.id = id;
    partial.checksum = std::exchange(stored_hasher, {}).checksum();
    inline_bytes += partial.bytes.size();
    whole.push_back(std::exchange(partial, {}));
    offset = 0;
    hasher = {};
    if (inline_bytes >= kGroupInlineBytes || whole.size() >= kGroupBlobs) store();
    return true;
  }

  void store() {
    std::vector<Staged> group = std::exchange(whole, {});
    inline_bytes = 0;
    if (group.empty()) return;
    // The first bytes with a hash stand, also when two agents bring them at once.
    const std::lock_guard lock(archive.held_blobs().mutex);
    std::erase_if(group, [&](const Staged& blob) { return stored_size(archive, blob.id.hash); });
    if (group.empty()) return;

    std::set<std::filesystem::path> folders;
    for (const Staged& blob : group) {
      if (!blob.file) continue;
      const std::filesystem::path name = blob_file(archive.folder(), blob.id.hash);
      std::filesystem::create_directories(name.parent_path());
      blob.file->keep_as(name);
      folders.insert({archive.folder(), archive.folder() / kBlobFolder, name.parent_path()});
    }
    for (const std::filesystem::path& folder : folders) sync_folder(folder);
    archive.writer().commit([&](Database& database) {
      for (const Staged& blob : group) {
        database.run(
            "INSERT INTO blobs (hash, size, bytes) VALUES (?1, ?2, ?3)"
            " ON CONFLICT (hash) DO UPDATE SET bytes = ?3 WHERE size = ?2 AND bytes IS NULL",
            {blob.id.hash, blob.id.size,
             blob.file ? std::nullopt : std::optional(Blob{blob.bytes})});
        database.run(
            "INSERT INTO blob_sizes SELECT key, ?2, bytes IS NULL, ?3 FROM blobs WHERE hash = ?1"
            " ON CONFLICT DO UPDATE SET stored = ?2, in_file = excluded.in_file, checksum = ?3",
            {blob.id.hash, blob.stored, blob.checksum});
        database.run("INSERT OR IGNORE INTO loose_blobs SELECT key FROM blobs WHERE hash = ?",
                     {blob.id.hash});
      }
    });
  }
};

BlobIntake::BlobIntake(Archive& archive) : state_(new State{archive}) {}
BlobIntake::~BlobIntake() = default;

bool BlobIntake::add_chunk(const BlobId& id, std::string_view frame) {
  const std::size_t due = std::min<std::uint64_t>(wire::kChunkBytes, id.size - state_->offset);
  return state_->append(id, frame, inflate_chunk(frame, due));
}

std::uint64_t BlobIntake::offset() const { return state_->offset; }

void BlobIntake::add(const BlobId& id, std::string_view bytes) {
  if (bytes.size() != id.size) throw BadBlob("blob " + id.hash + " does not have its stated size");
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> compressor(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!compressor) throw std::bad_alloc();
  std::string frame(ZSTD_compressBound(std::min(bytes.size(), wire::kChunkBytes)), '\0');
  do {
    const std::string_view chunk = bytes.substr(0, wire::kChunkBytes);
    const std::size_t size = ZSTD_compressCCtx(compressor.get(), frame.data(), frame.size(),
                                               chunk.data(), chunk.size(), 1);
    if (ZSTD_isError(size) != 0) throw StorageError(ZSTD_getErrorName(size));
    state_->append(id, {frame.data(), size}, chunk);
    bytes.remove_prefix(chunk.size());
  } while (!bytes.empty());
}

void BlobIntake::store() { state_->store(); }

}  // namespace framescope::storage
