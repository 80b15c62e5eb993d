# The socket is compiled beside client.cpp, with which it shares Beast's templates.
target_sources(framescope_cli PRIVATE agent_socket.cpp forward.cpp)
target_sources(framescope PRIVATE device.cpp relay.cpp)
