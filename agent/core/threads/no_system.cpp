// For a build that does not ask the system about threads.
#include "core/threads/system.h"

namespace framescope::core::platform {

ThreadSystem* open_thread_system(Arena& /*arena*/, const framescope_options& /*options*/) {
  return nullptr;
}

}  // namespace framescope::core::platform
