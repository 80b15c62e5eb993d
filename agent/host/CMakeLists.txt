# What the adapters ask of the system that loads them. agent/android has the other answers.
framescope_library(framescope_host)
target_include_directories(framescope_host INTERFACE ../include)

add_library(framescope_desktop_host OBJECT desktop.cpp)
target_link_libraries(framescope_desktop_host PRIVATE framescope_host)
