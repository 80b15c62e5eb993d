find_package(SQLite3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(capture_file REQUIRED IMPORTED_TARGET libzip spng)

framescope_library(framescope_storage
  digests.cpp sides.cpp webhooks.cpp
  acceptances.cpp
  backup.cpp curation.cpp deletion.cpp pages.cpp search.cpp upgrade.cpp usage.cpp
  access.cpp archive.cpp blobs.cpp capture_file.cpp capture_file_png.cpp captures.cpp catalog.cpp database.cpp
  lock.cpp migrations.cpp segments.cpp temporary_file.cpp writer.cpp)
target_link_libraries(framescope_storage
  PUBLIC framescope_checked_capture Threads::Threads
  PRIVATE PkgConfig::capture_file SQLite::SQLite3 zstd::libzstd_static)
