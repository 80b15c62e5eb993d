add_executable(bench_draw_cost draw_cost.cpp append_floor.cpp)
target_link_libraries(bench_draw_cost PRIVATE framescope_agent)
# The floor is a call that the compiler cannot see into.
set_target_properties(bench_draw_cost PROPERTIES UNITY_BUILD OFF)
set_target_properties(bench_draw_cost PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(bench_many_draws many_draws.cpp)
target_link_libraries(bench_many_draws PRIVATE EGL GLESv2 ${CMAKE_DL_LIBS})
set_target_properties(bench_many_draws PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
