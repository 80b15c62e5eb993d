// On a desktop, settings are environment variables, and a window lasts as long as the program
// likes.
#include <cstdlib>

#include "host/host.h"

namespace framescope::host {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

const char* why_no_helpers() { return nullptr; }
void recording_used(framescope_recording*) {}
void window_shown(framescope_recording*, framescope_stream_id, WindowShape) {}
void window_lost(framescope_stream_id) {}
void window_closed(framescope_stream_id, bool) {}
framescope_stream_id take_vacant_stream() { return 0; }

}  // namespace framescope::host
