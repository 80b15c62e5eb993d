# The Vulkan layer, libframescope-vulkan.so, and its manifest.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
# Both are this machine's even for another's compiler, since they must be of one version.
set(sdks ENV VULKAN_SDK /usr /usr/local /opt/homebrew NO_CMAKE_FIND_ROOT_PATH)
find_file(FRAMESCOPE_VK_XML vk.xml PATH_SUFFIXES share/vulkan/registry PATHS ${sdks} REQUIRED)
find_path(FRAMESCOPE_VULKAN_HEADERS vulkan/vk_layer.h PATH_SUFFIXES include PATHS ${sdks} REQUIRED)
set(vulkan_headers ${FRAMESCOPE_VULKAN_HEADERS})
if(CMAKE_CROSSCOMPILING)
  # Beside them may be this machine's C library.
  set(vulkan_headers ${CMAKE_CURRENT_BINARY_DIR}/headers)
  find_path(FRAMESCOPE_SPIRV_HEADERS spirv_cross/spirv.h PATH_SUFFIXES include PATHS ${sdks} REQUIRED)
  file(GLOB folders ${FRAMESCOPE_VULKAN_HEADERS}/vulkan ${FRAMESCOPE_VULKAN_HEADERS}/vk_video
    ${FRAMESCOPE_SPIRV_HEADERS}/spirv_cross)
  file(COPY ${folders} DESTINATION ${vulkan_headers} FOLLOW_SYMLINK_CHAIN)
endif()

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated_sources ${generated}/vk_api.cpp ${generated}/vk_names.cpp ${generated}/vk_commands.cpp)
add_custom_command(OUTPUT ${generated}/vk_api.h ${generated_sources}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/api/generate_api.py ${FRAMESCOPE_VK_XML}
    ${FRAMESCOPE_VULKAN_HEADERS}/vulkan/vulkan_core.h ${generated}
  DEPENDS api/generate_api.py ${FRAMESCOPE_VK_XML}
  COMMENT "Generating the Vulkan hooks" VERBATIM)
# The linter has no business in generated code.
set_source_files_properties(${generated_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# What follows from vk.xml alone. Linking it gives all the layer's headers.
framescope_library(framescope_vulkan_api ${generated}/vk_api.cpp ${generated}/vk_names.cpp)
target_include_directories(framescope_vulkan_api SYSTEM PUBLIC ${generated} ${vulkan_headers})
target_include_directories(framescope_vulkan_api PUBLIC ${PROJECT_SOURCE_DIR}/agent/include)
target_link_libraries(framescope_vulkan_api PUBLIC framescope_host)
target_compile_definitions(framescope_vulkan_api PUBLIC VK_NO_PROTOTYPES)
target_compile_options(framescope_vulkan_api PRIVATE -O1
  PUBLIC -ffunction-sections -fdata-sections -Wno-missing-field-initializers)

add_library(framescope_vulkan_hooks OBJECT ${generated}/vk_commands.cpp
  hooks/command_buffers.cpp hooks/descriptor_sets.cpp hooks/device_setup.cpp hooks/follow_draws.cpp
  hooks/follow_rendering.cpp hooks/follow_transfers.cpp hooks/layer.cpp hooks/names.cpp
  hooks/pipeline_objects.cpp hooks/queues.cpp hooks/resources.cpp hooks/swapchains.cpp
  hooks/unknown_commands.cpp
  queue/heaps.cpp queue/present.cpp queue/progress.cpp queue/queue.cpp queue/reporter.cpp
  queue/submission.cpp queue/timer.cpp
  state/descriptors.cpp state/device.cpp state/journal.cpp state/objects.cpp state/pipelines.cpp
  state/query_store.cpp state/recorder.cpp state/recorders.cpp state/spirv.cpp state/table.cpp
  state/traffic.cpp state/usage.cpp)
target_link_libraries(framescope_vulkan_hooks PUBLIC framescope_vulkan_capture ${CMAKE_DL_LIBS})
add_subdirectory(capture)
add_subdirectory(draws)
# agent/android makes one library of this and the GL adapter.
if(ANDROID)
  return()
endif()

add_library(framescope_vulkan SHARED $<TARGET_OBJECTS:framescope_desktop_host>)
target_link_libraries(framescope_vulkan PRIVATE framescope_vulkan_hooks framescope_agent)
# It is never unloaded, so that a program's next instance carries on its streams.
target_link_options(framescope_vulkan PRIVATE -static-libstdc++
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hooks/exports.map
  LINKER:-Bsymbolic,--gc-sections,--as-needed,-z,defs,-z,nodelete)
set_target_properties(framescope_vulkan PROPERTIES OUTPUT_NAME framescope-vulkan INSTALL_RPATH $ORIGIN
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/hooks/exports.map)

file(READ ${FRAMESCOPE_VULKAN_HEADERS}/vulkan/vulkan_core.h header LIMIT 16384)
string(REGEX MATCH "VK_HEADER_VERSION ([0-9]+).*_COMPLETE VK_MAKE_API_VERSION.0, ([0-9]+), ([0-9]+)" _ "${header}")
set(vulkan_version ${CMAKE_MATCH_2}.${CMAKE_MATCH_3}.${CMAKE_MATCH_1})
configure_file(VkLayer_framescope.json.in ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vulkan/VkLayer_framescope.json @ONLY)
