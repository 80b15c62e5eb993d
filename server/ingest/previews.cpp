// Gathers a picture's parts in memory, which grows only as they come.
#include "ingest/previews.h"

#include "schema/protocol.h"

namespace framescope::ingest {
namespace {

using analysis::Malformed;

constexpr const char* kNotConnected = "The program is not connected.";

void end(Preview& preview, Preview::State state, std::string problem) {
  preview.problem = std::move(problem);
  preview.state = state;
}

}  // namespace

std::shared_ptr<const Preview> Previews::ask(const std::string& recording, const PreviewWant& want,
                                             Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  const auto found = lines_.find(recording);
  if (found == lines_.end()) throw Unavailable(kNotConnected);
  Line& line = found->second;
  for (const std::shared_ptr<Preview>& preview : line.waiting) {
    if (preview->want == want) return preview;
  }
  if (line.waiting.size() >= kMaxWaiting) {
    throw Unavailable(std::to_string(kMaxWaiting) +
                      " other pictures of this program are being waited for, which is the most.");
  }
  std::shared_ptr<Preview> preview = line.waiting.emplace_back(std::make_shared<Preview>());
  preview->want = want;
  preview->deadline = now + kPatience;
  if (line.waiting.size() == 1) ask_agent(line);
  return preview;
}

void Previews::ask_agent(Line& line) {
  std::erase_if(line.waiting, [](const auto& preview) { return preview.use_count() == 1; });
  if (line.waiting.empty()) return;
  line.serial = ++last_serial_;
  line.link->send(preview_request(line.serial, line.waiting.front()->want));
}

void Previews::end_first(Line& line, Preview::State state, std::string problem) {
  end(*line.waiting.front(), state, std::move(problem));
  line.waiting.pop_front();
  ask_agent(line);
}

void Previews::connected(const std::string& recording, std::shared_ptr<Link> link) {
  const std::lock_guard lock(mutex_);
  lines_[recording].link = std::move(link);
}

void Previews::disconnected(const std::string& recording) {
  const std::lock_guard lock(mutex_);
  for (const auto& preview : lines_[recording].waiting)
    end(*preview, Preview::State::kRefused, kNotConnected);
  lines_.erase(recording);
}

void Previews::take(const std::string& recording, const PreviewMessage& part,
                    Clock::time_point now) {
  std::string inflated;
  try {
    if (!part.problem) {
      inflated = storage::inflate_chunk(
          part.data, std::min<std::uint64_t>(wire::kChunkBytes, part.bytes() - part.offset));
    }
  } catch (const storage::BadChunk& error) {
    throw Malformed(std::string("a part of a preview ") + error.what());
  }

  const std::lock_guard lock(mutex_);
  Line& line = lines_.at(recording);
  if (line.waiting.empty() || part.serial != line.serial) return;
  // The program is drawing, so those that wait their turn are not late.
  for (const auto& preview : line.waiting) preview->deadline = now + kPatience;
  if (part.problem) return end_first(line, Preview::State::kRefused, *part.problem);

  analysis::Texels& texels = line.waiting.front()->texels;
  if (texels.bytes.empty()) {
    texels.layout = part.layout;
    // Untouched pages cost nothing, and growing would copy under the lock.
    texels.bytes.reserve(part.bytes());
  }
  if (part.offset != texels.bytes.size() || part.layout != texels.layout) {
    throw Malformed("a part of a preview does not follow the one before");
  }
  texels.bytes += inflated;
  if (texels.bytes.size() == part.bytes()) end_first(line, Preview::State::kDone, "");
}

void Previews::age(Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  for (auto& item : lines_) {
    Line& line = item.second;
    while (!line.waiting.empty() && now >= line.waiting.front()->deadline) {
      end_first(line, Preview::State::kLate,
                line.waiting.front()->texels.bytes.empty()
                    ? "The program drew no frame within 5 s."
                    : "The program stopped sending the picture.");
    }
  }
}

}  // namespace framescope::ingest
