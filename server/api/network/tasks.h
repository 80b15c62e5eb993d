// The coroutines that the I/O thread runs, and how they wait and hand work to a pool.
#pragma once

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "api/json.h"
#include "api/log.h"

namespace framescope::api::network {

namespace asio = boost::asio;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Task = asio::awaitable<void>;
using Error = boost::system::error_code;
using Tcp = asio::ip::tcp;

inline auto into(Error& error) { return asio::redirect_error(asio::use_awaitable, error); }

/// Returns early if the timer is cancelled.
inline Task wait(asio::steady_timer& timer, Clock::duration duration) {
  Error ignored;
  timer.expires_after(duration);
  co_await timer.async_wait(into(ignored));
}

inline Task call(const std::function<void()>& work) {
  work();
  co_return;
}

/// Does `work` on the pool, and comes back to the I/O thread.
template <class Work>
Task on(asio::thread_pool& pool, Work work) {
  const std::function<void()> erased = work;
  co_await asio::co_spawn(pool, call(erased), asio::use_awaitable);
}

inline void spawn(const asio::any_io_executor& executor, Task task) {
  asio::co_spawn(executor, std::move(task), [](const std::exception_ptr& failure) {
    try {
      if (failure) std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      log(Level::kError, "a connection failed: " + quote(error.what()));
    }
  });
}

}  // namespace framescope::api::network
