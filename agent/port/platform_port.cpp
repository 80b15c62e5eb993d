// The platform interface over a port. A port has no files, environment, forks or exit handlers.
#include <array>
#include <atomic>

#include "core/platform.h"
#include "core/platform_text.h"
#include "port/given_port.h"

namespace framescope::core::platform {

Nanoseconds monotonic_now() { return Nanoseconds(port::given.clock_ns(port::given.user)); }

Nanoseconds unix_now() {
  return Nanoseconds(port::given.unix_ns != nullptr ? port::given.unix_ns(port::given.user) : 0);
}

// For ids, which need only differ: between calls, runs and devices.
std::uint64_t random_bits() {
  static std::atomic<std::uint32_t> calls = 0;
  std::uint64_t bits = 0;
  for (const std::int64_t part :
       {std::int64_t{++calls}, monotonic_now().count(), unix_now().count(),
        static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(&bits))}) {
    bits = (bits ^ static_cast<std::uint64_t>(part)) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    bits ^= bits >> 32;
  }
  return bits;
}

std::uint32_t process_id() { return 0; }

std::uint32_t thread_id() {
  return port::given.thread_id != nullptr ? port::given.thread_id(port::given.user) : 1;
}

std::uint64_t memory_bytes() {
  return std::uint64_t{port::given.memory_bytes} + port::given.capture_bytes;
}

const char* setting(const char* /*name*/) { return nullptr; }

void tell(std::initializer_list<std::string_view> parts) {
  if (port::given.log == nullptr) return;
  std::array<char, 1024> line{};
  write_message(std::span(line).first(line.size() - 1), parts);
  port::given.log(port::given.user, line.data());
}

std::string_view os_name(std::span<char> room) {
  const std::string_view name = port::given.system != nullptr ? port::given.system : "";
  return {room.data(), name.copy(room.data(), room.size())};
}

std::string_view host_name(std::span<char> room) { return os_name(room); }
std::string_view command_line(std::span<char> /*room*/) { return {}; }

bool Thread::start(void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  handle_ = port::given.thread_start(port::given.user, body_, argument_) != 0 ? 1 : 0;
  return handle_ != 0;
}

void Thread::join() {
  if (handle_ != 0) port::given.thread_join(port::given.user);
  handle_ = 0;
}

// The core turns to files only when a setting names their folder.
AppendedFile::~AppendedFile() = default;
void AppendedFile::choose(const char* /*folder*/, std::string_view /*name*/,
                          const char* /*extension*/) {}
bool AppendedFile::write(std::span<const std::byte> /*bytes*/) {
  failed_ = handle_ < 0;
  return !failed_;
}

MappedFile::~MappedFile() = default;
std::span<std::byte> MappedFile::create(const char* /*folder*/, std::string_view /*name*/,
                                        const char* /*extension*/, std::size_t /*size*/) {
  return bytes_;
}
void MappedFile::publish() {}
void MappedFile::disown() {}

void on_fork(void (* /*in_child*/)()) {}
void on_exit(void (* /*last_words*/)()) {}

void yield() {
  if (port::given.sleep_ns != nullptr) port::given.sleep_ns(port::given.user, 100'000);
}

}  // namespace framescope::core::platform
