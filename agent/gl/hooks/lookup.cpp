// Symbol lookup, and the decisions behind our dlsym.
#include "gl/hooks/lookup.h"

#include <dlfcn.h>
#include <link.h>

#include <optional>

#include "gl/hooks/call.h"

namespace framescope::gl {

namespace {

using Dlsym = void*(void*, const char*);

Dlsym* system_dlsym() {
#if defined(__x86_64__)
  constexpr const char* kFirstVersion = "GLIBC_2.2.5";
#else
  constexpr const char* kFirstVersion = "GLIBC_2.17";
#endif
  static constinit std::atomic<void*> found = nullptr;
  if (found == nullptr) found = dlvsym(RTLD_NEXT, "dlsym", kFirstVersion);
  return reinterpret_cast<Dlsym*>(found.load());
}

/// Searches the libraries after ours. dlsym learns who asks from its return address, so this must
/// not be a tail call.
void* find_next(const char* name) {
  void* volatile found = system_dlsym()(RTLD_NEXT, name);
  return found;
}

const link_map* library_of(const void* address) {
  Dl_info info;
  void* library = nullptr;
  dladdr1(address, &info, &library, RTLD_DL_LINKMAP);
  return static_cast<const link_map*>(library);
}

const link_map* our_library() { return library_of(&driver_functions); }

/// Searches a library that is already loaded, and those it needs. With a find, the library stays
/// loaded for good, since we keep the address.
void* find_in(const char* path, const char* name) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return nullptr;
  void* found = system_dlsym()(library, name);
  if (found != nullptr && library_of(found) != our_library()) return found;
  dlclose(library);
  return nullptr;
}

void* find_near(const void* address, const char* name) {
  const link_map* library = library_of(address);
  return library != nullptr && library->l_name[0] != '\0' ? find_in(library->l_name, name)
                                                          : nullptr;
}

/// A plug-in opened with RTLD_LOCAL binds to our hooks, though its GL library is not in our scope.
void* find_loaded(const char* name) {
  if (void* found = find_next(name)) return found;
  for (const char* path :
       {"libGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2", "libEGL.so.1", "libGLX.so.0",
        "libGLESv1_CM.so.1", "libGLESv2.so", "libEGL.so", "libOSMesa.so.8", "libxcb.so.1"}) {
    if (void* found = find_in(path, name)) return found;
  }
  return nullptr;
}

void keep_loaded(const void* function) {
  const link_map* library = library_of(function);
  if (library != nullptr && library->l_name[0] != '\0') {
    dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD);
  }
}

bool is_loaded_before_us(const void* address) {
  const link_map* ours = our_library();
  for (const link_map* library = library_of(address); library; library = library->l_next) {
    if (library == ours) return true;
  }
  return false;
}

long do_nothing() { return 0; }

}  // namespace

void* link_slot(Slot slot) noexcept {
  const auto index = static_cast<unsigned>(slot);
  void* function = find_loaded(kHookNames[index / kProviders]);
  if (function != nullptr) keep_loaded(function);
  dlerror();
  if (function == nullptr) return reinterpret_cast<void*>(do_nothing);
  driver_functions[index] = function;
  return function;
}

void* hook_for(const char* name, void* function) noexcept {
  const std::optional<unsigned> first = first_slot(name);
  if (!first || function == nullptr || inside_driver()) return function;
  return claim_slot(*first, *first + 1, function);
}

void* get_proc_address(const char* name, Slot slot) {
  void* function = nullptr;
  {
    const WindowSystemCall call;
    function = real<void*(const char*)>(slot)(name);
  }
  return hook_for(name, function);
}

void* find_beside(const void* neighbour, const char* name) noexcept {
  void* found = find_near(neighbour, name);
  if (found == nullptr) found = find_loaded(name);
  dlerror();
  return found;
}

/// Either the answer to a dlsym call, or the function to pass the call on to.
struct DlsymAnswer {
  void* symbol;
  Dlsym* forward;
};

/// Called by dlsym_entry.cpp. On every path the last call into the loader fails if and only if the
/// answer is null, which leaves dlerror as the program expects it.
extern "C" [[gnu::used]] DlsymAnswer framescope_answer_dlsym(void* handle, const char* name,
                                                             const void* caller) noexcept {
  const std::optional<unsigned> first = first_slot(name);
  if (!first) return {nullptr, system_dlsym()};

  if (handle == RTLD_NEXT) {
    // From before us this finds our hook, which is right only if there is a function behind it.
    if (is_loaded_before_us(caller) && find_next(name) == nullptr) return {nullptr, nullptr};
    return {nullptr, system_dlsym()};
  }
  void* found = system_dlsym()(handle, name);
  if (found == entry_point(Slot{*first})) {
    found =
        handle == RTLD_DEFAULT && find_next(name) == nullptr ? find_near(caller, name) : nullptr;
    if (found == nullptr) found = find_next(name);
  }
  if (found == nullptr) return {nullptr, nullptr};
  keep_loaded(found);
  dlerror();
  return {hook_for(name, found), nullptr};
}

}  // namespace framescope::gl
