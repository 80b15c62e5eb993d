// For a build that has no interposer and no layer, and so no use for a driver.
#include "cli/doctor/findings.h"

namespace framescope::cli::doctor {

Findings check_device(Patience) {
  return {{"device", Finding::kSkipped,
           "this build lacks the OpenGL or the Vulkan adapter, so it has no probe for drivers"}};
}

}  // namespace framescope::cli::doctor
