// The platform interface on Linux. For Android, agent/android has what is left out here.
#include "core/platform.h"

#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "core/platform_text.h"

namespace framescope::core::platform {
namespace {

#ifndef FRAMESCOPE_ANDROID
std::atomic<void (*)()> exit_hook = nullptr;

__attribute__((destructor)) void run_exit_hook() {
  if (const auto hook = exit_hook.load()) hook();
}
#endif

std::string_view read_file(const char* path, std::span<char> room) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  const ssize_t size = read(file, room.data(), room.size());
  close(file);
  return {room.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

/// glibc takes the program's thread-local storage out of every thread's stack, however large it is.
std::size_t stack_bytes() {
  std::size_t bytes = 1U << 20;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* total) {
        for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          if (segment.p_type == PT_TLS) {
            *static_cast<std::size_t*>(total) += segment.p_memsz + segment.p_align;
          }
        }
        return 0;
      },
      &bytes);
  return bytes;
}

}  // namespace

Nanoseconds monotonic_now() { return std::chrono::steady_clock::now().time_since_epoch(); }
Nanoseconds unix_now() { return std::chrono::system_clock::now().time_since_epoch(); }
std::uint32_t process_id() { return static_cast<std::uint32_t>(getpid()); }

// The kernel defines a thread's CPU clock as the inverse of its id above three bits, and libc works
// that out from memory. A thread_local would allocate in a library that was loaded by dlopen.
std::uint32_t thread_id() {
  clockid_t clock = -1;
  pthread_getcpuclockid(pthread_self(), &clock);
  return static_cast<std::uint32_t>(~(clock >> 3));
}

std::uint64_t memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

std::uint64_t random_bits() {
  // The time and process keep ids apart even where a sandbox forbids getrandom.
  std::uint64_t bits = 0;
  std::ignore = getrandom(&bits, sizeof bits, GRND_NONBLOCK);
  return bits ^ static_cast<std::uint64_t>(unix_now().count()) ^ std::uint64_t{process_id()} << 40;
}

#ifndef FRAMESCOPE_ANDROID
const char* setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

void tell(std::initializer_list<std::string_view> parts) {
  std::array<char, 2048> line{};
  std::size_t size = write_message(std::span(line).first(line.size() - 1), parts);
  line[size++] = '\n';
  std::ignore = write(STDERR_FILENO, line.data(), size);
}

std::string_view host_name(std::span<char> room) {
  utsname system{};
  uname(&system);
  return join(room, {system.nodename});
}

std::string_view os_name(std::span<char> room) {
  utsname system{};
  uname(&system);
  std::array<char, 4096> file{};
  std::string_view release = read_file("/etc/os-release", file);
  constexpr std::string_view kKey = "PRETTY_NAME=\"";
  const std::size_t key = release.find(kKey);
  release = key == std::string_view::npos ? "" : release.substr(key + kKey.size());
  release = release.substr(0, release.find('"'));
  return join(room, {release, release.empty() ? "" : ", ", system.sysname, " ", system.release, " ",
                     system.machine});
}

void on_exit(void (*last_words)()) { exit_hook = last_words; }
#endif

std::string_view command_line(std::span<char> room) {
  return read_file("/proc/self/cmdline", room);
}

bool Thread::start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  const auto enter = [](void* self) -> void* {
    pthread_setname_np(pthread_self(), "framescope");
    static_cast<Thread*>(self)->body_(static_cast<Thread*>(self)->argument_);
    return nullptr;
  };
  // A new thread inherits its creator's signal mask.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes());
  const bool started = pthread_create(&thread, &attributes, enter, this) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (started) handle_ = thread;
  return started;
}

void Thread::join() {
  if (handle_ != 0) pthread_join(handle_, nullptr);
  handle_ = 0;
}

AppendedFile::~AppendedFile() {
  if (handle_ >= 0) close(handle_);
}

void AppendedFile::choose(const char* folder, std::string_view name, const char* extension) {
  join({path_, kMaxPath - 1}, {folder, "/", name, extension});
}

bool AppendedFile::write(std::span<const std::byte> bytes) {
  if (failed_) return false;
  if (handle_ < 0) handle_ = open(path_, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  for (failed_ = handle_ < 0; !failed_ && !bytes.empty();) {
    const ssize_t written = ::write(handle_, bytes.data(), bytes.size());
    failed_ = written < 0;
    if (!failed_) bytes = bytes.subspan(written);
  }
  if (failed_) tell({"cannot write ", path_, ": ", std::strerror(errno), "."});
  return !failed_;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  if (handle_ >= 0) close(handle_);
}

std::span<std::byte> MappedFile::create(const char* folder, std::string_view name,
                                        const char* extension, std::size_t size) {
  join({path_, kMaxPath - 1}, {folder, "/", name, extension});
  join({draft_path_, kMaxPath - 1}, {folder, "/", name, ".draft"});
  handle_ = open(draft_path_, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  // A write to a sparse mapping on a full disk would kill the program with SIGBUS.
  int error = handle_ < 0 ? errno : posix_fallocate(handle_, 0, static_cast<off_t>(size));
  if (error == 0) {
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, handle_, 0);
    if (memory != MAP_FAILED) {
      flock(handle_, LOCK_EX | LOCK_NB);
      madvise(memory, size, MADV_DONTFORK);
      return bytes_ = {static_cast<std::byte*>(memory), size};
    }
    error = errno;
  }
  tell({"cannot make ", path_, ": ", std::strerror(error),
        ". The spool stays in memory, and a crash will lose what the server lacks."});
  if (handle_ >= 0) unlink(draft_path_);
  disown();
  return {};
}

void MappedFile::publish() {
  if (handle_ >= 0) std::rename(draft_path_, path_);
}

void MappedFile::disown() {
  if (handle_ >= 0) close(handle_);
  handle_ = -1;
  bytes_ = {};
}

void on_fork(void (*in_child)()) { pthread_atfork(nullptr, nullptr, in_child); }
void yield() { sched_yield(); }

}  // namespace framescope::core::platform
