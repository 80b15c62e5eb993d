# Builds the dashboard into dashboard/dist of the build folder, which the server embeds.
find_program(NPM npm REQUIRED)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS client/* openapi/* replay/* timeline/* views/*)

set(installed ${CMAKE_CURRENT_SOURCE_DIR}/node_modules/.package-lock.json)
add_custom_command(
  OUTPUT ${installed}
  COMMAND ${NPM} ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS package-lock.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Installing the dashboard's packages"
  VERBATIM)

set(dist ${PROJECT_BINARY_DIR}/dashboard/dist)
add_custom_command(
  OUTPUT ${dist}.stamp
  COMMAND ${NPM} run --silent build -- --outDir ${dist} --emptyOutDir --logLevel warn
  COMMAND ${CMAKE_COMMAND} -E touch ${dist}.stamp
  DEPENDS ${installed} ${sources} index.html tsconfig.json vite.config.ts
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building the dashboard"
  VERBATIM)

add_custom_target(framescope_dashboard_build ALL DEPENDS ${dist}.stamp)
