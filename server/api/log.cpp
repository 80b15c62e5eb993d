// The only file that includes spdlog. SPDLOG_LEVEL sets how much is written.
#include "api/log.h"

#include <spdlog/cfg/env.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace framescope::api {

void log(Level level, std::string_view message) {
  static const std::shared_ptr<spdlog::logger> logger = [] {
    spdlog::cfg::load_env_levels();
    auto made = spdlog::stderr_color_mt("server");
    made->set_pattern("%Y-%m-%d %H:%M:%S.%e %^%l%$: %v");
    return made;
  }();
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn, spdlog::level::err};
  logger->log(kLevels[static_cast<std::size_t>(level)],
              spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace framescope::api
