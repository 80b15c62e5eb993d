framescope_library(framescope_analysis
  assembler.cpp capture_diff.cpp capture_diff_alignment.cpp capture_diff_entries.cpp
  capture_diff_facets.cpp capture_diff_pictures.cpp capture_diff_words.cpp capture_findings.cpp
  capture_history.cpp capture_pictures.cpp capture_reading.cpp comparison.cpp
  comparison_conclusion.cpp comparison_counts.cpp comparison_times.cpp dictionary.cpp
  differences.cpp digest_figure.cpp digest_passes.cpp digester.cpp draws.cpp frame.cpp gpu_time.cpp
  identity.cpp lanes.cpp matching.cpp metric_catalogue.cpp metrics.cpp packing.cpp pairing.cpp
  pass_router.cpp plot.cpp progress.cpp run_noise.cpp scope.cpp segment_decoder.cpp statistics.cpp
  steps.cpp summary.cpp tier_reader.cpp tier_reader_timeline.cpp time_verdict.cpp tracker.cpp
  trend.cpp typical.cpp warmup.cpp outside_uses.cpp sensors.cpp stores.cpp tile_traffic.cpp)
target_link_libraries(framescope_analysis
  PUBLIC framescope_checked_capture
  PRIVATE Boost::headers zstd::libzstd_static)
