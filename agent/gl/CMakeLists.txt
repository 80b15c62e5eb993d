# The OpenGL and GLES interposer, libframescope-gl.so.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_file(FRAMESCOPE_GL_XML gl.xml PATH_SUFFIXES share/khronos-api
  PATHS /usr /usr/local NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/gl_api.h ${generated}/hook_table.h ${generated}/hook_bodies.cpp ${generated}/hook_entries.cpp
    ${generated}/call_table.cpp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/hooks/generate.py ${FRAMESCOPE_GL_XML}
    ${CMAKE_CURRENT_SOURCE_DIR}/hooks/rules.txt ${generated}
  DEPENDS hooks/generate.py hooks/call_table.py hooks/rules.txt ${FRAMESCOPE_GL_XML}
  COMMENT "Generating the GL hooks")

# The parts that make no GL call, which tests link directly.
framescope_library(framescope_gl_logic formats.cpp timing/plan.cpp timing/refresh.cpp timing/timer.cpp
  ${generated}/gl_api.h)
# Readback needs the formats without the timer.
set_source_files_properties(formats.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(framescope_gl_logic SYSTEM PUBLIC ${generated})
target_include_directories(framescope_gl_logic PUBLIC ${PROJECT_SOURCE_DIR}/agent/include)

add_library(framescope_gl_readback STATIC
  readback/access.cpp readback/planes.cpp readback/readback.cpp readback/sampling.cpp readback/texels.cpp
  readback/whole_texture.cpp)
target_link_libraries(framescope_gl_readback PUBLIC framescope_gl_logic PRIVATE framescope_schema)

# All but how a loader finds the hooks, which differs on Android.
add_library(framescope_gl_hooks OBJECT
  capture/call_text.cpp capture/device.cpp capture/frame.cpp capture/geometry.cpp capture/interface.cpp
  capture/pipeline_state.cpp capture/previews.cpp capture/shading.cpp capture/snapshots.cpp
  capture/state_group.cpp capture/steps.cpp capture/vertex_arrays.cpp ${generated}/call_table.cpp
  driver.cpp
  hooks/slots.cpp ${generated}/hook_bodies.cpp ${generated}/hook_entries.cpp
  state/buffers.cpp state/context.cpp state/framebuffers.cpp state/inspection.cpp state/labels.cpp
  state/legacy.cpp state/own_queries.cpp state/passes.cpp state/presentation.cpp state/programs.cpp
  state/shaders.cpp state/surface.cpp state/targets.cpp state/textures.cpp state/timeline.cpp
  state/traffic.cpp state/transfers.cpp
  timing/driver_queries.cpp timing/self_test_scene.cpp
  window_system/egl.cpp window_system/glx.cpp window_system/input.cpp window_system/registry.cpp)
target_link_libraries(framescope_gl_hooks PUBLIC framescope_gl_readback framescope_host)
target_compile_options(framescope_gl_hooks PRIVATE -ffunction-sections)
# Ten thousand functions of one jump each gain nothing from -O2, and take twice as long.
set_source_files_properties(${generated}/hook_entries.cpp PROPERTIES
  COMPILE_OPTIONS "-O1;-foptimize-sibling-calls;-fno-function-sections")
# GLX has EGL's names for other numbers, and the linter has no business in generated code.
set_source_files_properties(window_system/glx.cpp ${generated}/call_table.cpp ${generated}/hook_bodies.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(ANDROID)
  return()
endif()

add_library(framescope_gl SHARED hooks/dlsym_entry.cpp hooks/lookup.cpp)
target_link_libraries(framescope_gl PRIVATE framescope_gl_hooks framescope_desktop_host framescope_agent
  ${CMAKE_DL_LIBS})
# -Bsymbolic makes a hook's address our own even where the program defines the same name.
target_link_options(framescope_gl PRIVATE -static-libstdc++
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hooks/exports.map,-Bsymbolic,--gc-sections,--as-needed,-z,defs)
set_target_properties(framescope_gl PROPERTIES OUTPUT_NAME framescope-gl INSTALL_RPATH $ORIGIN
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/hooks/exports.map)
