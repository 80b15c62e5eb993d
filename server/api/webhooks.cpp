// A step is noted and its call queued in one commit, and the call leaves the queue only once it is
// answered. So a restart neither repeats a step nor loses one.
#include "api/webhooks.h"

#include <curl/curl.h>
#include <openssl/hmac.h>

#include <array>
#include <atomic>
#include <set>

#include "analysis/comparison.h"
#include "api/json.h"
#include "api/log.h"
#include "api/step_news.h"
#include "live/digests.h"
#include "storage/access.h"
#include "storage/webhooks.h"

namespace framescope::api {
namespace {

constexpr std::int64_t kMostCallAttempts = 9;
/// Each wait is four times the last, so the final attempt is made after six hours.
constexpr std::chrono::nanoseconds kFirstCallWait = std::chrono::seconds(1);
/// A step in recordings older than this is history, even if they have only just been imported.
constexpr std::chrono::nanoseconds kNewsAge = std::chrono::hours(7 * 24);
constexpr long kCallSeconds = 10;

std::string hmac_in_hex(std::string_view key, std::string_view text) {
  std::array<unsigned char, 32> hash{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(), hash.data(), nullptr);
  std::string hex;
  for (const unsigned char byte : hash) {
    constexpr std::string_view kDigits = "0123456789abcdef";
    hex += {kDigits[byte / 16], kDigits[byte % 16]};
  }
  return hex;
}

/// Why the call failed.
struct CallFailure {
  std::string cause;
  bool worth_repeating = true;
};

std::optional<CallFailure> post_to(const Webhook& webhook, const std::string& body,
                                   const std::atomic<bool>& stopping) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(nullptr, "Content-Type: application/json"), curl_slist_free_all);
  if (!curl || !headers) return CallFailure{"libcurl could not start"};
  curl_slist_append(headers.get(), "Expect:");
  if (!webhook.secret.empty()) {
    curl_slist_append(
        headers.get(),
        ("Framescope-Signature: sha256=" + hmac_in_hex(webhook.secret, body)).c_str());
  }
  const curl_write_callback discard = [](char*, std::size_t, std::size_t bytes, void*) {
    return bytes;
  };
  const curl_xferinfo_callback give_up = [](void* flag, curl_off_t, curl_off_t, curl_off_t,
                                            curl_off_t) {
    return *static_cast<const std::atomic<bool>*>(flag) ? 1 : 0;
  };
  curl_easy_setopt(curl.get(), CURLOPT_URL, webhook.url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl.get(), CURLOPT_USERAGENT, "Framescope");
  curl_easy_setopt(curl.get(), CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl.get(), CURLOPT_POSTFIELDS, body.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, kCallSeconds);
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, discard);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFOFUNCTION, give_up);
  curl_easy_setopt(curl.get(), CURLOPT_XFERINFODATA, &stopping);
  const CURLcode result = curl_easy_perform(curl.get());
  long status = 0;
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &status);
  if (status / 100 == 2) return std::nullopt;
  if (status < 200) return CallFailure{curl_easy_strerror(result)};
  return CallFailure{"it answered " + std::to_string(status),
                     status >= 500 || status == 408 || status == 429};
}

}  // namespace

class Webhooks::Work {
 public:
  Work(storage::Archive& archive, const Config& config) : archive_(archive), config_(config) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    archive_.writer().commit([&](storage::Database& database) {
      for (const Webhook& webhook : config_.webhooks) {
        // The address is often a secret, so neither the archive nor the log has it.
        std::string id = hmac_in_hex("webhook", webhook.url);
        const storage::RecordingKey after = storage::meet_webhook(database, id);
        hooks_.push_back({&webhook, std::move(id), after});
      }
    });
    thread_ = std::thread([this] { work(); });
  }

  ~Work() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }

  void digested(storage::RecordingKey recording) {
    const std::lock_guard lock(mutex_);
    digested_.insert(recording);
    changed_.notify_one();
  }

 private:
  struct Hook {
    const Webhook* webhook;
    std::string id;
    /// The last recording from before it was configured.
    storage::RecordingKey after;
  };

  /// Whether this is news to the hook: a recording that came after it has confirmed the step.
  static bool is_news(const Hook& hook, const live::SeriesBuilds& found, std::size_t index) {
    const auto fresh = [&](const live::TrendBuild& build) {
      return build.last_key > hook.after &&
             build.last_started_unix_ns > storage::unix_now_ns() - kNewsAge.count();
    };
    return fresh(found.builds[index]) || fresh(found.builds[index + 1]);
  }

  void examine(const storage::SeriesRow& series) {
    std::vector<const Hook*> hooks;
    for (const Hook& hook : hooks_) {
      if (analysis::gate::matches_pattern(hook.webhook->app, series.app) &&
          analysis::gate::matches_pattern(hook.webhook->branch, series.branch)) {
        hooks.push_back(&hook);
      }
    }
    if (hooks.empty()) return;
    const auto database = archive_.reader();
    const live::SeriesBuilds found = live::builds_of(*database, series, kNewsContextBuilds);
    for (const auto& at_build : recent_steps(found, live::renames_of(*database, series.app))) {
      const std::size_t index = at_build.first;
      for (const Hook* hook : hooks) {
        if (!is_news(*hook, found, index)) continue;
        const auto noted = [&](const SubjectStep& step, std::size_t at) {
          return storage::AnnouncedStep{series.key, hook->id, found.builds[at].build,
                                        step.subject()};
        };
        std::vector<SubjectStep> steps = at_build.second;
        // As more builds come, a step may turn out to lie one build earlier or later.
        std::erase_if(steps, [&](const SubjectStep& step) {
          return std::ranges::any_of(std::array{index - 1, index, index + 1}, [&](std::size_t at) {
            return storage::is_announced(*database, noted(step, at));
          });
        });
        if (steps.empty()) continue;
        const std::int64_t now = storage::unix_now_ns();
        const std::string id = hmac_in_hex(hook->id, std::to_string(now)).substr(0, 16);
        const std::string body = step_message(series, found, index, steps, id, base_url());
        archive_.writer().commit([&](storage::Database& writing) {
          for (const SubjectStep& step : steps) storage::set_announced(writing, noted(step, index));
          storage::add_call(writing, {0, hook->id, body, 0, now});
        });
      }
    }
  }

  [[nodiscard]] std::string base_url() const {
    if (!config_.public_url.empty()) return config_.public_url;
    const std::string advertised = storage::advertised_address(archive_.folder()).value_or("");
    return advertised.substr(0, advertised.find_first_of(" \n"));
  }

  void make(const storage::WebhookCall& call) {
    const auto hook = std::ranges::find(hooks_, call.webhook, &Hook::id);
    std::optional<CallFailure> failure;
    if (hook != hooks_.end()) failure = post_to(*hook->webhook, call.body, stopping_);
    if (failure && stopping_) return;
    const bool again = failure && failure->worth_repeating && call.attempts + 1 < kMostCallAttempts;
    if (failure) {
      log(Level::kWarning, "webhook " + std::to_string(hook - hooks_.begin() + 1) +
                               " was not told of a step: " + failure->cause +
                               (again ? "; it will be tried again" : "; giving up"));
    }
    archive_.writer().commit([&](storage::Database& database) {
      if (!again) return storage::remove_call(database, call.key);
      storage::postpone_call(
          database, call.key,
          storage::unix_now_ns() + (kFirstCallWait.count() << 2 * call.attempts));
    });
  }

  /// Returns how long there is nothing to do.
  std::chrono::nanoseconds turn(bool first) {
    std::set<storage::RecordingKey> recordings;
    {
      const std::lock_guard lock(mutex_);
      recordings.swap(digested_);
    }
    std::map<std::int64_t, storage::SeriesRow> grown;
    const auto note = [&](const std::vector<storage::SeriesRow>& rows) {
      for (const storage::SeriesRow& series : rows) grown.emplace(series.key, series);
    };
    // The last server may have stopped between storing a digest and looking at its series.
    if (first) {
      note(storage::series_grown_since(*archive_.reader(),
                                       storage::unix_now_ns() - kNewsAge.count()));
    }
    for (const auto key : recordings) note(storage::series_of_recording(*archive_.reader(), key));
    for (const auto& series : grown) {
      if (!stopping_) examine(series.second);
    }

    const auto call = storage::next_call(*archive_.reader());
    if (!call) return kNewsAge;
    const std::chrono::nanoseconds wait(call->due_unix_ns - storage::unix_now_ns());
    if (wait.count() <= 0 && !stopping_) make(*call);
    return wait;
  }

  void work() {
    // A message's link needs the server's address, which it advertises once it listens.
    while (!stopping_ && base_url().empty())
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    for (bool first = true; !stopping_; first = false) {
      std::chrono::nanoseconds wait = std::chrono::seconds(10);
      try {
        wait = turn(first);
      } catch (const std::exception& error) {
        log(Level::kWarning, "steps could not be announced: " + quote(error.what()));
      }
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, wait, [&] { return stopping_ || !digested_.empty(); });
    }
  }

  storage::Archive& archive_;
  const Config& config_;
  std::vector<Hook> hooks_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<storage::RecordingKey> digested_;
  std::atomic<bool> stopping_ = false;
  std::thread thread_;
};

Webhooks::Webhooks(storage::Archive& archive, const Config& config) {
  if (!config.webhooks.empty()) work_ = std::make_unique<Work>(archive, config);
}

Webhooks::~Webhooks() = default;

void Webhooks::digested(storage::RecordingKey recording) {
  if (work_) work_->digested(recording);
}

}  // namespace framescope::api
