# Each example is also built with FRAMESCOPE_DISABLE, unoptimised and without the library, which
# links only if every call has compiled to nothing.
function(framescope_example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE framescope_agent)
  set(programs ${name})
  if(FRAMESCOPE_BUILD_TESTS)
    add_executable(${name}-disabled ${source})
    target_include_directories(${name}-disabled PRIVATE ../include)
    target_compile_definitions(${name}-disabled PRIVATE FRAMESCOPE_DISABLE)
    target_compile_options(${name}-disabled PRIVATE -O0 -Wpedantic -Werror)
    list(APPEND programs ${name}-disabled)
  endif()
  set_target_properties(${programs} PROPERTIES C_STANDARD 11 CXX_STANDARD 11)
endfunction()

# MinGW's C runtime has no timespec_get.
if(NOT MINGW)
  framescope_example(framescope-example-c c_api.c)
endif()
framescope_example(framescope-example-cpp cpp_api.cpp)
framescope_example(framescope-example-capture capture.c)
framescope_example(framescope-example-timeline timeline.c)
framescope_example(framescope-example-timestamps timestamps.cpp)
