framescope_test(storage_test SOURCES storage_test.cpp LIBRARIES framescope_storage)

find_package(PkgConfig REQUIRED)
pkg_check_modules(zip_and_png REQUIRED IMPORTED_TARGET libzip spng)
framescope_test(capture_file_test
  SOURCES capture_file_test.cpp
  LIBRARIES framescope_storage PkgConfig::zip_and_png)
