// The process limits its own time and memory, and leaves when its socket closes, so it is never
// sent a signal: the program may have reaped it, and its id may be another's by then.
#include "vulkan/draws/translator.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <mutex>
#include <unordered_map>

#include "host/host.h"
#include "vulkan/draws/spirv/messages.h"

namespace framescope::vulkan::draws {
namespace {

/// A capture that waits for an unusual frame describes every frame until then.
struct Answers {
  static constexpr std::size_t kMostBytes = 32U << 20;

  std::mutex mutex;
  std::unordered_map<std::string, std::shared_ptr<const spirv::Translation>> by_request;
  std::size_t bytes = 0;
};

Answers& remembered_answers() {
  static auto* const answers = new Answers;  // A capture may outlast static destructors.
  return *answers;
}

std::string program_beside_library() {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(&remembered_answers), &info);
  const std::string library = info.dli_fname != nullptr ? info.dli_fname : "";
  return library.substr(0, library.rfind('/') + 1) + "framescope-spirv";
}

}  // namespace

Translator::Translator(std::string program)
    : program_(program.empty() ? program_beside_library() : std::move(program)) {}

bool Translator::start() {
  if (const char* why = host::why_no_helpers()) failure_ = why;
  if (socket_ >= 0 || !failure_.empty()) return socket_ >= 0;
  int ends[2];
  int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
  if (error == 0) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    // Its alarm must work whatever the program does with signals.
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    char* const arguments[] = {program_.data(), nullptr};
    char* const no_environment[] = {nullptr};
    error =
        posix_spawn(&process_, program_.c_str(), &files, &attributes, arguments, no_environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (error != 0) close(ends[0]);
  }
  if (error != 0) {
    failure_ = program_ + " could not be started: " + std::strerror(error) + ".";
    return false;
  }
  socket_ = ends[0];
  // In case the process is stopped, and its alarm with it.
  constexpr timeval kPatience{.tv_sec = 10};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof kPatience);
  setsockopt(socket_, SOL_SOCKET, SO_SNDTIMEO, &kPatience, sizeof kPatience);
  return true;
}

void Translator::stop() {
  if (socket_ < 0) return;
  // Unlike a close, this reaches it even if a fork of the program holds the socket too.
  shutdown(socket_, SHUT_RDWR);
  close(socket_);
  socket_ = -1;
  for (int tries = 0; tries < 1000 && waitpid(process_, nullptr, WNOHANG) == 0; ++tries)
    usleep(500);
}

bool Translator::ask(const std::string& request, spirv::Translation& answer) {
  std::string message;
  if (start() && spirv::send_message(socket_, request) &&
      spirv::receive_message(socket_, message)) {
    if (std::string_view bytes = message; spirv::decode(answer, bytes)) return true;
  }
  stop();
  answer = {};
  return false;
}

std::shared_ptr<const spirv::Translation> Translator::translate(spirv::Request request) {
  std::string whole;
  spirv::encode(request, whole);
  Answers& answers = remembered_answers();
  std::unique_lock lock(answers.mutex);
  if (const auto known = answers.by_request.find(whole); known != answers.by_request.end()) {
    return known->second;
  }
  lock.unlock();

  auto answer = std::make_shared<spirv::Translation>();
  if (whole.size() > spirv::kLargestMessage) {
    answer->problem = "It takes over 64 MiB.";
    return answer;
  }
  if (!ask(whole, *answer)) {
    // Its variables can often be read all the same.
    request.wants_source = false;
    std::string less;
    spirv::encode(request, less);
    ask(less, *answer);
    answer->problem = !failure_.empty() ? failure_ : "SPIRV-Cross crashed on it, or took over 5 s.";
    if (!failure_.empty()) return answer;
  }

  lock.lock();
  const std::size_t bytes = whole.size() + answer->glsl.size() + answer->original.size();
  answers.bytes += bytes;
  if (answers.bytes > Answers::kMostBytes) {
    answers.by_request.clear();
    answers.bytes = bytes;
  }
  return answers.by_request[std::move(whole)] = std::move(answer);
}

}  // namespace framescope::vulkan::draws
