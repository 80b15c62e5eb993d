# `framescope run --android`.
add_library(framescope_cli_android OBJECT
  adb.cpp app.cpp app_recorder.cpp app_watch.cpp battery.cpp bridge.cpp changes.cpp)
target_compile_options(framescope_cli_android PRIVATE ${framescope_unoptimised})
target_link_libraries(framescope_cli_android PRIVATE framescope_cli)
target_link_libraries(framescope PRIVATE framescope_cli_android)
