# Makes the files that a porter drops into a build, in port/ of the build folder, from the agent's
# own sources.
set(folder ${PROJECT_BINARY_DIR}/port)
get_filename_component(agent .. ABSOLUTE)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(roots ${agent} ${agent}/include ${PROJECT_SOURCE_DIR} ${generated} ${generated}/headers)
set(public framescope.h framescope_capture.h framescope_timeline.h framescope_port.h)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS
  ${agent}/core/*.h ${agent}/include/* ${agent}/transport/*.h ${agent}/port/*.h frames/*)
list(APPEND inputs ${PROJECT_SOURCE_DIR}/schema/protocol.h ${PROJECT_SOURCE_DIR}/schema/reduction.h
  ${generated}/schema/wire_generated.h ${generated}/schema/capture_generated.h)

# Its SOURCES are under agent/. It includes the headers that it NEEDS, and holds the others.
function(amalgamate name)
  cmake_parse_arguments(PARSE_ARGV 1 file "" "" "SOURCES;NEEDS")
  list(TRANSFORM file_SOURCES PREPEND ${agent}/)
  foreach(list file_SOURCES file_NEEDS roots)
    list(JOIN ${list} "|" ${list}_joined)
  endforeach()
  add_custom_command(OUTPUT ${folder}/${name}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${folder}/${name} "-DSOURCES=${file_SOURCES_joined}"
      "-DROOTS=${roots_joined}" "-DPROVIDED=${file_NEEDS_joined}" -DVERSION=${PROJECT_VERSION}
      -DFRAME=${CMAKE_CURRENT_SOURCE_DIR}/frames/${name}.in
      -P ${CMAKE_CURRENT_SOURCE_DIR}/amalgamate.cmake
    DEPENDS amalgamate.cmake ${file_SOURCES} ${inputs}
    VERBATIM)
  set(outputs ${outputs} ${folder}/${name} PARENT_SCOPE)
endfunction()

get_target_property(core framescope_core_portable SOURCES)
list(REMOVE_ITEM core start.cpp)
get_target_property(small_zstd framescope_small_zstd SOURCES)
get_target_property(link framescope_stream_link SOURCES)
list(TRANSFORM core PREPEND core/)
list(TRANSFORM small_zstd PREPEND core/)
list(TRANSFORM link PREPEND transport/)
set(checks allocator_check budget_check clock_check delivery_check stream_check thread_check scene
  conformance)
list(TRANSFORM checks REPLACE ".+" "port/conformance/\\0.cpp")
list(TRANSFORM public PREPEND include/ OUTPUT_VARIABLE public_sources)

amalgamate(framescope.h SOURCES ${public_sources} include/framescope.hpp)
amalgamate(framescope.cpp NEEDS ${public}
  SOURCES ${core} ${small_zstd} ${link} port/platform_port.cpp port/port_api.cpp)
amalgamate(conformance.h NEEDS ${public} SOURCES port/conformance/conformance.h)
amalgamate(conformance.cpp NEEDS ${public} conformance.h SOURCES ${checks})
amalgamate(posix_port.h NEEDS ${public} SOURCES port/platform/posix_port.h)
amalgamate(posix_port.c NEEDS ${public} posix_port.h
  SOURCES port/platform/posix_port.c transport/platform_sockets.c)
amalgamate(posix_main.c NEEDS conformance.h posix_port.h SOURCES port/platform/posix_main.c)
add_custom_target(framescope_port ALL DEPENDS ${outputs})
add_dependencies(framescope_port framescope_schema_headers)
