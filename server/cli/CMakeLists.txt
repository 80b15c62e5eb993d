find_package(Boost 1.81 REQUIRED COMPONENTS json)

# The parts that need no server, so that their tests do not link one.
framescope_library(framescope_cli
  address.cpp background.cpp capture_views.cpp client.cpp delivery.cpp process.cpp process_tree.cpp
  spool_folder.cpp terminal.cpp user_files.cpp views.cpp)
target_link_libraries(framescope_cli
  PUBLIC framescope_formats
  PRIVATE Boost::json Threads::Threads)

add_executable(framescope
  capture.cpp capture_report.cpp connection.cpp import.cpp main.cpp query.cpp recorder.cpp serve.cpp
  spool_drain.cpp)
target_compile_definitions(framescope PRIVATE FRAMESCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(framescope PRIVATE framescope_cli framescope_api framescope_analysis framescope_storage)

# CLI11 runs once, and compiles in half the time unoptimised.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
