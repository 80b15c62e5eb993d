// The private folder where one run's agents keep their spools.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace framescope::cli {

struct Spool {
  std::filesystem::path file;
  /// Empty until its process has drawn.
  std::optional<std::string> recording;
  bool at_frame_limit = false;
  /// Its process has ended or let go of it, and the file will not change again.
  bool released = false;
};

class SpoolFolder {
 public:
  SpoolFolder();
  /// Removes the folder, unless it is to be kept.
  ~SpoolFolder();
  SpoolFolder(const SpoolFolder&) = delete;
  SpoolFolder& operator=(const SpoolFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void keep() { kept_ = true; }

  /// Looks at the files again, and returns the recordings that have begun since the last look.
  std::vector<std::string> scan();
  /// The size of what agents have written beside their spools: their captures, whole or not.
  [[nodiscard]] std::uintmax_t capture_bytes() const;
  /// As of the last look, in the order they were found.
  [[nodiscard]] const std::vector<Spool>& spools() const { return spools_; }

 private:
  std::filesystem::path path_;
  bool kept_ = false;
  std::set<std::filesystem::path> found_;
  std::vector<Spool> spools_;
};

}  // namespace framescope::cli
