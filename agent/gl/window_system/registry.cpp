// Ties the window system's handles to what we follow, and opens a context when it is first current.
//
// Nothing here is destroyed at exit, since other threads may still be drawing.
#include "gl/window_system/registry.h"

#include <pthread.h>

#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "gl/hooks/call.h"
#include "gl/state/framebuffers.h"
#include "gl/state/passes.h"
#include "gl/state/presentation.h"
#include "gl/state/timeline.h"
#include "gl/timing/self_test_scene.h"
#include "host/host.h"

namespace framescope::gl {
namespace {

struct ContextEntry {
  void* display = nullptr;
  Recipe recipe;
  std::shared_ptr<ShareGroup> group;
  /// Null until it is first current.
  std::unique_ptr<Context> context;
  std::atomic<bool> destroyed = false;
};

/// Keeps a context that is destroyed while current alive until its thread lets go of it.
struct Current {
  std::shared_ptr<ContextEntry> entry;
  void* handle = nullptr;
  SurfaceHandle draw{};
  SurfaceHandle read{};
};

struct Registry {
  std::atomic<framescope_recording*> recording = nullptr;
  std::mutex mutex;
  std::map<void*, std::shared_ptr<ContextEntry>> contexts;
  std::map<std::pair<void*, SurfaceHandle>, std::shared_ptr<Surface>> surfaces;

  std::mutex self_test_mutex;
  /// By renderer.
  std::map<std::string, TimingPlan> plans;
};

constinit std::atomic<Registry*> the_registry = nullptr;
/// Holds each thread's Current. A thread_local would be destroyed before a program's exit handlers
/// have made their GL calls.
pthread_key_t current_key;

/// What a forked child inherits belongs to its parent's recording, and may be locked.
void forget_everything() {
  the_registry = nullptr;
  pthread_setspecific(current_key, nullptr);
  this_thread.current = this_thread.followed = nullptr;
}

void end_thread(void* current) {
  this_thread.current = this_thread.followed = nullptr;
  delete static_cast<Current*>(current);
}

Registry& registry() {
  static constinit std::once_flag once;
  std::call_once(once, [] {
    pthread_key_create(&current_key, end_thread);
    pthread_atfork(nullptr, nullptr, forget_everything);
  });
  Registry* found = the_registry;
  if (found != nullptr) return *found;
  auto made = std::make_unique<Registry>();
  return the_registry.compare_exchange_strong(found, made.get()) ? *made.release() : *found;
}

Current& current() {
  registry();
  if (void* found = pthread_getspecific(current_key)) return *static_cast<Current*>(found);
  auto made = std::make_unique<Current>();
  if (pthread_setspecific(current_key, made.get()) != 0) throw std::bad_alloc();
  return *made.release();
}

/// A context can be unknown: made before a fork, or by a call that we do not hook.
std::shared_ptr<ContextEntry> entry_of(void* display, void* context) {
  const std::lock_guard lock(registry().mutex);
  std::shared_ptr<ContextEntry>& entry = registry().contexts[context];
  if (entry == nullptr) {
    entry = std::make_shared<ContextEntry>();
    entry->display = display;
  }
  if (entry->group == nullptr) entry->group = std::make_shared<ShareGroup>();
  return entry;
}

std::shared_ptr<Surface> surface_of(void* display, SurfaceHandle handle) {
  if (handle == SurfaceHandle{}) return nullptr;
  const std::lock_guard lock(registry().mutex);
  std::shared_ptr<Surface>& surface = registry().surfaces[{display, handle}];
  if (surface == nullptr) surface = std::make_shared<Surface>();
  return surface;
}

std::shared_ptr<Surface> described_surface(const Switch& to, SurfaceHandle handle,
                                           const Recipe& recipe) {
  std::shared_ptr<Surface> surface = surface_of(to.display, handle);
  if (surface != nullptr && !surface->ask_size) {
    to.describe(handle, *surface, recipe);
    surface->size = surface->checked_reach = surface->ask_size();
  }
  return surface;
}

/// The test runs in a context of its own, so the program's state, names and errors stay as they
/// are.
std::optional<SelfTest> self_test(const Switch& to, const Recipe& recipe, const Loader& load) {
  void* twin = recipe.create ? recipe.create() : nullptr;
  const auto restore = [&to](void* made) {
    to.make_current(to.context);
    to.destroy(made);
  };
  const std::unique_ptr<void, decltype(restore)> guard(twin, restore);
  if (twin == nullptr || !to.make_current(twin)) return std::nullopt;
  return self_test_current_context(load);
}

TimingPlan plan_timing(Context& c, const Switch& to, const Recipe& recipe, const Loader& load) {
  const std::string_view setting = host::setting("FRAMESCOPE_GPU_TIMING");
  if (setting != "off") c.queries.read_bits();
  if (std::optional<TimingPlan> plan = plan_without_test(setting, c.queries.bits())) return *plan;

  const std::lock_guard lock(registry().self_test_mutex);
  const std::string driver = c.gl.renderer + (c.gl.es ? " ES" : "");
  if (const auto known = registry().plans.find(driver); known != registry().plans.end())
    return known->second;
  const std::optional<SelfTest> test = self_test(to, recipe, load);
  if (!test) return untested_plan(c.queries.bits());
  c.tallies.add(FRAMESCOPE_TALLY_AGENT_DRAWS, test->draws);
  c.tallies.add(FRAMESCOPE_TALLY_AGENT_QUERIES, test->queries);
  c.tallies.add(FRAMESCOPE_TALLY_AGENT_GPU_NANOSECONDS, test->busy.count());
  return registry().plans[driver] = test->plan;
}

std::unique_ptr<Context> follow_new_context(const Switch& to, const ContextEntry& entry) {
  const Loader load = to.loader();
  auto c = std::make_unique<Context>(entry.group, load, to.window_system);
  // With no recording there is nothing to test for.
  if (framescope_shared() == nullptr) {
    c->abandoned = true;
  } else {
    open_context(*c, plan_timing(*c, to, entry.recipe, load));
    registry().recording = c->recording;
    host::recording_used(c->recording);
  }
  return c;
}

bool changes_nothing(const Switch& to) {
  const Current& now = current();
  return now.handle == to.context && now.draw == to.draw && now.read == to.read &&
         (now.entry == nullptr || !now.entry->destroyed);
}

void destroy(ContextEntry& entry) {
  entry.destroyed = true;
  if (entry.context != nullptr && entry.context.get() == this_thread.current)
    leave_context(*entry.context, true);
}

}  // namespace

bool lists_extension(const char* extensions, std::string_view wanted) {
  return extensions != nullptr &&
         (" " + std::string(extensions) + " ").find(" " + std::string(wanted) + " ") !=
             std::string::npos;
}

void context_created(void* display, void* context, void* share, Recipe recipe) {
  auto entry = std::make_shared<ContextEntry>();
  entry->display = display;
  entry->recipe = std::move(recipe);
  if (share != nullptr) entry->group = entry_of(display, share)->group;
  const std::lock_guard lock(registry().mutex);
  // Closing an X display frees its contexts unseen, so the handle may be an old one's.
  if (const auto old = std::exchange(registry().contexts[context], std::move(entry)))
    old->destroyed = true;
}

void destroying_context(void* context) {
  std::unique_lock lock(registry().mutex);
  const auto node = registry().contexts.extract(context);
  lock.unlock();
  if (!node.empty()) destroy(*node.mapped());
}

void pbuffer_created(void* display, SurfaceHandle handle) {
  surface_of(display, handle)->pbuffer = true;
}

void destroying_surface(void* display, SurfaceHandle handle) {
  const std::lock_guard lock(registry().mutex);
  const auto node = registry().surfaces.extract({display, handle});
  if (node.empty()) return;
  const Surface& surface = *node.mapped();
  host::window_closed(surface.stream, true);
  if (this_thread.current != nullptr && surface.target != 0 && node.mapped().use_count() == 1) {
    framescope_target_delete(this_thread.current->out, surface.target);
  }
}

void terminating(void* display) {
  const std::lock_guard lock(registry().mutex);
  std::erase_if(registry().contexts, [display](const auto& item) {
    if (item.second->display == display) destroy(*item.second);
    return item.second->display == display;
  });
  std::erase_if(registry().surfaces, [display](const auto& item) {
    if (item.first.first == display) host::window_closed(item.second->stream, true);
    return item.first.first == display;
  });
}

void switching(const Switch& to) {
  if (this_thread.current == nullptr || changes_nothing(to)) return;
  leave_context(*this_thread.current, current().entry->destroyed);
}

void switched(const Switch& to) {
  if (changes_nothing(to)) return;
  this_thread.current = nullptr;
  current() = {};
  if (to.context == nullptr) return;

  const std::shared_ptr<ContextEntry> entry = entry_of(to.display, to.context);
  if (entry->context == nullptr) entry->context = follow_new_context(to, *entry);
  Context& c = *entry->context;
  if (c.abandoned) return;
  c.draw_surface = described_surface(to, to.draw, entry->recipe);
  c.read_surface = described_surface(to, to.read, entry->recipe);
  choose_front_buffer(c, c.front_buffer_chosen);
  c.stale |= kDestination | kProgram;
  current() = {entry, to.context, to.draw, to.read};
  this_thread.current = &c;
}

void swap_interval_set(void* display, SurfaceHandle handle, int interval) {
  const Context* c = this_thread.current;
  std::shared_ptr<Surface> surface = surface_of(display, handle);
  if (surface == nullptr && c != nullptr) surface = c->draw_surface;
  if (surface != nullptr) set_swap_interval(c, *surface, interval);
}

void waiting(Slot slot) {
  if (this_thread.current == nullptr) return;
  pause_timing(*this_thread.current);
  time_call(*this_thread.current, slot);
}

void waited(framescope_wait_kind kind) {
  if (this_thread.current == nullptr) return;
  record_wait(*this_thread.current, kind);
  end_timed_call(*this_thread.current);
}

framescope_recording* recording_in_use() {
  const Registry* found = the_registry;
  return found != nullptr ? found->recording.load() : nullptr;
}

std::shared_ptr<Surface> swapping(void* display, SurfaceHandle handle) {
  Context* c = this_thread.current;
  if (c == nullptr) return nullptr;
  std::shared_ptr<Surface> surface = c->draw_surface;
  if (handle != current().draw) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().surfaces.find({display, handle});
    surface = found != registry().surfaces.end() ? found->second : nullptr;
  }
  if (surface != nullptr) begin_present(*c, *surface);
  return surface;
}

void swapped(Surface* surface, bool succeeded) {
  // Asking EGL why would take the error from the program.
  if (surface != nullptr && !succeeded) host::window_lost(surface->stream);
  if (surface != nullptr && this_thread.current != nullptr)
    end_present(*this_thread.current, *surface, succeeded);
}

}  // namespace framescope::gl
