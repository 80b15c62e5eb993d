# What `cmake --install` installs, of the parts that are built. Nothing holds the prefix, so the
# installed tree can be moved. docs/install.md has its layout.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME framescope)
set(private ${CMAKE_INSTALL_LIBDIR}/framescope)
set(shared ${CMAKE_INSTALL_DATADIR}/framescope)
set(documents ${CMAKE_INSTALL_DATADIR}/doc/framescope)

# The path from one installed folder to another.
function(framescope_path_between result from to)
  cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH to BASE_DIRECTORY ${from} OUTPUT_VARIABLE path)
  set(${result} ${path} PARENT_SCOPE)
endfunction()

if(ANDROID AND TARGET framescope_android)
  # Where `framescope run --android` looks, if this is installed over the desktop's prefix.
  install(TARGETS framescope_android DESTINATION ${private}/android/${ANDROID_ABI})
  return()
endif()

# The agent, for CMake and pkg-config.
set_target_properties(framescope_agent PROPERTIES EXPORT_NAME agent)
install(TARGETS framescope_agent EXPORT Framescope INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/agent/include/ TYPE INCLUDE PATTERN "framescope_port*" EXCLUDE)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/Framescope)
install(EXPORT Framescope NAMESPACE Framescope:: FILE FramescopeTargets.cmake DESTINATION ${config})
# The C API only grows.
write_basic_package_version_file(FramescopeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES package/FramescopeConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/FramescopeConfigVersion.cmake
  DESTINATION ${config})
framescope_path_between(to_headers ${CMAKE_INSTALL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_INCLUDEDIR})
configure_file(package/framescope.pc.in framescope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/framescope.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
if(TARGET framescope_port)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/port DESTINATION ${shared})
endif()

# The adapters find the agent and their helpers beside themselves, as in a build.
foreach(target framescope_gl framescope_vulkan framescope_spirv framescope_probe)
  if(TARGET ${target})
    # Otherwise CMake leaves room in the built file's path, and the loader reads that as ".".
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${target} LIBRARY DESTINATION ${private} RUNTIME DESTINATION ${private})
  endif()
endforeach()
if(FRAMESCOPE_BUILD_GL OR FRAMESCOPE_BUILD_VULKAN)
  get_target_property(soversion framescope_agent SOVERSION)
  set(soname libframescope.so.${soversion})
  file(CREATE_LINK ../${soname} ${CMAKE_CURRENT_BINARY_DIR}/${soname} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${soname} DESTINATION ${private})
endif()
if(FRAMESCOPE_BUILD_VULKAN)
  # `run` names the first to the loader. The loader finds the second by itself, under a usual prefix.
  set(manifest ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/vulkan/VkLayer_framescope.json)
  install(FILES ${manifest} DESTINATION ${private}/vulkan)
  set(layers ${CMAKE_INSTALL_DATADIR}/vulkan/explicit_layer.d)
  framescope_path_between(to_layer ${layers} ${private})
  file(READ ${manifest} text)
  string(REPLACE "\"../" "\"${to_layer}/" text "${text}")
  file(GENERATE OUTPUT VkLayer_framescope.json CONTENT "${text}")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/VkLayer_framescope.json DESTINATION ${layers})
endif()

if(NOT FRAMESCOPE_BUILD_SERVER)
  return()
endif()

set(programs framescope)
if(TARGET framescope_demo)
  list(APPEND programs framescope_demo)
endif()
install(TARGETS ${programs})
install(FILES framescope.toml framescope.service nginx.conf Containerfile DESTINATION ${shared})
install(FILES action.yml DESTINATION ${shared}/ci)
install(PROGRAMS ci-action.sh ci-gate.sh DESTINATION ${shared}/ci)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${documents})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${documents})

if(CMAKE_CROSSCOMPILING OR NOT UNIX)
  return()
endif()

# The program prints these from its table of commands.
set(printed framescope.1.gz framescope.bash _framescope framescope.fish)
add_custom_command(OUTPUT ${printed}
  COMMAND framescope manual > framescope.1
  COMMAND gzip -9nf framescope.1
  COMMAND framescope completion bash > framescope.bash
  COMMAND framescope completion zsh > _framescope
  COMMAND framescope completion fish > framescope.fish
  DEPENDS framescope
  COMMENT "Writing the man page and the completions")
add_custom_target(framescope_manual_files ALL DEPENDS ${printed})
set(made ${CMAKE_CURRENT_BINARY_DIR})
install(FILES ${made}/framescope.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
if(TARGET framescope_demo)
  file(CREATE_LINK framescope.1.gz ${made}/framescope-demo.1.gz SYMBOLIC)
  install(FILES ${made}/framescope-demo.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install(FILES ${made}/framescope.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
  RENAME framescope)
install(FILES ${made}/framescope.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh looks under /usr only in a folder of its own.
install(FILES ${made}/_framescope DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT portable)

if(FRAMESCOPE_BUILD_GL AND FRAMESCOPE_BUILD_VULKAN AND FRAMESCOPE_BUILD_EXAMPLES)
  include(package/packages.cmake)
endif()
