# `framescope doctor`, and framescope-probe, which tries each driver in a process of its own.
add_library(framescope_doctor OBJECT archive.cpp doctor.cpp server.cpp)
if(WIN32)
  target_sources(framescope_doctor PRIVATE platform/owners_windows.cpp)
else()
  target_sources(framescope_doctor PRIVATE platform/owners_posix.cpp)
endif()
target_compile_options(framescope_doctor PRIVATE ${framescope_unoptimised})
target_link_libraries(framescope_doctor PRIVATE framescope_cli framescope_api framescope_storage Boost::json)
target_link_libraries(framescope PRIVATE framescope_doctor)

if(NOT (FRAMESCOPE_BUILD_GL AND FRAMESCOPE_BUILD_VULKAN))
  target_sources(framescope_doctor PRIVATE no_device.cpp)
  return()
endif()
target_sources(framescope_doctor PRIVATE device.cpp)

# It links no driver, since a server may have none.
add_executable(framescope_probe platform/probe/gl.cpp platform/probe/main.cpp platform/probe/vulkan.cpp)
set_target_properties(framescope_probe PROPERTIES OUTPUT_NAME framescope-probe
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_include_directories(framescope_probe SYSTEM PRIVATE ${FRAMESCOPE_VULKAN_HEADERS})
target_compile_options(framescope_probe PRIVATE ${framescope_unoptimised} ${framescope_partial_initializers})
target_link_libraries(framescope_probe PRIVATE ${CMAKE_DL_LIBS})
