framescope_test(cli_test SOURCES files_test.cpp text_test.cpp LIBRARIES framescope_cli)
