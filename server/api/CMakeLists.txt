find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(CURL 7.85 REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)

# Builds a folder into the program. Each is a target of its own, so that the rest compiles meanwhile.
function(embed_files name folder builder)
  set(embedded ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set(built ${PROJECT_BINARY_DIR}/${folder})
  if(FRAMESCOPE_PAGES_FROM)
    set(built ${FRAMESCOPE_PAGES_FROM}/${folder})
    set(builder "")
  endif()
  add_custom_command(
    OUTPUT ${embedded}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DDIST=${built} -DOUTPUT=${embedded}
            -DFORMAT=${CMAKE_EXECUTABLE_FORMAT} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_files.cmake
    DEPENDS embed_files.cmake ${builder} ${built}.stamp
    COMMENT "Embedding ${folder}"
    VERBATIM)
  add_library(framescope_${name} STATIC ${embedded})
  target_include_directories(framescope_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
endfunction()
embed_files(dashboard_files dashboard/dist framescope_dashboard_build)
embed_files(web_files agent/web/served framescope_web_build)

framescope_library(framescope_api
  access.cpp access_routes.cpp admission.cpp archive_routes.cpp body.cpp capture_content.cpp
  capture_diff_routes.cpp capture_json.cpp capture_requests.cpp certificate.cpp compare_document.cpp
  compare_request.cpp compare_routes.cpp connection_routes.cpp cost_map_routes.cpp dashboard.cpp
  frame_document.cpp json.cpp log.cpp operation_routes.cpp origins.cpp page_access.cpp phones.cpp reach.cpp recording_document.cpp
  recording_routes.cpp request.cpp routes.cpp search.cpp series_documents.cpp server.cpp service.cpp
  shader_routes.cpp step_news.cpp sweeper.cpp trend_routes.cpp viewer.cpp webhooks.cpp)
target_link_libraries(framescope_api
  PRIVATE framescope_ingest framescope_live framescope_carrier Boost::json CURL::libcurl OpenSSL::SSL
    framescope_timeline_api framescope_timeline_live spdlog::spdlog
  INTERFACE framescope_dashboard_files framescope_web_files)

target_sources(framescope_api PRIVATE platform/ip_text.cpp)
if(WIN32)
  target_sources(framescope_api PRIVATE platform/machine_windows.cpp)
  target_link_libraries(framescope_api PRIVATE iphlpapi)
  # These include windows.h, whose macros must reach no other file.
  set_source_files_properties(log.cpp webhooks.cpp platform/ip_text.cpp platform/machine_windows.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(framescope_api PRIVATE platform/machine_posix.cpp)
endif()

# It only moves bytes, and takes the longest to compile: so it has less optimisation, and its files
# are always compiled as one, which compiles Beast once.
add_library(framescope_network OBJECT
  network/connection.cpp network/listener.cpp network/requests.cpp network/sockets.cpp)
set_target_properties(framescope_network PROPERTIES UNITY_BUILD ON)
target_compile_options(framescope_network PRIVATE $<$<NOT:$<OR:$<CONFIG:Debug>,$<BOOL:${MSVC}>>>:-O1>)
target_include_directories(framescope_network
  PRIVATE $<TARGET_PROPERTY:framescope_api,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(framescope_network PRIVATE framescope_ingest framescope_live framescope_carrier)
target_sources(framescope_api PRIVATE $<TARGET_OBJECTS:framescope_network>)
