// Follows "GLES layers" in the NDK's guides, and egl_layers.cpp in AOSP: the layer is opened with
// RTLD_LOCAL, is offered each function of the loader's tables, and is offered an extension whenever
// anyone asks eglGetProcAddress for it, the layer itself included.
#include "gles_loader.h"

#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <dlfcn.h>

#include <map>
#include <set>
#include <sstream>

#include "entry_names.h"
#include "phone_files.h"

namespace framescope::android::test {
namespace {

using Entries = std::map<std::string, void*>;

Entries below_layer;
Entries above_layer;
void* (*offer)(const char* name, void* next) = nullptr;

struct WindowSurface {
  const NativeWindow* window;
  EGLConfig config;
  EGLSurface pbuffer = nullptr;
  int width = 0;
};

std::set<void*> window_surfaces;

/// Mesa's surface behind one of ours, at the window's present size.
EGLSurface behind(EGLDisplay display, EGLSurface handle) {
  if (!window_surfaces.contains(handle)) return handle;
  auto& surface = *static_cast<WindowSurface*>(handle);
  if (surface.width == surface.window->width) return surface.pbuffer;
  const EGLint size[] = {EGL_WIDTH, surface.window->width, EGL_HEIGHT, surface.window->height,
                         EGL_NONE};
  EGLSurface old = surface.pbuffer;
  surface.pbuffer = eglCreatePbufferSurface(display, surface.config, size);
  surface.width = surface.window->width;
  if (old != nullptr) {
    eglMakeCurrent(display, surface.pbuffer, surface.pbuffer, eglGetCurrentContext());
    eglDestroySurface(display, old);
  }
  return surface.pbuffer;
}

void* platform_get_proc_address(const char* name) {
  if (const auto known = above_layer.find(name); known != above_layer.end()) return known->second;
  void* function = reinterpret_cast<void*>(eglGetProcAddress(name));
  if (function == nullptr) return nullptr;
  return above_layer[name] = offer != nullptr ? offer(name, function) : function;
}

/// What Android's EGL does itself, in place of the driver.
Entries platform_entries() {
  const auto entry = [](auto* function) { return reinterpret_cast<void*>(function); };
  return {{"eglGetProcAddress", entry(platform_get_proc_address)},
          {"eglGetDisplay", entry(+[](void*) {
             return eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
           })},
          {"eglCreateWindowSurface",
           entry(+[](EGLDisplay, EGLConfig config, const NativeWindow* window, const EGLint*) {
             return *window_surfaces.insert(new WindowSurface{window, config}).first;
           })},
          {"eglDestroySurface", entry(+[](EGLDisplay display, EGLSurface surface) {
             const EGLBoolean done = eglDestroySurface(display, behind(display, surface));
             if (window_surfaces.erase(surface) > 0) delete static_cast<WindowSurface*>(surface);
             return done;
           })},
          {"eglMakeCurrent",
           entry(+[](EGLDisplay display, EGLSurface draw, EGLSurface read, EGLContext context) {
             return eglMakeCurrent(display, behind(display, draw), behind(display, read), context);
           })},
          {"eglQuerySurface",
           entry(+[](EGLDisplay display, EGLSurface surface, EGLint name, EGLint* value) {
             return eglQuerySurface(display, behind(display, surface), name, value);
           })},
          {"eglSwapBuffers", entry(+[](EGLDisplay, EGLSurface surface) -> EGLBoolean {
             reinterpret_cast<PFNGLFINISHPROC>(eglGetProcAddress("glFinish"))();
             return static_cast<WindowSurface*>(surface)->window->lost ? EGL_FALSE : EGL_TRUE;
           })}};
}

void* get_next(void* layer_id, const char* name) {
  const Entries& table = *static_cast<const Entries*>(layer_id);
  const auto known = table.find(name);
  return known != table.end() ? known->second : platform_get_proc_address(name);
}

}  // namespace

void load_gles_layer(const std::string& package) {
  below_layer = platform_entries();
  std::istringstream names(kEntryNames);
  for (std::string name; names >> name;) {
    below_layer.emplace(name, reinterpret_cast<void*>(eglGetProcAddress(name.c_str())));
  }
  above_layer = below_layer;
  const std::string file = debug_layers("gpu_debug_layers_gles", package);
  if (file.empty()) return;

  void* layer =
      dlopen(phone_path("data/data/" + package + "/" + file).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (layer == nullptr) fail(package + ": " + dlerror());
  using Initialize = void*(void*, void* (*)(void*, const char*));
  auto* initialize = reinterpret_cast<Initialize*>(dlsym(layer, "AndroidGLESLayer_Initialize"));
  offer = reinterpret_cast<decltype(offer)>(dlsym(layer, "AndroidGLESLayer_GetProcAddress"));
  if (initialize == nullptr || offer == nullptr) fail(package + ": not a GLES layer");
  initialize(&below_layer, get_next);
  for (auto& [name, function] : above_layer) function = offer(name.c_str(), function);
  // A driver that lacks an EGL function leaves its entry null.
  if (offer("eglWaitClient", nullptr) != nullptr) fail(package + ": a hook with nothing behind it");
}

void* gles_entry(const char* name) { return above_layer.at(name); }

}  // namespace framescope::android::test
