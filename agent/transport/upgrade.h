// The HTTP exchange that opens a WebSocket, in fixed memory.
#pragma once

#include <framescope.h>

#include <optional>
#include <string_view>

#include "core/threads/system.h"

namespace framescope::transport {

using Cause = core::ShortText<511>;

class Upgrade {
 public:
  struct Verdict {
    /// Empty if the WebSocket is open.
    Cause cause;
    /// Whether an attempt soon after would fail in the same way.
    bool lasting = false;
  };

  /// Writes the request. Returns null, or what is wrong with the options.
  const char* prepare(const framescope_options& options, bool to_relay);
  std::string_view request() const { return request_.view(); }

  /// Nothing while more of the answer is to come, unless it has `ended`.
  std::optional<Verdict> judge(std::string_view answer, bool ended) const;

 private:
  core::ShortText<2047> request_;
  bool has_token_ = false;
};

}  // namespace framescope::transport
