framescope_library(framescope_live
  capture_cache.cpp digests.cpp feed.cpp history.cpp run_reader.cpp sides.cpp trends.cpp)
target_link_libraries(framescope_live PUBLIC framescope_analysis framescope_storage)
