find_package(SQLite3 REQUIRED)

framescope_library(framescope_storage
  archive.cpp catalog.cpp database.cpp lock.cpp migrations.cpp segments.cpp writer.cpp)
target_link_libraries(framescope_storage
  PUBLIC Threads::Threads
  PRIVATE framescope_schema SQLite::SQLite3)
