# libframescope.so: the core and the transport behind the C API. It carries its own C++ runtime,
# zstd and OpenSSL, hidden, so that they cannot clash with the program's, and it is never unloaded,
# since its thread may still run.
add_library(framescope_agent SHARED $<TARGET_OBJECTS:framescope_core_portable>)
set_target_properties(framescope_agent PROPERTIES OUTPUT_NAME framescope LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(framescope_agent INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(framescope_agent PRIVATE framescope_core framescope_transport)
if(MINGW)
  target_link_options(framescope_agent PRIVATE -static LINKER:--gc-sections)
elseif(NOT WIN32)
  set_target_properties(framescope_agent PROPERTIES
    LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(framescope_agent PRIVATE -static-libstdc++ $<$<NOT:$<BOOL:${ANDROID}>>:-static-libgcc>
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
    LINKER:--exclude-libs,ALL LINKER:--gc-sections LINKER:--no-undefined LINKER:-z,nodelete,-z,now)
endif()
