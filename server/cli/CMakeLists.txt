find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cli_codecs REQUIRED IMPORTED_TARGET libxxhash spng)

# The parts that need no server, so that their tests do not link one.
framescope_library(framescope_cli
  address.cpp background.cpp capture_views.cpp checkout.cpp client.cpp comparison_views.cpp
  delivery.cpp process.cpp process_tree.cpp report.cpp rules_file.cpp spool_folder.cpp terminal.cpp
  user_files.cpp views.cpp visible_picture.cpp)
target_link_libraries(framescope_cli
  PUBLIC framescope_formats
  PRIVATE framescope_analysis Boost::json PkgConfig::cli_codecs Threads::Threads tomlplusplus::tomlplusplus)

add_executable(framescope
  upkeep.cpp
  administration.cpp capture.cpp capture_report.cpp compare.cpp compare_captures.cpp connection.cpp
  curation.cpp flags.cpp import.cpp main.cpp mcp.cpp mcp_inspect.cpp mcp_tools.cpp query.cpp
  recorder.cpp run.cpp serve.cpp spool_drain.cpp)
target_compile_definitions(framescope PRIVATE FRAMESCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(framescope PRIVATE framescope_cli framescope_api framescope_ingest framescope_analysis framescope_storage
  Boost::json OpenSSL::Crypto)

# The commands leave all heavy work to libraries, and compile in half the time unoptimised.
target_compile_options(framescope PRIVATE -O0)

# TLS, and the server's config file.
find_package(OpenSSL 3 REQUIRED)
find_package(tomlplusplus REQUIRED)
target_link_libraries(framescope_cli PRIVATE framescope_carrier OpenSSL::SSL)
target_sources(framescope PRIVATE config_file.cpp)
target_link_libraries(framescope PRIVATE tomlplusplus::tomlplusplus)
