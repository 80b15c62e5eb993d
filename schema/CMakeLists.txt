find_program(FLATC flatc REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated)
set(headers ${generated}/schema/facts_generated.h ${generated}/schema/wire_generated.h)
set(capture_header ${generated}/schema/capture_generated.h)
add_custom_command(
  OUTPUT ${headers}
  COMMAND ${FLATC} --cpp --cpp-std c++17 --scoped-enums -o ${generated}/schema facts.fbs wire.fbs
  DEPENDS facts.fbs wire.fbs
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
# The server turns captures to and from JSON with the schema, so it is embedded too.
add_custom_command(
  OUTPUT ${capture_header} ${generated}/schema/capture_bfbs_generated.h
  COMMAND ${FLATC} --cpp --cpp-std c++17 --scoped-enums --binary --schema --bfbs-gen-embed
    -o ${generated}/schema capture.fbs
  DEPENDS capture.fbs
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(framescope_schema_headers DEPENDS ${headers} ${capture_header})

framescope_library(framescope_schema)
target_include_directories(framescope_schema SYSTEM INTERFACE ${generated})
add_dependencies(framescope_schema framescope_schema_headers)
if(FRAMESCOPE_SELF_CONTAINED)
  return()
endif()

# Verification and JSON of captures, which storage and analysis both need. The agent does not link it.
if(FRAMESCOPE_BUILD_SERVER)
  find_package(Boost 1.81 REQUIRED COMPONENTS json)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(capture_hash REQUIRED IMPORTED_TARGET libxxhash)
  framescope_library(framescope_checked_capture capture_json.cpp capture_tables.cpp checked_capture.cpp)
  target_link_libraries(framescope_checked_capture
    PUBLIC framescope_schema
    PRIVATE Boost::json PkgConfig::capture_hash)
endif()

# Plain or TLS connections. Whoever links it chooses how OpenSSL is linked.
find_package(OpenSSL 3 REQUIRED)
framescope_library(framescope_carrier carrier.cpp)
if(WIN32)
  target_sources(framescope_carrier PRIVATE platform/sockets_windows.cpp)
  set_source_files_properties(platform/sockets_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(framescope_carrier PUBLIC crypt32 mswsock ws2_32)
else()
  target_sources(framescope_carrier PRIVATE platform/sockets_posix.cpp platform/sockets_linux.cpp)
endif()
target_include_directories(framescope_carrier SYSTEM PRIVATE ${OPENSSL_INCLUDE_DIR})
