# All of the core that is the same everywhere. It lacks a platform, a compressor and a link.
framescope_library(framescope_core_portable
  batcher.cpp c_api.cpp collector.cpp context.cpp counts.cpp definitions.cpp
  facts.cpp hello.cpp lifetime.cpp names.cpp pass_reader.cpp recording.cpp
  registry.cpp sender.cpp settings.cpp spool.cpp start.cpp targets.cpp tier_writer.cpp
  context_timeline.cpp device_log.cpp presentations.cpp timeline_api.cpp timeline_columns.cpp
  capture/blobs.cpp capture/capture.cpp capture/capture_api.cpp capture/capturer.cpp
  capture/courier.cpp capture/finish.cpp capture/items.cpp capture/picture_plan.cpp
  capture/pictures.cpp capture/requests.cpp)
target_include_directories(framescope_core_portable PUBLIC ../include)
target_compile_definitions(framescope_core_portable PUBLIC FRAMESCOPE_EXPORTS)
target_compile_options(framescope_core_portable PRIVATE ${framescope_no_exceptions}
  PUBLIC ${framescope_partial_initializers})
target_link_libraries(framescope_core_portable PUBLIC framescope_schema)

# Of FlatBuffers and xxHash it needs only headers, which suit any platform. They are copied from the
# building machine, whose other headers a cross compiler must not see.
set(headers ${PROJECT_BINARY_DIR}/generated/headers)
get_filename_component(flatc_folder ${FLATC} DIRECTORY)
foreach(header flatbuffers/flatbuffers.h xxhash.h)
  get_filename_component(name ${header} NAME_WE)
  find_path(FRAMESCOPE_${name}_HEADERS ${header} HINTS ${flatc_folder}/../include
    NO_CMAKE_FIND_ROOT_PATH REQUIRED)
endforeach()
file(COPY ${FRAMESCOPE_flatbuffers_HEADERS}/flatbuffers ${FRAMESCOPE_xxhash_HEADERS}/xxhash.h
  DESTINATION ${headers} NO_SOURCE_PERMISSIONS FOLLOW_SYMLINK_CHAIN)
target_include_directories(framescope_core_portable SYSTEM PUBLIC ${headers})

# The compressor that needs no library.
add_library(framescope_small_zstd STATIC EXCLUDE_FROM_ALL
  zstd/block.cpp zstd/encoder.cpp zstd/small_compressor.cpp)
set_source_files_properties(zstd/small_compressor.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(framescope_small_zstd PRIVATE ${framescope_no_exceptions})
target_link_libraries(framescope_small_zstd PUBLIC framescope_core_portable)

# The core with this platform and this build's compressor.
add_library(framescope_core STATIC $<TARGET_OBJECTS:framescope_core_portable>)
if(WIN32)
  target_sources(framescope_core PRIVATE platform_windows.cpp)
  target_link_libraries(framescope_core PRIVATE bcrypt shell32)
else()
  target_sources(framescope_core PRIVATE platform_linux.cpp)
endif()
set_target_properties(framescope_core PROPERTIES UNITY_BUILD OFF)
target_compile_options(framescope_core PRIVATE ${framescope_no_exceptions})
target_link_libraries(framescope_core PUBLIC framescope_core_portable
  PRIVATE framescope_threads Threads::Threads)
if(FRAMESCOPE_SELF_CONTAINED)
  target_link_libraries(framescope_core PRIVATE framescope_small_zstd)
else()
  target_sources(framescope_core PRIVATE compressor.cpp)
  target_link_libraries(framescope_core PRIVATE zstd::libzstd_static)
endif()

add_subdirectory(threads)
