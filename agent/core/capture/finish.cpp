// What the background thread does with a capture: says what it lacks, and writes its last tables.
#include <charconv>

#include "core/capture/capture.h"

namespace framescope::core {
namespace {

/// A whole number as text.
class Digits {
 public:
  explicit Digits(std::uint64_t number)
      : size_(std::to_chars(text_.data(), &text_.back(), number).ptr - text_.data()) {}
  operator std::string_view() const { return {text_.data(), size_}; }

 private:
  std::array<char, 24> text_{};
  std::size_t size_;
};

std::uint64_t mebibytes(std::uint64_t bytes) { return (bytes + (1U << 20) - 1) >> 20; }

template <class T>
std::span<T> sort_distinct(std::span<T> items) {
  std::sort(items.begin(), items.end());
  return items.first(std::unique(items.begin(), items.end()) - items.begin());
}

}  // namespace

void Capture::note_what_is_left_out() {
  std::array<std::uint64_t, 3> dropped{};
  for (const Blob& blob : blobs_.all()) dropped[blob.purpose] += blob.kept() ? 0 : blob.size;
  const Digits budget(mebibytes(budget_));
  if (dropped[FRAMESCOPE_FOR_PASS] > 0) {
    note({"The budget of ", budget, " MiB left out ",
          Digits(mebibytes(dropped[FRAMESCOPE_FOR_PASS])),
          " MiB of the passes' own pictures, shaders or uniforms."});
  }
  if (dropped[FRAMESCOPE_FOR_DATA] > 0) {
    note({"The budget of ", budget, " MiB left out ",
          Digits(mebibytes(dropped[FRAMESCOPE_FOR_DATA])), " MiB of textures and buffers."});
  }

  std::uint32_t draws = 0;
  std::uint32_t pictured = 0;
  std::uint32_t reduced = 0;
  for (const DrawRow& draw : draws_) {
    bool any = false;
    bool small = false;
    for (framescope_picture_id& picture :
         pictures_.from(draw.pictures.first, draw.pictures.count)) {
      if (picture != 0 && !items_.blob_of(picture)->kept()) picture = 0;
      any |= picture != 0;
      small |= picture != 0 && items_.is_reduced(picture);
    }
    if (draw.kind != capture::DrawKind::Draw) continue;
    ++draws;
    pictured += any;
    reduced += small;
  }
  const bool of_bytes = short_of_bytes_ || dropped[FRAMESCOPE_FOR_DRAW] > 0;
  if ((of_bytes || short_of_time_) && (pictured < draws || reduced > 0)) {
    const auto when = [](bool condition, std::string_view text) { return condition ? text : ""; };
    const Digits time(std::chrono::ceil<std::chrono::milliseconds>(picture_time_).count());
    note({"To keep within ", when(short_of_time_, time), when(short_of_time_, " ms"),
          when(short_of_time_ && of_bytes, " and "), when(of_bytes, budget),
          when(of_bytes, " MiB (draws may use half)"), ", ", Digits(pictured), " of ",
          Digits(draws), " draws were pictured",
          when(pictured < draws, ", spread through the frame"), when(reduced > 0, "; "),
          when(reduced > 0, Digits(reduced)), when(reduced > 0, " of them reduced to 512 px"),
          "."});
  }
  if (blobs_.all().empty() && !draws_.empty()) {
    note({"The program supplied no pictures or data, so this lists its passes and draws alone."});
  }
}

// Room was promised for each table but not for these texts, whose size was not looked up then.
Text Capture::name(framescope_name_id id, const Names& names) {
  const std::string_view text = names.text(id);
  const std::uint64_t key = id * 0x9e3779b97f4a7c15;
  if (const std::uint64_t known = written_names_.find(key))
    return static_cast<flatbuffers::uoffset_t>(known);
  if (text.size() + 16 > name_room_) return 0;
  name_room_ -= text.size() + 16;
  const Text written = items_.builder().text(text);
  written_names_.add(key, written.o);
  return written;
}

Tables<capture::Target> Capture::write_targets(const Names& names, const Targets& targets) {
  List<framescope_target_id>& ids = items_.targets();
  for (const OutputRow& output : outputs_) ids.push(output.place.target);
  for (const framescope_target_id target : reads_) ids.push(target);
  const auto distinct = sort_distinct(ids.from(0, ids.size()));
  const auto known_end =
      std::remove_if(distinct.begin(), distinct.end(),
                     [&](framescope_target_id id) { return targets.recall(id) == nullptr; });
  return items_.tables(std::span(distinct.begin(), known_end), [&](framescope_target_id id) {
    const framescope_target_info& info = *targets.recall(id);
    const bool known = info.kind >= 0 && info.kind <= FRAMESCOPE_TARGET_BUFFER;
    return capture::CreateTarget(
        items_.builder(), id, static_cast<capture::TargetKind>(known ? info.kind : 0),
        name(info.label, names), name(info.format, names), info.width, info.height,
        std::max(info.layers, 1U), std::max(info.levels, 1U), std::max(info.samples, 1U));
  });
}

Offset<capture::Pass> Capture::write(const PassRow& pass, const Names& names) {
  Builder& b = items_.builder();
  const auto groups = items_.tables(groups_.from(pass.groups.first, pass.groups.count),
                                    [&](framescope_name_id group) {
                                      const Text text = name(group, names);
                                      return text.IsNull() ? unnamed_ : text;
                                    });
  const auto outputs = items_.tables(
      outputs_.from(pass.outputs.first, pass.outputs.count), [&](const OutputRow& output) {
        return capture::CreateOutput(
            b, output.place.target, output.place.slot, static_cast<capture::Aspect>(output.aspect),
            output.place.level, output.place.layer, output.before, output.after, output.cleared_to);
      });
  const auto reads = sort_distinct(reads_.from(pass.reads.first, pass.reads.count));
  return capture::CreatePass(b, static_cast<capture::PassKind>(pass.kind), name(pass.label, names),
                             name(pass.key, names), groups,
                             (pass.flags & FRAMESCOPE_PASS_RESUMED) != 0, outputs,
                             b.CreateVector(reads.data(), reads.size()),
                             (pass.flags & FRAMESCOPE_PASS_READS_UNKNOWN) != 0, pass.draws.count);
}

Offset<capture::Draw> Capture::write(const DrawRow& draw, const PassRow& pass, const Names& names) {
  Builder& b = items_.builder();
  const framescope_draw_info& info = draw.info;
  const Items::Detail& detail = draw.detail;
  const bool by_group = info.label == 0 && draw.group_depth > pass.groups.count;
  const bool sized = (info.flags & FRAMESCOPE_DRAW_SIZE_UNKNOWN) == 0;
  const auto pictures = pictures_.from(draw.pictures.first, draw.pictures.count);
  return capture::CreateDraw(
      b, draw.kind, static_cast<capture::Mode>(info.mode),
      name(by_group ? draw.group : info.label, names), name(info.program, names),
      sized ? std::int64_t{info.vertices} : -1, info.instances,
      (info.flags & FRAMESCOPE_DRAW_INDEXED) != 0, detail.call, draw.calls, draw.calls_left_out,
      detail.program, detail.state, detail.blocks, detail.inputs, detail.geometry, detail.ranges,
      detail.indirect, detail.indirect_offset, detail.transfer,
      pictures.empty() ? 0 : b.CreateVector(pictures.data(), pictures.size()));
}

bool Capture::finish(const Names& names, const Targets& targets) {
  Builder& b = items_.builder();
  const std::size_t spare = b.room() - std::min(b.room(), items_.promised()) + Items::kNameBytes;
  name_room_ = std::min<std::size_t>(spare, std::max<std::size_t>(Items::kNameBytes, budget_ >> 8));
  // The blobs are listed in the frame, so it must be paid for before its size is known.
  blobs_.set_aside(b.GetSize() + items_.promised() + name_room_);
  note_what_is_left_out();

  List<Offset<capture::Pass>> passes(memory_);
  List<Offset<capture::Draw>> draws(memory_);
  if (!passes.reserve(passes_.size()) || !draws.reserve(draws_.size()) ||
      !parcel_.reserve(blobs_.all().size() + 1) ||
      !items_.reserve_for_finish(outputs_.size() + reads_.size())) {
    return false;
  }
  unnamed_ = b.CreateString("");
  const auto target_list = write_targets(names, targets);
  for (const PassRow& pass : passes_) {
    passes.push(write(pass, names));
    for (const DrawRow& draw : draws_.from(pass.draws.first, pass.draws.count)) {
      draws.push(write(draw, pass, names));
    }
  }
  const auto pass_list = b.CreateVector(passes.begin(), passes.size());
  const auto draw_list = b.CreateVector(draws.begin(), draws.size());
  const std::size_t size = items_.finish(target_list, pass_list, draw_list, calls_after_).size();

  // A builder fills its block from the end.
  parcel_.push({hash_of(block_.last(size)), size, block_.last(size)});
  for (const Blob& blob : blobs_.all()) {
    if (blob.kept()) parcel_.push(blob);
  }
  return true;
}

}  // namespace framescope::core
