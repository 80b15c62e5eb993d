# What a capture says of each draw, and framescope-spirv, which decompiles its shaders.
set(shapes ${CMAKE_CURRENT_BINARY_DIR}/shapes.cpp)
add_custom_command(OUTPUT ${shapes}
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/../api
    ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate_shapes.py ${FRAMESCOPE_VK_XML}
    ${FRAMESCOPE_VULKAN_HEADERS}/vulkan/vulkan_core.h ${shapes}
  DEPENDS generate_shapes.py ../api/generate_api.py ${FRAMESCOPE_VK_XML}
  COMMENT "Generating the shapes of Vulkan's structs" VERBATIM)
set_source_files_properties(${shapes} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(framescope_vulkan_draws STATIC ${shapes} bound.cpp describer.cpp geometry.cpp
  pipeline_state.cpp programs.cpp shading.cpp speller.cpp translator.cpp)
target_link_libraries(framescope_vulkan_draws PUBLIC framescope_vulkan_api ${CMAKE_DL_LIBS})
target_compile_options(framescope_vulkan_draws PRIVATE -O1)
# An app may not start a program of its own.
if(ANDROID)
  return()
endif()

find_package(spirv_cross_core REQUIRED)
find_package(spirv_cross_glsl REQUIRED)

# The layer looks for it beside itself.
add_executable(framescope_spirv spirv/decompiler.cpp spirv/main.cpp)
set_target_properties(framescope_spirv PROPERTIES OUTPUT_NAME framescope-spirv
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_include_directories(framescope_spirv PRIVATE ${PROJECT_SOURCE_DIR}/agent/include)
target_link_libraries(framescope_spirv PRIVATE spirv-cross-glsl spirv-cross-core)
# Its time goes in the libraries.
target_compile_options(framescope_spirv PRIVATE -O0 -Wno-missing-field-initializers)
add_dependencies(framescope_vulkan_draws framescope_spirv)
