# Stands in for the NDK's file of this name: clang and libc++'s headers, as the NDK has, but glibc's
# headers in place of bionic's. What it makes can be inspected, and cannot run.
set(CMAKE_SYSTEM_NAME Linux)
set(ANDROID 1)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ANDROID_ABI)
if(ANDROID_ABI STREQUAL armeabi-v7a)
  set(triple arm-linux-gnueabihf)
else()
  set(triple aarch64-linux-gnu)
endif()
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET ${triple})
set(CMAKE_CXX_COMPILER_TARGET ${triple})

# The NDK has Khronos's header too. Nothing else of this machine may be found.
file(COPY /usr/include/KHR DESTINATION ${CMAKE_BINARY_DIR}/ndk)
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/ndk/xlocale.h CONTENT "#include <locale.h>\n")
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/ndk/android/api-level.h CONTENT "")
set(ndk ${CMAKE_CURRENT_LIST_DIR}/../../../../agent/android/ndk)
set(CMAKE_CXX_FLAGS_INIT "-D__ANDROID__ -D__ANDROID_API__=29 -nostdlibinc \
  -isystem /usr/lib/llvm-19/include/c++/v1 \
  -isystem ${ndk} -isystem ${CMAKE_BINARY_DIR}/ndk -idirafter /usr/${triple}/include")
set(CMAKE_FIND_ROOT_PATH /usr/${triple})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# There is no libc++ or liblog to link, so their symbols are left open.
file(WRITE ${CMAKE_BINARY_DIR}/ndk/liblog.so "/* An empty linker script. */\n")
foreach(kind EXE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -nostdlib++ -L${CMAKE_BINARY_DIR}/ndk")
endforeach()
set(CMAKE_CXX_STANDARD_LIBRARIES -Wl,-z,undefs)
