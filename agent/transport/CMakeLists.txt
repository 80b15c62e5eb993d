find_library(SSL_STATIC libssl.a REQUIRED)
find_library(CRYPTO_STATIC libcrypto.a REQUIRED)
framescope_library(framescope_transport websocket_link.cpp)
target_link_libraries(framescope_transport PRIVATE framescope_core framescope_carrier Boost::headers
  ${SSL_STATIC} ${CRYPTO_STATIC})
