# find_package(Framescope) gives Framescope::agent: libframescope and its headers.
# This folder may have been found through a link, as /lib is, from which the headers' path is wrong.
get_filename_component(_framescope_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_framescope_folder}/FramescopeTargets.cmake")
unset(_framescope_folder)
