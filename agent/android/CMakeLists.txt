# libVkLayer_framescope.so: the GLES layer, the Vulkan layer and the agent in one file, so that an
# app on both APIs gives one recording. Without the NDK it is built only for the tests.
framescope_library(framescope_android_sensors sensor_files.cpp)
target_include_directories(framescope_android_sensors PUBLIC ../include)

add_library(framescope_android SHARED
  gles_layer.cpp link.cpp platform_android.cpp sensors.cpp thread_system.cpp windows.cpp
  ../core/platform_linux.cpp
  $<TARGET_OBJECTS:framescope_core_portable> $<TARGET_OBJECTS:framescope_watcher>)
# It derives from a class of the core, which has no type information.
set_source_files_properties(thread_system.cpp PROPERTIES COMPILE_OPTIONS "${framescope_no_exceptions}")
target_compile_definitions(framescope_android PRIVATE FRAMESCOPE_ANDROID)
target_link_libraries(framescope_android PRIVATE framescope_android_sensors framescope_gl_hooks
  framescope_vulkan_hooks framescope_small_zstd framescope_stream_link Threads::Threads
  ${CMAKE_DL_LIBS})
# It is never unloaded, since its threads may still run. Some phones have 16 KB pages.
target_link_options(framescope_android PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-Bsymbolic,--gc-sections,-z,defs,-z,nodelete,-z,max-page-size=16384)
set_target_properties(framescope_android PROPERTIES OUTPUT_NAME VkLayer_framescope
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

if(ANDROID)
  set(FRAMESCOPE_ANDROID_LAYERS ${PROJECT_BINARY_DIR}/lib/android CACHE PATH
    "Where the layers go, in a folder for each ABI")
  set_target_properties(framescope_android PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${FRAMESCOPE_ANDROID_LAYERS}/${ANDROID_ABI})
  target_link_libraries(framescope_android PRIVATE log)
  # The NDK always adds debug information, which every run would push to the phone.
  target_link_options(framescope_android PRIVATE $<$<CONFIG:Release>:LINKER:--strip-debug>)
endif()
