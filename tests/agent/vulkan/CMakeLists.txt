# What tests/e2e/vulkan*.test.ts run: scenes with known answers, and a layer that injects faults.
add_executable(vulkan_scenes stage.cpp
  scenes/basic.cpp
  scenes/capture.cpp
  scenes/details.cpp
  scenes/device.cpp
  scenes/passes.cpp
  scenes/process.cpp
  scenes/stores.cpp
  scenes/tracking.cpp
)
target_include_directories(vulkan_scenes PRIVATE .)
target_link_libraries(vulkan_scenes PRIVATE vulkan_example_base)
target_compile_options(vulkan_scenes PRIVATE -O0)
set_target_properties(vulkan_scenes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
framescope_spirv(vulkan_scenes
  shaders/bindless.frag shaders/fill.comp shaders/flat.frag shaders/layers.frag shaders/pair.frag shaders/quad.vert
  shaders/subpass.frag shaders/textured.frag shaders/tinted.frag shaders/view.frag
  shaders/details.vert STRIPPED shaders/details.frag WITH_SOURCE shaders/details.comp
)

add_library(vulkan_faults MODULE faults_layer.cpp)
target_compile_options(vulkan_faults PRIVATE -O0 -Wno-missing-field-initializers)
set_target_properties(vulkan_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/faults)
configure_file(faults_layer.json ${PROJECT_BINARY_DIR}/tests/faults/faults_layer.json COPYONLY)

framescope_test(vulkan_translator_test SOURCES translator_test.cpp LIBRARIES framescope_vulkan_draws
  framescope_desktop_host)
target_compile_definitions(vulkan_translator_test PRIVATE FRAMESCOPE_SPIRV="$<TARGET_FILE:framescope_spirv>")
framescope_spirv(vulkan_translator_test shaders/reflected.frag)
# It needs only the translator, and not what the rest of the library calls.
target_link_options(vulkan_translator_test PRIVATE LINKER:--gc-sections)

framescope_test(vulkan_spirv_test SOURCES spirv_test.cpp ${PROJECT_SOURCE_DIR}/agent/vulkan/state/spirv.cpp
  LIBRARIES framescope_vulkan_api)
framescope_spirv(vulkan_spirv_test shaders/storage.comp)
