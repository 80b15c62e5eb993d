// The formats are those of proc(5).
#include "core/threads/linux/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <ctime>

namespace framescope::core::platform {
namespace {

std::pair<std::uint64_t, std::uint64_t> identity_of(int descriptor) {
  struct stat status {};
  if (descriptor < 0 || fstat(descriptor, &status) != 0) return {};
  return {status.st_dev, status.st_ino};
}

std::string_view read_task_file(std::uint32_t listed, const char* file, std::span<char> room) {
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%u/%s", listed, file);
  return BriefFile(path.data()).read(room);
}

}  // namespace

BriefFile::BriefFile(const char* path)
    : BriefFile(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {}

BriefFile::BriefFile(int descriptor)
    : descriptor_(descriptor), identity_(identity_of(descriptor)) {}

BriefFile::~BriefFile() {
  if (is_still_open()) close(descriptor_);
}

bool BriefFile::is_still_open() const {
  return descriptor_ >= 0 && identity_of(descriptor_) == identity_;
}

std::string_view BriefFile::read(std::span<char> room, std::uint64_t offset) const {
  if (descriptor_ < 0) return {};
  const ssize_t size = pread(descriptor_, room.data(), room.size(), static_cast<off_t>(offset));
  return {room.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

std::string_view take_word(std::string_view& text) {
  constexpr std::string_view kSpace = " \t\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(kSpace));
  text.remove_prefix(word.size());
  return word;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view status_field(std::string_view status, std::string_view key) {
  while (!status.empty()) {
    const std::string_view line = take_line(status);
    if (line.starts_with(key) && line.substr(key.size()).starts_with(":\t")) {
      return line.substr(key.size() + 2);
    }
  }
  return {};
}

CoreSet cores_in(std::string_view list) {
  CoreSet cores;
  while (!list.empty()) {
    const std::string_view run = list.substr(0, list.find(','));
    const std::uint64_t last = number_in(run.substr(run.find('-') + 1));
    for (std::uint64_t core = number_in(run); core <= last && core < kMaxCores; ++core) {
      cores[core] = true;
    }
    list.remove_prefix(std::min(run.size() + 1, list.size()));
  }
  return cores;
}

// The filter might forbid prctl as well.
bool is_filtered() {
  std::array<char, 8192> room;
  const std::string_view status = BriefFile("/proc/thread-self/status").read(room);
  return status.empty() || number_in(status_field(status, "Seccomp")) != 0;
}

// The kernel's name for a thread's CPU clock, as pthread_getcpuclockid makes it.
std::optional<Nanoseconds> thread_running_time(std::uint32_t thread) {
  timespec time{};
  if (clock_gettime(static_cast<clockid_t>(~thread << 3 | 6), &time) != 0) return std::nullopt;
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

Nanoseconds clock_offset() {
  std::array<char, 256> room;
  std::string_view text = BriefFile("/proc/self/timens_offsets").read(room);
  if (take_word(text) != "monotonic") return {};
  const std::chrono::seconds seconds(number_in<std::int64_t>(take_word(text)));
  return seconds + Nanoseconds(number_in<std::int64_t>(take_word(text)));
}

std::uint32_t TaskList::own_number(std::uint32_t listed) const {
  if (!*foreign_) return listed;
  const auto* known = std::find(listed_.begin(), listed_.begin() + count_, listed);
  if (known != listed_.begin() + count_) return own_[known - listed_.begin()];
  std::array<char, 8192> room;
  const std::string_view numbers = status_field(read_task_file(listed, "status", room), "NSpid");
  return number_in<std::uint32_t>(numbers.substr(numbers.rfind('\t') + 1));
}

std::span<const std::uint32_t> TaskList::list() {
  alignas(dirent64) std::array<char, 8192> room;
  if (!foreign_) {
    const std::string_view status = BriefFile("/proc/self/status").read(room);
    if (status.empty()) return {};
    foreign_ = status_field(status, "NSpid").find('\t') != std::string_view::npos;
  }
  std::array<std::uint32_t, kMaxThreads> listed;
  std::size_t count = 0;
  {
    const BriefFile folder("/proc/self/task");
    for (ssize_t size = 1; size > 0;) {
      // bionic has no function for it.
      size = syscall(SYS_getdents64, folder.descriptor(), room.data(), room.size());
      if (size < 0) return {};
      for (ssize_t at = 0; at < size;) {
        const auto* entry = reinterpret_cast<const dirent64*>(room.data() + at);
        const auto number = number_in<std::uint32_t>(entry->d_name);
        if (number != 0 && count < kMaxThreads) listed[count++] = number;
        at += entry->d_reclen;
      }
    }
  }
  std::array<std::uint32_t, kMaxThreads> own;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < count; ++at) {
    listed[kept] = listed[at];
    own[kept] = own_number(listed[at]);
    if (own[kept] != 0) ++kept;
  }
  count_ = kept;
  std::copy_n(listed.begin(), kept, listed_.begin());
  std::copy_n(own.begin(), kept, own_.begin());
  return {own_.data(), count_};
}

std::string_view TaskList::read(std::uint32_t thread, const char* file,
                                std::span<char> room) const {
  if (!foreign_.value_or(false)) return read_task_file(thread, file, room);
  const auto* known = std::find(own_.begin(), own_.begin() + count_, thread);
  if (known == own_.begin() + count_) return {};
  return read_task_file(listed_[known - own_.begin()], file, room);
}

std::optional<Mapping> MappingReader::next() {
  for (;;) {
    if (unread_.find('\n') == std::string_view::npos) {
      const std::size_t kept = unread_.size();
      if (kept > 0) std::memmove(room_.data(), unread_.data(), kept);
      const std::size_t added = file_.read(std::span(room_).subspan(kept), position_).size();
      if (added == 0) return std::nullopt;
      position_ += added;
      unread_ = {room_.data(), kept + added};
      continue;
    }
    std::string_view line = take_line(unread_);
    room_[line.data() + line.size() - room_.data()] = '\0';
    const std::string_view range = take_word(line);
    if (take_word(line).find('x') == std::string_view::npos) continue;
    const std::uint64_t offset = number_in(take_word(line), 16);
    take_word(line);
    take_word(line);
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    return Mapping{number_in(range, 16), number_in(range.substr(range.find('-') + 1), 16), offset,
                   line};
  }
}

}  // namespace framescope::core::platform
