find_package(SQLite3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(capture_file REQUIRED IMPORTED_TARGET libzip spng)

# Syncs and locks, which the command line needs without the rest.
if(WIN32)
  framescope_library(framescope_files platform/file_windows.cpp)
else()
  framescope_library(framescope_files platform/file_posix.cpp platform/file_linux.cpp)
endif()

framescope_library(framescope_storage
  acceptances.cpp access.cpp archive.cpp backup.cpp blobs.cpp capture_file.cpp capture_file_png.cpp
  captures.cpp catalog.cpp cost_maps.cpp curation.cpp database.cpp deletion.cpp digests.cpp
  lock.cpp migrations.cpp pages.cpp policy.cpp search.cpp segments.cpp sides.cpp temporary_file.cpp
  timeline.cpp upgrade.cpp usage.cpp webhooks.cpp writer.cpp)
target_link_libraries(framescope_storage
  PUBLIC framescope_checked_capture framescope_files Threads::Threads
  PRIVATE PkgConfig::capture_file SQLite::SQLite3 zstd::libzstd_static)
