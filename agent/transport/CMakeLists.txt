# A plain WebSocket over any stream of bytes.
framescope_library(framescope_stream_link frames.cpp stream_link.cpp upgrade.cpp)
target_compile_options(framescope_stream_link PRIVATE ${framescope_no_exceptions})
target_link_libraries(framescope_stream_link PUBLIC framescope_core_portable)

# The library's link: that one over TCP, and unless the build is self-contained, Beast's with TLS.
add_library(framescope_transport STATIC platform_sockets.c socket_link.cpp)
set_target_properties(framescope_transport PROPERTIES UNITY_BUILD OFF C_VISIBILITY_PRESET hidden)
target_link_libraries(framescope_transport PRIVATE framescope_stream_link framescope_core
  $<$<PLATFORM_ID:Windows>:ws2_32>)
if(FRAMESCOPE_SELF_CONTAINED)
  target_sources(framescope_transport PRIVATE self_contained_link.cpp)
else()
  if(WIN32)
    find_package(OpenSSL 3 REQUIRED)
    set(SSL_STATIC OpenSSL::SSL)
    set(CRYPTO_STATIC OpenSSL::Crypto)
  else()
    find_library(SSL_STATIC libssl.a REQUIRED)
    find_library(CRYPTO_STATIC libcrypto.a REQUIRED)
  endif()
  target_sources(framescope_transport PRIVATE websocket_link.cpp)
  target_link_libraries(framescope_transport PRIVATE framescope_carrier Boost::headers
    ${SSL_STATIC} ${CRYPTO_STATIC})
endif()
