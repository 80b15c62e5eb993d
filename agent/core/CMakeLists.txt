find_library(XXHASH_STATIC libxxhash.a REQUIRED)
framescope_library(framescope_core
  batcher.cpp c_api.cpp collector.cpp compressor.cpp context.cpp counts.cpp definitions.cpp
  facts.cpp hello.cpp lifetime.cpp names.cpp pass_reader.cpp platform_linux.cpp recording.cpp
  registry.cpp sender.cpp settings.cpp spool.cpp targets.cpp tier_writer.cpp
  context_timeline.cpp device_log.cpp presentations.cpp timeline_api.cpp timeline_columns.cpp
  capture/blobs.cpp capture/capture.cpp capture/capture_api.cpp capture/capturer.cpp
  capture/courier.cpp capture/finish.cpp capture/items.cpp capture/picture_plan.cpp
  capture/requests.cpp)
target_include_directories(framescope_core PUBLIC ../include)
target_compile_options(framescope_core PRIVATE -fno-exceptions -fno-rtti
  PUBLIC -Wno-missing-field-initializers)
target_link_libraries(framescope_core PUBLIC framescope_schema
  PRIVATE framescope_threads zstd::libzstd_static ${XXHASH_STATIC} Threads::Threads)
add_subdirectory(threads)
