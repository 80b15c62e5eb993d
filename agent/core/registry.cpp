// Streams, properties, and the captures that the program asks for.
#include "core/registry.h"

namespace framescope::core {

Registry::Registry(Arena& arena, Clock clock, const Settings& settings)
    : capacities(settings.capacities),
      capture_allocator(settings.capture_allocator),
      names(arena, capacities),
      requests(settings.options.capture_bytes),
      clock_(clock),
      origin_(clock()),
      always_detailed_(settings.options.detail != FRAMESCOPE_DETAIL_WATCHED),
      frame_limit_(settings.frame_limit),
      streams_(arena.take_zeroed<Stream>(capacities.streams)) {}

framescope_stream_id Registry::open_stream(const char* name, const char* api,
                                           const char* renderer) {
  std::uint32_t index = stream_count();
  do {
    if (index == capacities.streams) return 0;
  } while (!stream_count_.compare_exchange_weak(index, index + 1, std::memory_order_relaxed));
  Stream& opened = streams_[index];
  opened.name = names.intern(bounded_text(name));
  opened.api = names.intern(bounded_text(api));
  opened.renderer = names.intern(bounded_text(renderer));
  opened.frame_began.store(now(), std::memory_order_relaxed);
  opened.open.store(true, std::memory_order_release);
  presentations.inherit(index + 1, now());
  return index + 1;
}

Stream* Registry::stream(framescope_stream_id id) const {
  if (id == 0 || id > capacities.streams) return nullptr;
  Stream& found = streams_[id - 1];
  return found.open.load(std::memory_order_acquire) ? &found : nullptr;
}

std::uint64_t Registry::count_present(Stream& presented) {
  presents_.fetch_add(1, std::memory_order_relaxed);
  const std::uint64_t number =
      at_frame_limit() ? 0 : presented.frames.fetch_add(1, std::memory_order_relaxed) + 1;
  if (number == 0 || number == frame_limit_) {
    presents_since_limit_.fetch_add(1, std::memory_order_relaxed);
  }
  return number;
}

void Registry::set_presentation(framescope_stream_id id, Presentation given, bool detected) {
  if (id != 0 && stream(id) == nullptr) return;
  const Nanoseconds time = now();
  presentations.set(id, given, detected, time);
  for (framescope_stream_id each = 1; id == 0 && each <= stream_count(); ++each) {
    if (stream(each) != nullptr) presentations.set(each, given, detected, time);
  }
}

void Registry::interrupt(framescope_stream_id id, wire::Interruption kind, Nanoseconds at,
                         const char* text) {
  Stream* interrupted = stream(id);
  if ((id != 0 && interrupted == nullptr) || at_frame_limit()) return;
  const Nanoseconds time = now();
  // A tick later, so that it counts in the frame that a coarse clock began at the same time.
  (interrupted != nullptr ? interrupted->interrupted : interrupted_) = time + Nanoseconds(1);
  device.interrupt({kind, id, names.intern(bounded_text(text)),
                    at > Nanoseconds(0) ? std::min(at, time) : time});
}

std::uint64_t Registry::request_capture(Wish wish) {
  wish.id = std::max<std::uint64_t>(platform::random_bits(), 1);
  return requests.add(wish, now()) ? wish.id : 0;
}

void Registry::set_property(const char* key, const char* value) {
  const framescope_name_id wanted = names.intern(bounded_text(key));
  if (wanted == 0) return;
  for (Property& property : properties_) {
    framescope_name_id held = 0;
    if (property.key.compare_exchange_strong(held, wanted) || held == wanted) {
      property.value = names.intern(bounded_text(value));
      return;
    }
  }
}

}  // namespace framescope::core
