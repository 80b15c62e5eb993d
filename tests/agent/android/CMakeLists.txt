# The stand-in phone of tests/e2e/android-*.test.ts: its system library, its app, and the layers.
find_package(PkgConfig REQUIRED)
pkg_check_modules(android_drivers REQUIRED IMPORTED_TARGET egl vulkan)
set(phone ${PROJECT_BINARY_DIR}/tests/android)

add_library(android_system SHARED system_libraries.cpp)
target_include_directories(android_system SYSTEM PUBLIC ndk)
target_compile_options(android_system PUBLIC -O0)
set_target_properties(android_system PROPERTIES OUTPUT_NAME android CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${phone})

# The stand-in says that it is an arm64 phone, whatever this machine is.
target_link_libraries(framescope_android PRIVATE android_system)
set_target_properties(framescope_android PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${phone}/arm64-v8a)

# The loader's tables hold the core functions of EGL and GLES.
find_path(FRAMESCOPE_GLES_HEADERS GLES3/gl32.h REQUIRED)
file(READ ${FRAMESCOPE_GLES_HEADERS}/EGL/egl.h egl)
file(READ ${FRAMESCOPE_GLES_HEADERS}/GLES3/gl32.h gles)
string(REGEX MATCHALL "APIENTRY e?gl[A-Za-z0-9_]+" names "${egl}${gles}")
string(REGEX REPLACE ";?APIENTRY" "" names "${names}")
file(CONFIGURE OUTPUT entry_names.h CONTENT "inline constexpr const char* kEntryNames = \"${names}\";\n")

add_executable(android_app app.cpp gles_loader.cpp gles_renderer.cpp vulkan_loader.cpp vulkan_renderer.cpp)
target_link_libraries(android_app PRIVATE android_system PkgConfig::android_drivers ${CMAKE_DL_LIBS})
target_compile_options(android_app PRIVATE -Wno-missing-field-initializers)
set_target_properties(android_app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
framescope_spirv(android_app ../vulkan/shaders/flat.frag ../vulkan/shaders/quad.vert)
add_dependencies(android_app framescope_android)

framescope_test(android_sensor_files_test SOURCES sensor_files_test.cpp LIBRARIES framescope_android_sensors)
