# Cross-compiles for 64-bit Windows with MinGW-w64. WINDOWS_PREFIX is the folder that has the
# libraries for Windows: nothing of the host's is found.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
# Only the "posix" flavour has std::thread.
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
# GNU's archiver and linker take minutes over a Windows object with thousands of templates.
set(CMAKE_AR /usr/bin/llvm-ar CACHE FILEPATH "")
set(CMAKE_RANLIB /usr/bin/llvm-ranlib CACHE FILEPATH "")
# Debian's compiler ignores -fuse-ld. With -static, nothing needs MinGW's runtime beside it.
set(CMAKE_EXE_LINKER_FLAGS_INIT
  "-specs=\"${CMAKE_CURRENT_LIST_DIR}/lld.specs\" -fno-use-linker-plugin -static")
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})

set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${WINDOWS_PREFIX}/include)
set(CMAKE_FIND_ROOT_PATH ${WINDOWS_PREFIX} /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
# CMake reads this file again for its trial builds, which share the environment.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES WINDOWS_PREFIX)
set(ENV{PKG_CONFIG_LIBDIR} "${WINDOWS_PREFIX}/share/pkgconfig")
set(ENV{PKG_CONFIG_PATH} "")
# Boost has no package file there, and CMake 3.25 has not heard of 1.81.
set(Boost_NO_WARN_NEW_VERSIONS ON)
