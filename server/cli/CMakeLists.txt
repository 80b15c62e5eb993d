find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(cli_codecs REQUIRED IMPORTED_TARGET libxxhash spng)
pkg_check_modules(qrencode REQUIRED IMPORTED_TARGET libqrencode)

# The parts that need no server, so that their tests do not link one.
framescope_library(framescope_cli
  address.cpp background.cpp capture_views.cpp checkout.cpp client.cpp comparison_views.cpp
  delivery.cpp process.cpp report.cpp rules_file.cpp spool_folder.cpp terminal.cpp
  user_files.cpp views.cpp visible_picture.cpp)
target_link_libraries(framescope_cli
  PUBLIC framescope_files framescope_formats
  PRIVATE framescope_analysis framescope_carrier Boost::json OpenSSL::SSL PkgConfig::cli_codecs
    Threads::Threads tomlplusplus::tomlplusplus)
target_sources(framescope_cli PRIVATE agent_files.cpp)
set_source_files_properties(agent_files.cpp PROPERTIES
  COMPILE_DEFINITIONS FRAMESCOPE_LIBRARIES_FROM_PROGRAM="${framescope_libraries_from_program}")

add_executable(framescope
  administration.cpp capture.cpp capture_report.cpp compare.cpp compare_captures.cpp config_file.cpp
  connection.cpp curation.cpp flags.cpp import.cpp main.cpp mcp.cpp mcp_inspect.cpp mcp_tools.cpp
  qr_code.cpp query.cpp recorder.cpp run.cpp serve.cpp shader_translator.cpp spool_drain.cpp
  upkeep.cpp)
target_compile_definitions(framescope PRIVATE FRAMESCOPE_VERSION="${PROJECT_VERSION}")
target_link_libraries(framescope PRIVATE framescope_cli framescope_api framescope_ingest framescope_analysis framescope_storage
  Boost::json OpenSSL::Crypto PkgConfig::qrencode tomlplusplus::tomlplusplus)

# The commands leave all heavy work to libraries, and compile in half the time unoptimised.
target_compile_options(framescope PRIVATE ${framescope_unoptimised})

add_subdirectory(platform)

# Each of these adds a command, or a way to run one, to the program.
add_subdirectory(android)
add_subdirectory(doctor)
add_subdirectory(manual)
add_subdirectory(relay)
