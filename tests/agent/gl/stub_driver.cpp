// The least that passes for a GL library. It is built several times, each with its own STUB_NUMBER.
#include <dlfcn.h>

#include <cstring>

#define EXPORTED extern "C" [[gnu::visibility("default")]]

namespace {

int number() { return STUB_NUMBER; }

}  // namespace

EXPORTED int stub_number() { return number(); }
EXPORTED int glGetError() { return number(); }

EXPORTED void* eglGetProcAddress(const char* name) {
  return std::strcmp(name, "glGetError") == 0 ? reinterpret_cast<void*>(number) : nullptr;
}

/// Looks a function up from inside this library and calls it; 0 if there is none.
EXPORTED int stub_call(void* scope, const char* name) {
  auto* function = reinterpret_cast<int (*)()>(dlsym(scope, name));
  return function != nullptr ? function() : 0;
}
