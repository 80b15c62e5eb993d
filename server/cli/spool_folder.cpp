// Watches spool files for recordings that begin, reach their frame limit, or lose their process.
#include "cli/spool_folder.h"

#include <fstream>
#include <system_error>

#include "cli/host.h"
#include "formats/spool_file.h"

namespace framescope::cli {
namespace {

namespace fs = std::filesystem;

void look_at(Spool& spool) {
  spool.released = !is_spool_held(spool.file);
  try {
    std::ifstream in(spool.file, std::ios::binary);
    const auto head = formats::read_spool_head(in);
    if (head) {
      spool.recording = formats::recording_id(head->hello);
      spool.at_frame_limit = head->header.state == wire::SpoolState::kFrameLimit;
    }
    // A script that runs hundreds of programs would otherwise fill the disk with empty rings.
    if (spool.released && (!head || formats::ring_is_empty(head->header))) {
      std::error_code ignored;
      fs::resize_file(spool.file, formats::kRingOffset, ignored);
    }
  } catch (const formats::FormatError&) {
    // Reported once, when the spool is delivered.
  }
}

}  // namespace

SpoolFolder::SpoolFolder() {
  try {
    path_ = make_temporary_folder("framescope-run-");
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(),
                            "cannot make a folder for the spool in " + temporary_folder().string());
  }
}

SpoolFolder::~SpoolFolder() {
  std::error_code ignored;
  if (!kept_) fs::remove_all(path_, ignored);
}

std::vector<std::string> SpoolFolder::scan() {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(path_, ignored)) {
    if (entry.path().extension() == wire::kSpoolExtension && entry.is_regular_file(ignored) &&
        found_.insert(entry.path()).second) {
      spools_.emplace_back().file = entry.path();
    }
  }
  std::vector<std::string> begun;
  for (Spool& spool : spools_) {
    if (spool.released) continue;
    const bool known = spool.recording.has_value();
    look_at(spool);
    if (!known && spool.recording) begun.push_back(*spool.recording);
  }
  return begun;
}

std::uintmax_t SpoolFolder::capture_bytes() const {
  std::uintmax_t bytes = 0;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(path_, error)) {
    const std::uintmax_t size = entry.file_size(error);
    if (!error && entry.path().extension() != wire::kSpoolExtension) bytes += size;
  }
  return bytes;
}

}  // namespace framescope::cli
