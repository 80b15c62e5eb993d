// The GL adapter as a GLES layer. Android's EGL offers each function of the layer below, and takes
// a hook in its place, so nothing is exported under GL's names and no library is searched.
#include <cstring>

#include "gl/hooks/lookup.h"

namespace framescope::gl {
namespace {

using FindBelow = void*(void* layer, const char* name);

void* our_layer = nullptr;
FindBelow* find_below = nullptr;

/// For an extension that EGL has no entry for, this can lead back through our own hook, which
/// passes the call on unrecorded.
void* function_below(const char* name) { return find_below(our_layer, name); }

}  // namespace

// A hook is handed out only once its slot is filled.
void* link_slot(Slot slot) noexcept {
  return function_below(kHookNames[static_cast<unsigned>(slot) / kProviders]);
}

// EGL itself offers us each extension that the app asks it for.
void* get_proc_address(const char* name, Slot slot) { return real<void*(const char*)>(slot)(name); }

void* find_beside(const void* /*neighbour*/, const char* name) noexcept {
  // The real one gives the app's entry points, which start at the top of the layers again.
  if (std::strcmp(name, "eglGetProcAddress") == 0) return reinterpret_cast<void*>(function_below);
  return function_below(name);
}

}  // namespace framescope::gl

namespace gl = framescope::gl;

extern "C" [[gnu::visibility("default")]] void* AndroidGLESLayer_Initialize(
    void* layer, gl::FindBelow* find_below) {
  gl::our_layer = layer;
  gl::find_below = find_below;
  return nullptr;
}

extern "C" [[gnu::visibility("default")]] void* AndroidGLESLayer_GetProcAddress(const char* name,
                                                                                void* next) {
  const std::optional<unsigned> first = gl::first_slot(name);
  return first && next != nullptr ? gl::claim_slot(*first, *first, next) : next;
}
