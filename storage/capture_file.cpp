// Nothing in a zip is ever unpacked to disk or trusted for its size: the JSON says which entries
// matter and how large each must be.
#include "storage/capture_file.h"

#include <zip.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <optional>

#include "schema/capture_tables.h"
#include "schema/protocol.h"
#include "storage/capture_file_png.h"

namespace framescope::storage {
namespace {

using capture::BadCapture;

constexpr std::string_view kJsonName = "capture.json";
/// Zipping tools add entries of their own, on macOS one for each file.
constexpr std::int64_t kMaxEntries = 4 * std::int64_t{wire::kMaxCaptureBlobs};
constexpr std::size_t kReadStepBytes = 1U << 20;
constexpr std::size_t kMaxQuotedBytes = 120;
constexpr std::uint32_t kDeflateLevel = 1;
/// 1 January 1980, for every entry, so that one capture always gives one file.
constexpr std::uint16_t kDosDate = 0x21;

struct Close {
  void operator()(zip_t* zip) const { zip_discard(zip); }
  void operator()(zip_file_t* entry) const { zip_fclose(entry); }
};
using Zip = std::unique_ptr<zip_t, Close>;

std::string describe(int zip_code) {
  zip_error_t error;
  zip_error_init_with_code(&error, zip_code);
  std::string words = zip_error_strerror(&error);
  zip_error_fini(&error);
  return words;
}

std::string quote(std::string_view name) {
  return "\"" + capture::valid_utf8(name.substr(0, kMaxQuotedBytes)) + "\"";
}

std::string png_name(std::string_view hash) { return "pictures/" + std::string(hash) + ".png"; }
std::string raw_name(std::string_view hash) { return "data/" + std::string(hash) + ".bin"; }

struct KeptBlob {
  const capture::Blob* blob = nullptr;
  /// The first 8-bit picture of these bytes. Their PNG has its size and way up.
  const capture::Picture* picture = nullptr;
};

std::map<std::string_view, KeptBlob> kept_blobs(const capture::Frame& frame) {
  std::map<std::string_view, KeptBlob> kept;
  for (const capture::Blob* blob : *frame.blobs()) {
    if (blob->hash() != nullptr) kept[capture::text(blob->hash())].blob = blob;
  }
  for (const capture::Picture* picture : *frame.pictures()) {
    const capture::Blob* blob = capture::kept_blob(frame, picture->blob());
    if (blob == nullptr || capture::size_of(picture->component()) != 1) continue;
    KeptBlob& entry = kept[capture::text(blob->hash())];
    if (entry.picture == nullptr) entry.picture = picture;
  }
  return kept;
}

// ---- Reading ----

struct Entry {
  std::uint64_t index = 0;
  std::uint64_t size = 0;
};
using Entries = std::map<std::string, Entry>;

Zip open_zip(const std::filesystem::path& file) {
  std::error_code problem;
  const std::uint64_t size = std::filesystem::file_size(file, problem);
  if (problem) throw BadCapture("it cannot be read: " + problem.message());
  if (size == 0) throw BadCapture("it is empty");
  if (size > kMaxCaptureFileBytes) throw BadCapture("it is over the limit of 5 GiB");
  int code = 0;
  Zip zip(zip_open(file.string().c_str(), ZIP_RDONLY, &code));
  if (zip) return zip;
  if (code == ZIP_ER_NOZIP) throw BadCapture("it is cut short, or is not a zip file");
  if (code == ZIP_ER_OPEN) throw BadCapture("it cannot be read: " + describe(code));
  throw BadCapture("it is a damaged zip file: " + describe(code));
}

/// With forward slashes, and no empty or "." parts.
std::string plain_path(std::string_view name) {
  constexpr const char* kSlashes = "/\\";
  bool escapes = name.find_first_of(kSlashes) == 0 || (name.size() > 1 && name[1] == ':');
  std::string path;
  for (std::string_view rest = name; !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find_first_of(kSlashes));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    escapes |= part == "..";
    if (!part.empty() && part != ".") path.append(path.empty() ? "" : "/").append(part);
  }
  if (escapes) throw BadCapture("the path " + quote(name) + " escapes from the file");
  return path;
}

Entries list_entries(zip_t& zip) {
  const std::int64_t count = zip_get_num_entries(&zip, 0);
  if (count > kMaxEntries) {
    throw BadCapture("it has over " + std::to_string(kMaxEntries) + " entries");
  }
  Entries entries;
  std::uint64_t bytes_left = kMaxCaptureFileBytes;
  for (std::int64_t index = 0; index < count; ++index) {
    zip_stat_t status;
    if (zip_stat_index(&zip, index, ZIP_FL_ENC_RAW, &status) != 0) {
      throw BadCapture(std::string("it is a damaged zip file: ") + zip_strerror(&zip));
    }
    const std::string_view name = status.name;
    std::string path = plain_path(name);
    if (status.size > bytes_left) throw BadCapture("unzipped, it would be over the limit of 5 GiB");
    bytes_left -= status.size;
    if (path.empty() || name.ends_with('/') || name.ends_with('\\')) continue;
    if (!entries.try_emplace(std::move(path), Entry{status.index, status.size}).second) {
      throw BadCapture("it has two entries named " + quote(name));
    }
  }
  return entries;
}

/// The folder that holds the JSON, which is not the top if the file was unzipped and zipped again.
std::string find_folder(const Entries& entries) {
  if (entries.contains(std::string(kJsonName))) return "";
  std::optional<std::string> folder;
  for (const auto& entry : entries) {
    const std::size_t name_at = entry.first.rfind('/') + 1;
    if (std::string_view(entry.first).substr(name_at) != kJsonName) continue;
    if (folder) throw BadCapture("it holds more than one capture.json");
    folder = entry.first.substr(0, name_at);
  }
  if (!folder) throw BadCapture("it is a zip file with no capture.json");
  return *folder;
}

std::string read_entry(zip_t& zip, const Entries::value_type& entry) {
  const auto fail = [&](const std::string& cause) {
    return BadCapture(quote(entry.first) + " is damaged: " + cause);
  };
  const std::unique_ptr<zip_file_t, Close> file(zip_fopen_index(&zip, entry.second.index, 0));
  if (!file) throw BadCapture(quote(entry.first) + " cannot be read: " + zip_strerror(&zip));
  // It asks for a byte too many, since libzip compares the checksum only on reaching the end.
  // Memory is touched a step at a time, so a size that is only claimed costs nothing.
  const std::size_t most = entry.second.size + 1;
  std::string bytes;
  bytes.reserve(most);
  for (std::int64_t got = 1; got != 0 && bytes.size() < most;) {
    const std::size_t had = bytes.size();
    bytes.resize(std::min(most, had + kReadStepBytes));
    got = zip_fread(file.get(), bytes.data() + had, bytes.size() - had);
    if (got < 0) throw fail(zip_file_strerror(file.get()));
    bytes.resize(had + got);
  }
  if (bytes.size() != entry.second.size) throw fail("it is not of the size that the zip states");
  return bytes;
}

capture::CheckedCapture read_json(zip_t& zip, const Entries::value_type& entry) {
  if (entry.second.size > capture::kMaxJsonBytes) {
    throw BadCapture("its capture.json is over the limit of " +
                     std::to_string(capture::kMaxJsonBytes >> 20) + " MiB");
  }
  return capture::CheckedCapture::from_json(read_entry(zip, entry));
}

// ---- Writing ----

/// libzip reads its sources only as it closes the file, one after another. This one holds its bytes
/// from when it is first asked for their size until they have been read.
class LazySource {
 public:
  LazySource(std::function<std::string()> make, std::exception_ptr& failure)
      : make_(std::move(make)), failure_(failure) {}

  static zip_int64_t serve(void* self, void* data, zip_uint64_t length, zip_source_cmd_t command) {
    auto& source = *static_cast<LazySource*>(self);
    try {
      return source.answer(data, length, command);
    } catch (...) {
      source.failure_ = std::current_exception();
      return -1;
    }
  }

 private:
  zip_int64_t answer(void* data, std::size_t length, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT: {
        auto& status = *static_cast<zip_stat_t*>(data);
        status.size = size_ ? *size_ : load();
        status.valid |= ZIP_STAT_SIZE;
        return sizeof status;
      }
      case ZIP_SOURCE_OPEN:
        if (!bytes_) load();
        read_ = 0;
        return 0;
      case ZIP_SOURCE_READ: {
        const std::size_t count =
            bytes_ ? bytes_->copy(static_cast<char*>(data), length, read_) : 0;
        read_ += count;
        return static_cast<zip_int64_t>(count);
      }
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{ZIP_ER_READ, 0, nullptr};
        return zip_error_to_data(&error, data, length);
      }
      default:
        bytes_.reset();
        return 0;
    }
  }

  std::size_t load() { return size_.emplace(bytes_.emplace(make_()).size()); }

  std::function<std::string()> make_;
  std::exception_ptr& failure_;
  std::optional<std::string> bytes_;
  std::optional<std::size_t> size_;
  std::size_t read_ = 0;
};

}  // namespace

bool starts_like_capture_file(std::string_view start) {
  return start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06");
}

struct CaptureFile::Contents {
  struct Located {
    const Entries::value_type* entry = nullptr;
    /// Null if the entry is raw.
    const capture::Picture* picture = nullptr;
  };

  explicit Contents(const std::filesystem::path& file)
      : zip(open_zip(file)),
        entries(list_entries(*zip)),
        folder(find_folder(entries)),
        checked(read_json(*zip, *entries.find(folder + std::string(kJsonName)))) {
    for (const auto& kept : kept_blobs(*checked.frame())) {
      blobs[kept.first] = locate(kept.first, kept.second);
    }
  }

  [[nodiscard]] Located locate(std::string_view hash, const KeptBlob& kept) const {
    const std::uint64_t size = kept.blob->size();
    if (const auto png = entries.find(folder + png_name(hash));
        png != entries.end() && kept.picture != nullptr) {
      // Each row has a filter byte, so a PNG one texel wide is twice its picture.
      if (png->second.size > 2 * size + kReadStepBytes) {
        throw BadCapture(quote(png->first) + " is far larger than its picture");
      }
      return {&*png, kept.picture};
    }
    const auto raw = entries.find(folder + raw_name(hash));
    if (raw == entries.end()) {
      throw BadCapture("it lacks " + (kept.picture != nullptr ? png_name(hash) : raw_name(hash)));
    }
    if (raw->second.size != size) {
      throw BadCapture(quote(raw->first) + " has " + std::to_string(raw->second.size) +
                       " bytes, but capture.json gives it " + std::to_string(size));
    }
    return {&*raw, nullptr};
  }

  Zip zip;
  Entries entries;
  std::string folder;
  capture::CheckedCapture checked;
  std::map<std::string_view, Located> blobs;
};

CaptureFile::CaptureFile(const std::filesystem::path& file)
    : contents_(std::make_unique<Contents>(file)) {}

CaptureFile::~CaptureFile() = default;

const capture::CheckedCapture& CaptureFile::capture() const { return contents_->checked; }

std::string CaptureFile::read(std::string_view hash) const {
  const auto found = contents_->blobs.find(hash);
  if (found == contents_->blobs.end()) throw BadCapture("it has no blob " + quote(hash));
  const Contents::Located& blob = found->second;
  const std::string name = quote(blob.entry->first);
  std::string bytes = read_entry(*contents_->zip, *blob.entry);
  if (blob.picture != nullptr) bytes = decode_png(bytes, *blob.picture, name);
  if (capture::hash_of(bytes) != hash) {
    throw BadCapture(name + " is damaged: its content does not match its hash");
  }
  return bytes;
}

void CaptureFile::check_blobs() const {
  for (const auto& blob : contents_->blobs) std::ignore = read(blob.first);
}

void write_capture_file(const std::filesystem::path& file, const capture::CheckedCapture& capture,
                        const capture::BlobReader& reader) {
  const auto fail = [&](const std::string& cause) {
    return std::runtime_error("cannot write " + file.string() + ": " + cause);
  };
  std::exception_ptr failure;
  std::deque<LazySource> sources;
  int code = 0;
  Zip zip(zip_open(file.string().c_str(), ZIP_CREATE | ZIP_TRUNCATE, &code));
  if (!zip) throw fail(describe(code));

  const auto add = [&](const std::string& name, int method, std::function<std::string()> make) {
    zip_source_t* source = zip_source_function(zip.get(), &LazySource::serve,
                                               &sources.emplace_back(std::move(make), failure));
    const std::int64_t index = zip_file_add(zip.get(), name.c_str(), source, 0);
    if (index < 0) zip_source_free(source);
    if (index < 0 || zip_set_file_compression(zip.get(), index, method, kDeflateLevel) != 0 ||
        zip_file_set_dostime(zip.get(), index, 0, kDosDate, 0) != 0) {
      throw fail(zip_strerror(zip.get()));
    }
  };
  add(std::string(kJsonName), ZIP_CM_DEFLATE, [&] { return capture.json(); });
  for (const auto& each : kept_blobs(*capture.frame())) {
    const KeptBlob kept = each.second;
    const auto read = [&reader, kept] { return capture::read_blob(*kept.blob, reader); };
    if (kept.picture == nullptr) {
      add(raw_name(each.first), ZIP_CM_DEFLATE, read);
    } else {
      add(png_name(each.first), ZIP_CM_STORE,
          [read, kept] { return encode_png(read(), *kept.picture); });
    }
  }
  if (zip_close(zip.get()) != 0) {
    if (failure) std::rethrow_exception(failure);
    throw fail(zip_strerror(zip.get()));
  }
  std::ignore = zip.release();
}

}  // namespace framescope::storage
