find_package(PkgConfig REQUIRED)
pkg_check_modules(cli_test_png REQUIRED IMPORTED_TARGET spng)
framescope_test(cli_test SOURCES files_test.cpp gate_test.cpp process_test.cpp text_test.cpp LIBRARIES framescope_cli framescope_analysis PkgConfig::cli_test_png)
