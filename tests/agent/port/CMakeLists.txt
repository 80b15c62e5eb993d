framescope_test(agent_port_test SOURCES frames_test.cpp pictures_test.cpp zstd_test.cpp
  LIBRARIES framescope_stream_link framescope_core framescope_transport framescope_small_zstd
    zstd::libzstd_static)

# The conformance program for aarch64, made as a porter would: from port/ alone, with no include path.
find_program(AARCH64_CXX aarch64-linux-gnu-g++)
if(NOT AARCH64_CXX)
  message(WARNING "Without aarch64-linux-gnu-g++, the conformance program's tests are skipped")
  return()
endif()
set(port ${PROJECT_BINARY_DIR}/port)
set(programs ${PROJECT_BINARY_DIR}/tests/aarch64)
file(MAKE_DIRECTORY ${programs})
set(as_c -x c -std=c11 -O1)
set(as_cpp -std=c++20 -fno-exceptions -fno-rtti)

function(cross_compile object source)
  add_custom_command(OUTPUT ${programs}/${object}
    COMMAND ${AARCH64_CXX} -Wall -Wextra -Wshadow ${ARGN} -c ${source} -o ${programs}/${object}
    DEPENDS ${source} ${port}/framescope.h ${port}/conformance.h ${port}/posix_port.h
    VERBATIM)
endfunction()

function(cross_link program)
  cmake_parse_arguments(PARSE_ARGV 1 link "" "" "OBJECTS;FLAGS")
  list(APPEND link_OBJECTS framescope.o conformance.o posix_port.o)
  list(TRANSFORM link_OBJECTS PREPEND ${programs}/)
  add_custom_command(OUTPUT ${programs}/${program}
    COMMAND ${AARCH64_CXX} -pthread ${link_FLAGS} ${link_OBJECTS} -o ${programs}/${program}
    DEPENDS ${link_OBJECTS}
    VERBATIM)
endfunction()

cross_compile(framescope.o ${port}/framescope.cpp ${as_cpp} -O1)
cross_compile(conformance.o ${port}/conformance.cpp ${as_cpp} -O1)
cross_compile(posix_port.o ${port}/posix_port.c ${as_c})
cross_compile(posix_main.o ${port}/posix_main.c ${as_c})
cross_compile(odd_main.o ${port}/posix_main.c ${as_c} -Dposix_port=odd_port)
cross_compile(odd_ports.o ${CMAKE_CURRENT_SOURCE_DIR}/odd_ports.c ${as_c} -I${port})
cross_link(conformance OBJECTS posix_main.o)
cross_link(odd_conformance OBJECTS odd_main.o odd_ports.o FLAGS -Wl,--wrap=malloc,--wrap=_Znwm,--wrap=_Znam)
add_custom_target(aarch64_conformance ALL DEPENDS ${programs}/conformance ${programs}/odd_conformance)
add_dependencies(aarch64_conformance framescope_port)
