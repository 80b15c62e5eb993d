// The only link of a build that has neither Boost nor OpenSSL.
#include "transport/socket_link.h"

namespace framescope::core {

Link* open_link(const framescope_options& options) { return transport::open_socket_link(options); }

}  // namespace framescope::core
