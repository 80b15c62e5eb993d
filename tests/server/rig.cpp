// Calls the routes and the ingest sessions directly.
#include "rig.h"

#include <boost/json/parse.hpp>

#include "api/routes.h"

namespace framescope::testing {

struct Agent::Inbox : ingest::Link {
  void send(ingest::Reply reply) override {
    const wire::Message& message = *wire::GetMessage(reply.bytes.data());
    std::string line = wire::EnumNameBody(message.body_type());
    if (const auto* body = message.body_as_Welcome()) {
      line += " " + std::to_string(body->acknowledged()) + (body->watched() ? " watched" : "");
    }
    if (const auto* body = message.body_as_Ack()) line += " " + std::to_string(body->sequence());
    if (const auto* body = message.body_as_Watch()) line += body->watched() ? " on" : " off";
    if (const auto* body = message.body_as_CaptureRequest()) {
      line += " " + body->capture()->str() + " " + wire::EnumNameWhen(body->when()) + " " +
              std::to_string(body->budget_bytes() >> 20) + " MiB";
    }
    if (const auto* body = message.body_as_CaptureCancel()) line += " " + body->capture()->str();
    if (const auto* body = message.body_as_BlobsWanted()) {
      for (std::uint32_t blob = 0; blob < 8 * body->wanted()->size(); ++blob) {
        if ((body->wanted()->Get(blob / 8) >> blob % 8 & 1) != 0)
          line += " " + std::to_string(blob);
      }
      line += " from " + std::to_string(body->offset());
    }
    if (const auto* body = message.body_as_CaptureStored(); body && body->problem()) {
      line += ": " + body->problem()->str();
    }
    if (const auto* body = message.body_as_PreviewRequest()) {
      line += " " + std::to_string(body->serial()) + " of " + std::to_string(body->target()) +
              " aspect " + std::to_string(body->aspect());
    }
    note(line);
  }
  void refuse(const std::string& reason, bool retry) override {
    note((retry ? "Retry: " : "Refusal: ") + reason);
  }
  void note(const std::string& line) {
    const std::lock_guard lock(mutex);
    lines.push_back(line);
  }

  std::mutex mutex;
  std::vector<std::string> lines;
};

Agent::Agent(api::Service& service, const std::string& id)
    : service_(service), inbox_(std::make_shared<Inbox>()), session_(service.ingest, inbox_) {
  if (!id.empty()) send(encode_hello(id));
}

bool Agent::send(const std::string& message) {
  const bool open = session_.receive(message);
  if (open && id_.empty())
    id_ = wire::GetMessage(message.data())->body_as_Hello()->recording()->str();
  return open;
}

void Agent::send(const std::vector<std::string>& batches, std::size_t first, std::size_t last) {
  for (std::size_t sequence = first; sequence <= std::min(last, batches.size()); ++sequence) {
    ASSERT_TRUE(send(batches[sequence - 1])) << heard().back();
  }
  service_.archive.writer().commit();
}

std::vector<std::string> Agent::heard() const {
  service_.ingest.captures().wait_for(id_);
  service_.archive.writer().commit();
  const std::lock_guard lock(inbox_->mutex);
  return inbox_->lines;
}

Rig::Rig(const std::filesystem::path& original) {
  setenv("SPDLOG_LEVEL", "error", 0);
  std::string name = std::filesystem::temp_directory_path() / "framescope-test-XXXXXX";
  folder = mkdtemp(name.data());
  if (!original.empty())
    std::filesystem::copy(original, folder, std::filesystem::copy_options::recursive);
  service.emplace(folder);
}

Rig::~Rig() {
  service.reset();
  std::filesystem::remove_all(folder);
}

api::Response Rig::call(const std::string& route, const std::string& method,
                        const std::string& upload) {
  api::Request request = api::parse_request(method, "/api/v1/" + route);
  request.caller = {
      "local", "tester", api::with_implied(static_cast<unsigned>(api::Role::kAdmin)), {}, {}};
  std::optional<storage::TemporaryFile> file;
  if (api::is_upload(request)) {
    file.emplace(service->archive).append(upload);
    request.upload = file->path();
  }
  api::Response response = api::answer(*service, request);
  const std::size_t size = response.body.size() + response.rest_bytes;
  while (response.body.size() < size) response.body += response.rest();
  response.rest = {};
  return response;
}

std::string Rig::text(const std::string& route, const std::string& method) {
  return call(route, method).body;
}

boost::json::value Rig::get(const std::string& route, const std::string& pointer) {
  const std::string body = text(route);
  const boost::json::value whole = boost::json::parse(body);
  boost::json::error_code error;
  const boost::json::value* part = whole.find_pointer(pointer, error);
  if (!part) throw std::runtime_error(route + " has no " + pointer + ": " + body);
  return *part;
}

std::vector<std::string> Rig::everything() {
  std::vector<std::string> all = {text(kRecording + "/summary"), text(kStream + "/plot"),
                                  text(kStream + "/statistics"), text(kStream + "/metrics")};
  const std::int64_t last = get(kRecording, "/streams/0/last_frame").as_int64();
  for (std::int64_t frame = 1; frame <= last; ++frame) {
    all.push_back(text(kStream + "/frames/" + std::to_string(frame)));
  }
  return all;
}

}  // namespace framescope::testing
