# `framescope manual` and `framescope completion`.
add_library(framescope_manual OBJECT completion.cpp man_page.cpp manual.cpp)
target_compile_definitions(framescope_manual PRIVATE FRAMESCOPE_VERSION="${PROJECT_VERSION}")
target_compile_options(framescope_manual PRIVATE ${framescope_unoptimised})
target_link_libraries(framescope_manual PRIVATE framescope_cli)
target_link_libraries(framescope PRIVATE framescope_manual)
