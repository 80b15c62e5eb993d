find_package(Boost 1.81 REQUIRED COMPONENTS json)

framescope_test(server_test
  SOURCES access_test.cpp archive_test.cpp assembly_test.cpp bad_input_test.cpp capture_test.cpp
          cost_map_test.cpp figures_test.cpp ingest_test.cpp network_test.cpp
          timeline_input_test.cpp timeline_search_test.cpp timeline_test.cpp tracking_test.cpp upkeep_test.cpp
          encoder.cpp program.cpp rig.cpp shot.cpp
  LIBRARIES framescope_api framescope_ingest framescope_timeline_live Boost::json zstd::libzstd_static)

framescope_test(capture_reading_test
  SOURCES capture_reading_findings_test.cpp capture_reading_test.cpp
  LIBRARIES framescope_api framescope_analysis framescope_storage Boost::json)

add_executable(scripted_program scripted_program.cpp)
target_link_libraries(scripted_program PRIVATE framescope_agent)
set_target_properties(scripted_program PROPERTIES
  ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

framescope_test(gate_test SOURCES gate_test.cpp LIBRARIES framescope_analysis)

framescope_test(capture_diff_test SOURCES capture_diff_test.cpp LIBRARIES framescope_analysis)

framescope_test(digest_test SOURCES digest_test.cpp program.cpp stores_test.cpp LIBRARIES framescope_analysis)

framescope_test(flame_test SOURCES flame_test.cpp LIBRARIES framescope_timeline)

framescope_test(diagnosis_test SOURCES diagnosis_test.cpp LIBRARIES framescope_diagnosis)
