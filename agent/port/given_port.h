// The port that the program has set.
#pragma once

#include <framescope_port.h>

namespace framescope::port {

/// All zero until then. It changes only while there is no recording.
inline framescope_port given{};

}  // namespace framescope::port
