framescope_library(framescope_ingest
  captures.cpp ingest.cpp messages.cpp pending.cpp previews.cpp recorder.cpp transfer.cpp
  verification.cpp)
target_link_libraries(framescope_ingest PUBLIC framescope_analysis framescope_storage)
