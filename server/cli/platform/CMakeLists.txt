# The command line's calls to the system, compiled apart so that its macros reach no other file.
add_library(framescope_cli_platform OBJECT)
if(WIN32)
  target_sources(framescope_cli_platform PRIVATE
    host_windows.cpp process_tree_windows.cpp process_windows.cpp signals_windows.cpp
    spawn_windows.cpp)
  if(MSVC)
    target_sources(framescope PRIVATE framescope.manifest)
  else()
    target_sources(framescope PRIVATE framescope.rc)
    target_sources(framescope_cli_platform PRIVATE mingw_runtime_windows.cpp)
    target_link_options(framescope PRIVATE LINKER:--wrap=mbrtowc)
  endif()
else()
  target_sources(framescope_cli_platform PRIVATE
    host_posix.cpp process_posix.cpp process_linux.cpp process_tree_linux.cpp)
endif()
target_include_directories(framescope_cli_platform
  PRIVATE $<TARGET_PROPERTY:framescope_cli,INTERFACE_INCLUDE_DIRECTORIES>)
target_sources(framescope_cli PRIVATE $<TARGET_OBJECTS:framescope_cli_platform>)
