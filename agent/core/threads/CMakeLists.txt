# Its headers are included as "core/threads/NAME.h". It and framescope_core need each other, and are
# two only so that they compile side by side. libdw is loaded when it is needed, and never linked.
find_path(LIBDW_INCLUDE elfutils/libdwfl.h REQUIRED)
add_library(framescope_threads STATIC
  counter_log.cpp sample_log.cpp switch_log.cpp thread_table.cpp wake_finder.cpp watcher.cpp
  linux/entry_finder.cpp linux/perf_ring.cpp linux/proc.cpp linux/proc_threads.cpp linux/sampler.cpp
  linux/switch_rings.cpp linux/symbols.cpp linux/thread_system.cpp linux/unwinder.cpp)
target_include_directories(framescope_threads SYSTEM PRIVATE ${LIBDW_INCLUDE})
target_compile_options(framescope_threads PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(framescope_threads PRIVATE framescope_core ${CMAKE_DL_LIBS})
