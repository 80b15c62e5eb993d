# Its headers are included as "core/threads/NAME.h". These libraries and framescope_core need each
# other, and are several only so that they compile side by side, and Android can take the first.
add_library(framescope_watcher OBJECT
  counter_log.cpp sample_log.cpp switch_log.cpp thread_table.cpp wake_finder.cpp watcher.cpp)
if(CMAKE_SYSTEM_NAME MATCHES "^(Linux|Android)$")
  target_sources(framescope_watcher PRIVATE linux/proc.cpp linux/proc_threads.cpp)
endif()
target_compile_options(framescope_watcher PRIVATE ${framescope_no_exceptions})
target_link_libraries(framescope_watcher PRIVATE framescope_core_portable)

add_library(framescope_threads STATIC $<TARGET_OBJECTS:framescope_watcher>)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT FRAMESCOPE_SELF_CONTAINED)
  # libdw is loaded when it is needed, and never linked.
  find_path(LIBDW_INCLUDE elfutils/libdwfl.h REQUIRED)
  target_sources(framescope_threads PRIVATE
    linux/entry_finder.cpp linux/perf_ring.cpp linux/sampler.cpp linux/switch_rings.cpp
    linux/symbols.cpp linux/thread_system.cpp linux/unwinder.cpp)
  target_include_directories(framescope_threads SYSTEM PRIVATE ${LIBDW_INCLUDE})
elseif(NOT WIN32)
  target_sources(framescope_threads PRIVATE no_system.cpp)
endif()
set_target_properties(framescope_threads PROPERTIES LINKER_LANGUAGE CXX)
target_compile_options(framescope_threads PRIVATE ${framescope_no_exceptions})
target_link_libraries(framescope_threads PRIVATE framescope_core ${CMAKE_DL_LIBS})
