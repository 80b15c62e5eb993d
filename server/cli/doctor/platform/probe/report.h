// How framescope-probe tells `doctor` what it finds: lines of "probe:NAME=VALUE", each written at
// once, so that a crash or a hang leaves the step that it came in.
//
//   step                         what is being tried
//   absent, error                why there is no driver, or why the step failed
//   renderer, version, software  the driver
//   works                        it did its work right; only the timer's steps follow
//   gpu_ns, wall_ns, disjoint    one piece of work, by the GPU's timer and the CPU's clock
//   path                         where a library of the agent's was loaded from
//   filtered                     a seccomp filter is in force
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

namespace framescope::probe {

using Clock = std::chrono::steady_clock;

/// There is no driver to try. Any other exception is a failure.
class Absent : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void say(const char* name, const std::string& value = "yes");
inline void step(const std::string& what) { say("step", what); }
void say_times(double gpu_ns, Clock::duration wall);

/// A function of one of the system's libraries. Throws Absent.
void* system_function(const char* library, const char* name);
/// Says where a library was loaded from. Throws if it has not been.
void say_loaded(const char* library);

void try_gl(bool embedded);
void try_vulkan();
/// Makes no device, since the layer would then begin a recording.
void try_layer();

}  // namespace framescope::probe
