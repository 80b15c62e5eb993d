// Opens the files that users name, and writes files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <system_error>

namespace framescope::cli {

/// These two throw with the cause, but not the file's name.
std::ifstream open_file(const std::string& path);
/// Returns the path, unless it names a pipe or a device, which a zip cannot be read from.
std::filesystem::path regular_file(const std::string& path);

/// Returns what went wrong, if anything.
std::error_code sync_to_disk(const std::filesystem::path& path);

/// Writes beside its path, and replaces what is there only on `finish`. A pipe or a device is
/// written directly. Every call throws std::system_error.
class OutputFile {
 public:
  enum Readers { kAnyone, kOwner };

  explicit OutputFile(std::string path, Readers readers = kAnyone);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }
  void write(std::string_view bytes);
  void finish();

 private:
  void require(bool succeeded) const;
  void require_no(std::error_code error) const;

  std::string path_;
  /// Where any links lead. Both are empty for a pipe or a device.
  std::filesystem::path final_;
  std::filesystem::path partial_;
  std::ofstream out_;
};

}  // namespace framescope::cli
