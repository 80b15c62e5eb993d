find_package(Boost 1.81 REQUIRED COMPONENTS json)

framescope_test(server_test
  SOURCES assembly_test.cpp bad_input_test.cpp capture_test.cpp
          figures_test.cpp ingest_test.cpp tracking_test.cpp
          encoder.cpp program.cpp rig.cpp shot.cpp
  LIBRARIES framescope_api framescope_ingest framescope_live Boost::json zstd::libzstd_static)

framescope_test(capture_reading_test
  SOURCES capture_reading_findings_test.cpp capture_reading_test.cpp
  LIBRARIES framescope_api framescope_analysis framescope_storage Boost::json)
