# Builds the libraries that conda-forge lacks for Windows, from their sources in SOURCES, and tells
# CMake and pkg-config of them and of those that build.sh has put in the prefix.
cmake_minimum_required(VERSION 3.25)
project(FramescopeWindowsLibraries C CXX)

find_package(ZLIB REQUIRED)

function(describe_to_pkg_config name libraries flags)
  file(WRITE ${CMAKE_BINARY_DIR}/${name}.pc "Name: ${name}\nDescription: For Framescope\nVersion: 0
Libs: -L\"${CMAKE_INSTALL_PREFIX}/lib\" ${libraries}
Cflags: -I\"${CMAKE_INSTALL_PREFIX}/include\" ${flags}\n")
  install(FILES ${CMAKE_BINARY_DIR}/${name}.pc DESTINATION share/pkgconfig)
endfunction()

function(describe_to_cmake package target libraries definitions)
  file(WRITE ${CMAKE_BINARY_DIR}/${package}Config.cmake "if(NOT TARGET ${target})
  add_library(${target} INTERFACE IMPORTED)
  set_target_properties(${target} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES \"${CMAKE_INSTALL_PREFIX}/include\"
    INTERFACE_LINK_LIBRARIES \"${libraries}\"
    INTERFACE_COMPILE_DEFINITIONS \"${definitions}\")
endif()\n")
  install(FILES ${CMAKE_BINARY_DIR}/${package}Config.cmake DESTINATION lib/cmake/${package})
endfunction()

add_library(xxhash STATIC ${SOURCES}/xxhash/xxhash.c)
describe_to_pkg_config(libxxhash -lxxhash "")

add_library(spng STATIC ${SOURCES}/libspng/spng/spng.c)
target_compile_definitions(spng PRIVATE SPNG_STATIC)
target_link_libraries(spng PRIVATE ZLIB::ZLIB)
describe_to_pkg_config(spng "-lspng -lz" -DSPNG_STATIC)

file(GLOB qrencode_sources ${SOURCES}/qrencode/*.c)
list(FILTER qrencode_sources EXCLUDE REGEX "/qrenc\\.c$")
add_library(qrencode STATIC ${qrencode_sources})
target_compile_definitions(qrencode PRIVATE
  HAVE_STRDUP STATIC_IN_RELEASE=static MAJOR_VERSION=4 MINOR_VERSION=0 MICRO_VERSION=0 VERSION="4")
describe_to_pkg_config(libqrencode -lqrencode "")

file(CONFIGURE OUTPUT boost_json.cpp CONTENT "#include <boost/json/src.hpp>\n")
add_library(boost_json STATIC ${CMAKE_BINARY_DIR}/boost_json.cpp)
target_compile_features(boost_json PRIVATE cxx_std_20)
target_include_directories(boost_json SYSTEM PRIVATE ${CMAKE_INSTALL_PREFIX}/include)
# CMake links this with it, though Boost.JSON uses only its headers.
file(CONFIGURE OUTPUT nothing.c CONTENT "")
add_library(boost_container STATIC ${CMAKE_BINARY_DIR}/nothing.c)

install(TARGETS xxhash spng qrencode boost_json boost_container)
install(FILES ${SOURCES}/xxhash/xxhash.h ${SOURCES}/libspng/spng/spng.h ${SOURCES}/qrencode/qrencode.h
  TYPE INCLUDE)

foreach(part BUILD_SHARED_LIBS BUILD_TOOLS BUILD_REGRESS BUILD_EXAMPLES BUILD_DOC ENABLE_BZIP2
    ENABLE_LZMA ENABLE_COMMONCRYPTO ENABLE_GNUTLS ENABLE_MBEDTLS ENABLE_OPENSSL ENABLE_WINDOWS_CRYPTO)
  set(${part} OFF CACHE BOOL "")
endforeach()
add_subdirectory(${SOURCES}/libzip libzip)
target_compile_options(zip PRIVATE -Wno-incompatible-pointer-types)
# libzip's own description does not say how to link it statically.
describe_to_pkg_config(libzip "-lzip -lz" -DZIP_STATIC)

# conda-forge has Zstandard only as a DLL, which stands in for the static library.
describe_to_cmake(zstd zstd::libzstd_static ${CMAKE_INSTALL_PREFIX}/lib/libzstd.dll.a "")
describe_to_cmake(spdlog spdlog::spdlog "" FMT_HEADER_ONLY)
describe_to_cmake(tomlplusplus tomlplusplus::tomlplusplus "" "")
