// framescope-probe: tries one driver, or one way into a program, for `framescope doctor`.
#include <dlfcn.h>
#include <link.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "report.h"

namespace framescope::probe {
namespace {

void try_threads() {
  step("asking for context switches");
  // As the agent does, since a filter may kill for the call.
  const char* asked = std::getenv("FRAMESCOPE_THREADS");
  if (prctl(PR_GET_SECCOMP) != 0 && (asked == nullptr || std::strcmp(asked, "switches") != 0)) {
    say("filtered");
    throw std::runtime_error("a seccomp filter is in the way");
  }
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_DUMMY;
  event.context_switch = 1;
  event.exclude_kernel = 1;
  event.exclude_hv = 1;
  if (syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0) {
    throw std::runtime_error(std::strerror(errno));
  }
}

void try_one(const std::string& what) {
  if (what == "gl" || what == "gles") return try_gl(what == "gles");
  if (what == "vulkan") return try_vulkan();
  if (what == "layer") return try_layer();
  if (what == "threads") return try_threads();
  if (what == "interposer") return say_loaded("libframescope-gl.so");
  throw std::runtime_error("this program is for framescope doctor to run");
}

}  // namespace

void say(const char* name, const std::string& value) {
  // A driver may have left a line of its own unfinished.
  std::printf("\nprobe:%s=%s\n", name, value.c_str());
  std::fflush(stdout);
}

void say_times(double gpu_ns, Clock::duration wall) {
  say("gpu_ns", std::to_string(gpu_ns));
  say("wall_ns", std::to_string(std::chrono::nanoseconds(wall).count()));
}

void* system_function(const char* library, const char* name) {
  void* loaded = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
  void* function = loaded != nullptr ? dlsym(loaded, name) : nullptr;
  if (function == nullptr) throw Absent(dlerror());
  return function;
}

void say_loaded(const char* library) {
  step(std::string("looking for ") + library);
  struct Search {
    std::string ending;
    std::string path;
  } search{std::string("/") + library, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* loaded, std::size_t, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        if (std::string_view(loaded->dlpi_name).ends_with(wanted.ending)) {
          wanted.path = loaded->dlpi_name;
        }
        return wanted.path.empty() ? 0 : 1;
      },
      &search);
  if (search.path.empty()) throw std::runtime_error("the loader had left it out");
  say("path", search.path);
}

}  // namespace framescope::probe

int main(int argc, char** argv) {
  using namespace framescope::probe;
  // A hung driver must not outlive `doctor`, nor a crashed one leave a core file.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  int status = 1;
  try {
    try_one(argc == 2 ? argv[1] : "");
    status = 0;
  } catch (const Absent& absence) {
    say("absent", absence.what());
  } catch (const std::exception& error) {
    say("error", error.what());
  }
  // The driver's threads still run, so its destructors must not.
  _exit(status);
}
