// Notices the user's input as the program reads its X events. Xlib, and so SDL and GLFW, read them
// through libxcb too. The events' layout is spelt out, so that building needs no X11 headers.
#include <cstdint>

#include "framescope_capture.h"
#include "gl/hooks/lookup.h"
#include "gl/window_system/registry.h"

namespace framescope::gl {
namespace {

/// The core protocol and XInput 2 number these two alike.
constexpr unsigned kKeyPress = 2;
constexpr unsigned kButtonPress = 4;
constexpr unsigned kTouchBegin = 18;
constexpr unsigned kGenericEvent = 35;
/// Marks an event that another client sent.
constexpr unsigned kSent = 0x80;
/// An XInput 2 device event is at least this much longer than a plain one. Asking which extension
/// an event is from would take a round trip; those of Present, numbered alike, are shorter.
constexpr std::uint32_t kDeviceEventWords = 12;

struct Event {
  std::uint8_t type;
  std::uint8_t extension;
  std::uint16_t sequence;
  /// These two are only in a generic event.
  std::uint32_t extra_words;
  std::uint16_t generic_type;
};

bool is_input(const Event& event) {
  const unsigned type = event.type & ~kSent;
  if (type != kGenericEvent) return type == kKeyPress || type == kButtonPress;
  return event.extra_words >= kDeviceEventWords &&
         (event.generic_type == kKeyPress || event.generic_type == kButtonPress ||
          event.generic_type == kTouchBegin);
}

}  // namespace

void* on_xcb_poll_for_event(void* connection, Slot slot) {
  void* event = real<void*(void*)>(slot)(connection);
  if (event != nullptr && is_input(*static_cast<const Event*>(event))) {
    framescope_input(recording_in_use());
  }
  return event;
}

}  // namespace framescope::gl
