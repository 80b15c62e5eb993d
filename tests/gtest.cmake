# Declares C++ test programs: framescope_test(NAME SOURCES file... LIBRARIES target...).
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

function(framescope_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  # Unoptimised tests compile in half the time; the code under test keeps its own flags.
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE FRAMESCOPE_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures")
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main rapidcheck)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 300)
endfunction()
