// Symbol lookup in a program that does not link GL. Each test runs in a process of its own, since a
// library cannot be trusted to unload.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <array>
#include <fstream>

#include "report_log.h"

namespace framescope::gl::test {
namespace {

using testing::HasSubstr;

template <typename Body>
void in_new_process(Body body) {
  EXPECT_EXIT(
      {
        body();
        _exit(testing::Test::HasFailure() ? 1 : 0);
      },
      testing::ExitedWithCode(0), "");
}

template <typename Function>
Function* symbol(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

/// Libraries that lie only on this program's RUNPATH. Their glGetError returns their number.
void* open_driver(int number, int flags = RTLD_LOCAL) {
  return dlopen(("libstub_driver" + std::to_string(number) + ".so").c_str(), RTLD_LAZY | flags);
}

TEST(Loader, GivesNoHookWhenThereIsNoDriver) {
  for (void* scope : {RTLD_DEFAULT, RTLD_NEXT, dlopen(nullptr, RTLD_LAZY)}) {
    for (const char* name :
         {"glDrawArrays", "eglSwapBuffers", "glXGetProcAddress", "no_such_name"}) {
      EXPECT_EQ(dlsym(scope, name), nullptr) << name;
      EXPECT_THAT(dlerror(), HasSubstr(std::string("undefined symbol: ") + name));
      EXPECT_EQ(dlerror(), nullptr);
    }
  }
}

TEST(Loader, GivesNoHookForAFunctionThatTheDriverLacks) {
  in_new_process([] {
    void* driver = open_driver(1);
    EXPECT_EQ(dlsym(driver, "glDispatchCompute"), nullptr);
    EXPECT_THAT(dlerror(), HasSubstr("glDispatchCompute"));
    auto* get_address = symbol<void*(const char*)>(driver, "eglGetProcAddress");
    EXPECT_EQ(dlerror(), nullptr);
    EXPECT_EQ(get_address("glDispatchCompute"), nullptr);
    EXPECT_EQ(reinterpret_cast<int (*)()>(get_address("glGetError"))(), 1);
  });
}

TEST(Loader, SendsEachCallToTheLibraryThatItWasLookedUpIn) {
  in_new_process([] {
    std::array<int (*)(), 3> functions{};
    for (int number = 1; number <= 3; ++number)
      functions[number - 1] = symbol<int()>(open_driver(number), "glGetError");
    for (int number = 1; number <= 3; ++number) EXPECT_EQ(functions[number - 1](), number);
  });
}

TEST(Loader, ResolvesTheNextDefinitionFromTheCallerAndNotFromUs) {
  in_new_process([] {
    void* first = open_driver(1, RTLD_GLOBAL);
    // Driver 2 links driver 3, which is therefore its next.
    void* second = open_driver(2);
    EXPECT_EQ(symbol<int()>(RTLD_NEXT, "stub_number")(), 1);
    for (const char* name : {"stub_number", "glGetError"}) {
      EXPECT_EQ(symbol<int(void*, const char*)>(second, "stub_call")(RTLD_NEXT, name), 3);
      EXPECT_EQ(symbol<int(void*, const char*)>(first, "stub_call")(RTLD_NEXT, name), 0);
    }
  });
}

TEST(Loader, ResolvesTheDefaultScopeOfALocallyOpenedCaller) {
  in_new_process([] {
    auto* call = symbol<int(void*, const char*)>(open_driver(3), "stub_call");
    EXPECT_EQ(call(RTLD_DEFAULT, "stub_number"), 3);
    EXPECT_EQ(call(RTLD_DEFAULT, "glGetError"), 3);
    EXPECT_EQ(dlsym(RTLD_DEFAULT, "glGetError"), nullptr);
  });
}

TEST(Loader, LoadsNoGraphicsLibraryItself) {
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "glClear"), nullptr);
  std::ifstream maps("/proc/self/maps");
  const std::string mapped(std::istreambuf_iterator<char>(maps), {});
  EXPECT_THAT(mapped, HasSubstr("libframescope-gl.so"));
  EXPECT_THAT(mapped, testing::Not(testing::ContainsRegex("lib(GL|EGL|OpenGL|X11)")));
  EXPECT_EQ(reported().open_contexts, 0);
}

}  // namespace
}  // namespace framescope::gl::test
