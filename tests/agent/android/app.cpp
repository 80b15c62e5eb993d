// A stand-in for an Android app over Mesa, which phone/commands.sh starts.
//
// Usage: android_app PACKAGE [--es api gles|vulkan|unrotated-vulkan|both] [--es steps "STEP..."]
// A step is a number of frames, or suspend, rotate, lose, crash or exit. After them it draws for
// ever.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <sstream>
#include <vector>

#include "phone_files.h"
#include "renderer.h"

namespace framescope::android::test {
namespace {

using Renderers = std::vector<std::unique_ptr<Renderer>>;

/// Stricter than a phone: it kills for each call that the agent makes only on a desktop, and
/// refuses network sockets, as Android does without the INTERNET permission.
void enter_sandbox() {
  std::vector<sock_filter> filter = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned call : {SYS_perf_event_open, SYS_get_robust_list, SYS_close_range,
                              SYS_unshare, SYS_execve, SYS_socketpair}) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS));
  }
  filter.insert(filter.end(), {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 3),
                               BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)),
                               BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AF_UNIX, 1, 0),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                               BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) {
    fail("cannot enter the sandbox");
  }
}

void draw(const Renderers& renderers) {
  for (const auto& each : renderers) {
    if (each->draw()) continue;
    each->close_window();
    each->open_window();
  }
  usleep(4000);
}

void take_step(const std::string& step, const std::string& package, const Renderers& renderers) {
  if (step == "crash")
    fail("Fatal signal 11 (SIGSEGV) in tid 7 (Game), pid 7 (" +
         package.substr(package.size() - 15) + ")");
  if (step == "exit") std::exit(0);
  if (step == "suspend") {
    for (const auto& each : renderers) each->close_window();
    usleep(400'000);
    for (const auto& each : renderers) each->open_window();
  } else if (step == "rotate") {
    for (const auto& each : renderers) each->rotate();
  } else if (step == "lose") {
    for (const auto& each : renderers) each->lose_window();
  } else {
    for (int frames = std::stoi(step); frames > 0; --frames) draw(renderers);
  }
}

[[noreturn]] void run_app(const std::vector<std::string>& words) {
  const std::string& package = words.at(0);
  std::map<std::string, std::string> extras = {{"api", "gles"}};
  for (std::size_t at = 1; at + 2 < words.size(); at += 3) extras[words[at + 1]] = words[at + 2];
  enter_sandbox();

  const std::string& api = extras["api"];
  Renderers renderers;
  if (api.ends_with("vulkan") || api == "both") {
    renderers.push_back(vulkan_renderer(package, api != "unrotated-vulkan"));
  }
  if (api == "gles" || api == "both") renderers.push_back(gles_renderer(package));
  for (const auto& each : renderers) each->open_window();
  std::istringstream steps(extras["steps"]);
  for (std::string step; steps >> step;) take_step(step, package, renderers);
  // The phone's folder goes with its test.
  while (access(phone_path("settings").c_str(), F_OK) == 0) draw(renderers);
  _exit(0);
}

}  // namespace
}  // namespace framescope::android::test

int main(int argc, char** argv) { framescope::android::test::run_app({argv + 1, argv + argc}); }
