# The .deb and the tarball. Each is the component "framescope" and what generator.cmake adds to it.
set(here ${CMAKE_CURRENT_LIST_DIR})
set(CPACK_PACKAGE_CONTACT "The Framescope authors <framescope@packages.invalid>" CACHE STRING
  "The .deb's maintainer")

# Licences, which are read from Debian's packages and npm's.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND [[${Python3_EXECUTABLE}]] -B
  [[${here}/notices.py]] [[${PROJECT_SOURCE_DIR}]] \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${documents}\")"
  COMPONENT notices EXCLUDE_FROM_ALL)

# The tarball brings the libraries whose versions differ from one system to the next. An RPATH, unlike
# a RUNPATH, holds for the libraries that they need too.
set(bundled ${private}/bundled)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH $ORIGIN/${framescope_libraries_from_program}/bundled
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET ${programs} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags,-z,now)
install(CODE "
  file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR found
    EXECUTABLES [[$<TARGET_FILE:framescope>]] [[$<TARGET_FILE:framescope_demo>]]
    PRE_EXCLUDE_REGEXES [[^ld-]] [[^lib(c|m|dl|rt|pthread|gcc_s|stdc..|ssl|crypto|curl|sqlite3|z|EGL|GLESv2)[.]so]])
  file(INSTALL \${found} DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${bundled}\" FOLLOW_SYMLINK_CHAIN)"
  COMPONENT tarball EXCLUDE_FROM_ALL)
set(common /usr/share/common-licenses)
install(FILES ${common}/Apache-2.0 ${common}/GPL-2 ${common}/LGPL-2.1 DESTINATION ${documents}/licences
  COMPONENT tarball EXCLUDE_FROM_ALL)

# The .deb has the service, with the example's settings.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS framescope.toml)
file(READ framescope.toml text)
string(REPLACE "data = \"archive\"" "data = \"/var/lib/framescope\"" text "${text}")
file(GENERATE OUTPUT framescope.toml CONTENT "${text}")
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${made}/changelog "framescope (${PROJECT_VERSION}) unstable; urgency=medium

  * Framescope ${PROJECT_VERSION}. The repository's log lists the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")
execute_process(COMMAND gzip -9nf ${made}/changelog COMMAND_ERROR_IS_FATAL ANY)
set(in_deb COMPONENT deb EXCLUDE_FROM_ALL)
install(FILES ${made}/framescope.toml DESTINATION /etc/framescope ${in_deb})
install(FILES framescope.service DESTINATION /lib/systemd/system ${in_deb})
install(FILES ${made}/changelog.gz DESTINATION ${documents} ${in_deb})
install(FILES ${made}/_framescope DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions ${in_deb})
install(FILES ${here}/debian/lintian-overrides DESTINATION ${CMAKE_INSTALL_DATADIR}/lintian/overrides
  RENAME framescope ${in_deb})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PROJECT_CONFIG_FILE ${here}/generator.cmake)
set(CPACK_FRAMESCOPE_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_NAME framescope)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME framescope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "remote GPU frame profiler for teams")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "An agent in a game streams each frame's passes, draws and GPU times to a
server, which keeps them and shows them in a browser. It records unmodified
OpenGL and Vulkan programs, web pages, and any engine through a C API.

This package has the server and its dashboard, the command line, and the
agent with its headers. Its systemd service is off until it is enabled.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS adduser)
# These are loaded when needed: by the demo, the stack sampler and `doctor`.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "ca-certificates, libgl1-mesa-dri, libdw1, libvulkan1, glslang-tools, spirv-cross")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "adb, git, nginx")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${here}/debian/)
file(GENERATE OUTPUT shlibs CONTENT "libframescope ${soversion} framescope (>= ${PROJECT_VERSION})\n")
list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${made}/shlibs)
include(CPack)
