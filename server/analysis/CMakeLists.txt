framescope_library(framescope_analysis
  comparison.cpp comparison_conclusion.cpp comparison_counts.cpp comparison_times.cpp
  run_noise.cpp time_verdict.cpp
  capture_diff.cpp capture_diff_alignment.cpp capture_diff_entries.cpp capture_diff_facets.cpp
  capture_diff_pictures.cpp capture_diff_words.cpp
  digest_figure.cpp digest_passes.cpp digester.cpp matching.cpp pairing.cpp steps.cpp trend.cpp warmup.cpp
  assembler.cpp capture_findings.cpp capture_history.cpp
  capture_pictures.cpp capture_reading.cpp dictionary.cpp
  differences.cpp draws.cpp frame.cpp gpu_time.cpp identity.cpp lanes.cpp metric_catalogue.cpp
  metrics.cpp packing.cpp pass_router.cpp plot.cpp progress.cpp scope.cpp segment_decoder.cpp
  statistics.cpp summary.cpp tier_reader.cpp tracker.cpp typical.cpp)
target_link_libraries(framescope_analysis
  PUBLIC framescope_checked_capture
  PRIVATE Boost::headers zstd::libzstd_static)
