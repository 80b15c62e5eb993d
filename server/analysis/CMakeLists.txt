framescope_library(framescope_analysis
  assembler.cpp capture_findings.cpp capture_history.cpp
  capture_pictures.cpp capture_reading.cpp dictionary.cpp
  differences.cpp draws.cpp frame.cpp gpu_time.cpp identity.cpp lanes.cpp metric_catalogue.cpp
  metrics.cpp packing.cpp pass_router.cpp plot.cpp progress.cpp scope.cpp segment_decoder.cpp
  statistics.cpp summary.cpp tier_reader.cpp tracker.cpp typical.cpp)
target_link_libraries(framescope_analysis
  PUBLIC framescope_checked_capture
  PRIVATE zstd::libzstd_static)
