framescope_test(agent_core_test
  SOURCES capture_test.cpp delivery_test.cpp guest_test.cpp property_test.cpp recording_test.cpp rig.cpp
    timeline_log.cpp timeline_test.cpp
  LIBRARIES framescope_core framescope_transport zstd::libzstd_static xxhash)
framescope_test(agent_thread_test SOURCES thread_test.cpp LIBRARIES framescope_core framescope_transport)
