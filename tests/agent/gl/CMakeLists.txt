# Tests of the GL interposer. tests/e2e/gl-*.test.ts has those that need the server.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)

add_library(gl_report_log OBJECT capture_log.cpp report_log.cpp)
target_include_directories(gl_report_log PUBLIC ${PROJECT_SOURCE_DIR}/agent/include)
target_compile_options(gl_report_log PRIVATE -O0)
add_library(gl_scene OBJECT scene.cpp)

framescope_test(gl_logic_test SOURCES formats_test.cpp plan_test.cpp refresh_test.cpp timer_test.cpp
  LIBRARIES gl_report_log framescope_gl_logic)

# Linking the interposer first puts it where LD_PRELOAD would. libGL exports every alias.
add_library(gl_spy SHARED spy.cpp)
target_compile_options(gl_spy PRIVATE -O0)
target_link_options(gl_spy PRIVATE LINKER:-Bsymbolic)
framescope_test(gl_mesa_test SOURCES capture_data_test.cpp capture_frame_test.cpp guest_test.cpp
  passes_test.cpp reads_test.cpp tallies_test.cpp timeline_test.cpp traffic_test.cpp
  LIBRARIES gl_report_log gl_scene framescope_gl gl_spy OpenGL::EGL GL)
target_link_options(gl_mesa_test PRIVATE LINKER:--no-as-needed)
set_property(TEST gl_mesa_test APPEND PROPERTY ENVIRONMENT LIBGL_ALWAYS_SOFTWARE=1)

framescope_test(gl_readback_test SOURCES readback_fixture.cpp readback_guest_test.cpp readback_test.cpp
  ${PROJECT_SOURCE_DIR}/agent/gl/driver.cpp LIBRARIES framescope_gl_readback OpenGL::EGL GL)
set_property(TEST gl_readback_test APPEND PROPERTY ENVIRONMENT LIBGL_ALWAYS_SOFTWARE=1)
# Mesa reads its overrides once in a process.
function(readback_test_on desktop es filter)
  add_test(NAME gl_readback_test_es${es} COMMAND gl_readback_test --gtest_filter=${filter})
  set_property(TEST gl_readback_test_es${es} PROPERTY ENVIRONMENT LIBGL_ALWAYS_SOFTWARE=1
    MESA_GL_VERSION_OVERRIDE=${desktop} MESA_GLES_VERSION_OVERRIDE=${es})
endfunction()
readback_test_on(3.3 3.0 -*/Compatibility)
readback_test_on(2.1 2.0 -*/Core)

foreach(number 1 2 3)
  add_library(stub_driver${number} SHARED stub_driver.cpp)
  target_compile_definitions(stub_driver${number} PRIVATE STUB_NUMBER=${number})
  target_link_options(stub_driver${number} PRIVATE LINKER:--no-as-needed)
  set_target_properties(stub_driver${number} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
target_link_libraries(stub_driver2 PRIVATE stub_driver3)
framescope_test(gl_loader_test SOURCES loader_test.cpp LIBRARIES gl_report_log framescope_gl)
set_target_properties(gl_loader_test PROPERTIES BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(gl_loader_test stub_driver1 stub_driver2)

add_executable(gl_awkward_program awkward_program.cpp)
target_link_libraries(gl_awkward_program PRIVATE gl_scene OpenGL::EGL OpenGL::OpenGL Threads::Threads)
add_executable(gl_resizing_program resizing_program.cpp)
target_link_libraries(gl_resizing_program PRIVATE GL X11)
add_executable(gl_on_demand_program on_demand_program.cpp)
target_link_libraries(gl_on_demand_program PRIVATE gl_scene framescope_agent OpenGL::EGL OpenGL::OpenGL)
add_executable(gl_stores_program stores_program.cpp)
target_link_libraries(gl_stores_program PRIVATE gl_scene OpenGL::EGL OpenGL::OpenGL)
set_target_properties(gl_awkward_program gl_on_demand_program gl_resizing_program gl_stores_program gl_spy
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
