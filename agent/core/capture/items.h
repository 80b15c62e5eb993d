// The things that a capture's draws name: pictures, textures, buffers, state, programs, geometry.
#pragma once

#include <optional>

#include "core/builder.h"
#include "core/capture/blobs.h"
#include "schema/capture_generated.h"

namespace framescope::core {

template <class T>
using Offset = flatbuffers::Offset<T>;
template <class T>
using Tables = Offset<flatbuffers::Vector<Offset<T>>>;
using Text = Offset<flatbuffers::String>;

/// A caller's array, whose pointer may be null.
template <class T>
std::span<const T> given(const T* items, std::size_t count) {
  return {items, items == nullptr ? 0 : count};
}

/// Writes each distinct item straight into the capture's FlatBuffer. Every function checks what it
/// is given, so that one wrong id cannot make the server refuse the whole capture.
class Items {
 public:
  /// At most this is what a table or a list takes in the FlatBuffer, besides its texts and items.
  static constexpr std::size_t kTableBytes = 128;
  /// Promised from the start for the names of targets, passes and draws.
  static constexpr std::size_t kNameBytes = 16U << 10;

  Items(Memory& memory, Blobs& blobs, std::span<std::uint8_t> block);
  ~Items() { memory_.give_back(page_); }

  framescope_picture_id picture(const framescope_picture_info& info, framescope_purpose purpose,
                                bool reduce);
  framescope_texture_id texture(const framescope_texture_info& info);
  framescope_buffer_id buffer(const framescope_buffer_info& info);
  framescope_state_id state(const framescope_state_info& info);
  framescope_program_id program(const char* name, std::span<const framescope_shader> shaders);
  framescope_layout_id layout(const framescope_layout_info& info);
  framescope_geometry_id geometry(const framescope_geometry_info& info);
  void add_device(framescope_state_id group);

  /// The parts of a draw's table.
  struct Detail {
    Text call;
    framescope_program_id program = 0;
    framescope_geometry_id geometry = 0;
    Offset<flatbuffers::Vector<std::uint32_t>> state;
    Tables<capture::Block> blocks;
    Tables<capture::Input> inputs;
    Tables<capture::Range> ranges;
    framescope_buffer_id indirect = 0;
    std::uint64_t indirect_offset = 0;
    Offset<capture::Transfer> transfer;
  };
  Detail detail(const framescope_draw_detail& detail);

  /// Null for an id that was not given out, or a picture with no blob.
  const Blob* blob_of(framescope_picture_id picture) const;
  bool is_reduced(framescope_picture_id picture) const { return pictures_[picture - 1].reduced; }
  /// Those that textures and transfers name. Others may be added.
  List<framescope_target_id>& targets() { return targets_; }

  /// Whether this much more can be written. Once it cannot, `full` stays true.
  bool fits(std::size_t bytes);
  /// The same, and keeps the room for `finish` and what is written just before it.
  bool promise(std::size_t bytes);
  bool full() const { return full_; }
  Builder& builder() { return builder_; }

  /// `make` returns an item's table, and may not itself call `tables`.
  template <class Range, class Make>
  auto tables(const Range& items, Make make)
      -> Offset<flatbuffers::Vector<decltype(make(*items.begin()))>> {
    scratch_.truncate(0);
    for (const auto& item : items) scratch_.push(make(item).Union());
    return scratch_.empty() ? 0 : builder_.CreateVector(scratch_.begin(), scratch_.size()).o;
  }

  /// Puts the values that blocks gave directly into blobs. No item may follow.
  void seal();
  /// At most this much more will be written.
  std::size_t promised() const { return promised_; }
  /// Takes the memory for that many more targets, and for the longest list that is left to write.
  bool reserve_for_finish(std::size_t more_targets);
  std::span<const std::uint8_t> finish(Tables<capture::Target> targets,
                                       Tables<capture::Pass> passes, Tables<capture::Draw> draws,
                                       Tables<flatbuffers::String> calls_after);

 private:
  class Key;
  struct PictureRow {
    BlobRef blob;
    framescope_component component;
    std::uint32_t channels;
    std::uint32_t width;
    std::uint32_t height;
    bool bottom_up;
    bool reduced;
  };
  struct BufferRow {
    Text label;
    std::uint64_t size;
    std::uint64_t offset;
    BlobRef blob;
  };

  template <class Row, class Make>
  std::uint32_t once(List<Row>& list, const Key& key, Make make);
  BlobRef blob(const void* data, std::uint64_t size, framescope_purpose purpose);
  Text text(const char* content);
  Offset<capture::Block> block(const framescope_block& block);
  /// The buffer that holds these values, and where in it.
  std::pair<framescope_buffer_id, std::uint32_t> pool(std::span<const std::byte> values);

  Memory& memory_;
  Blobs& blobs_;
  Builder builder_;
  Index index_;
  List<Offset<void>> scratch_;
  List<std::uint32_t> numbers_;
  List<PictureRow> pictures_;
  List<BufferRow> buffers_;
  List<Offset<capture::Texture>> textures_;
  List<Offset<capture::StateGroup>> states_;
  List<Offset<capture::Program>> programs_;
  List<Offset<capture::Layout>> layouts_;
  List<Offset<capture::Geometry>> geometries_;
  List<framescope_state_id> device_;
  List<framescope_target_id> targets_;
  /// Values that blocks give directly share buffers, since there can be some for every draw.
  std::span<std::byte> page_;
  std::uint32_t page_used_ = 0;
  framescope_buffer_id page_buffer_ = 0;
  std::size_t promised_ = 16 * kTableBytes + kNameBytes;
  bool full_ = false;
};

/// Numbers with spaces between, each as short as reads back the same, in any locale.
class NumberText {
 public:
  explicit NumberText(std::span<const double> numbers);
  std::string_view view() const { return {text_.data(), size_}; }

 private:
  std::array<char, 128> text_{};
  std::size_t size_ = 0;
};

}  // namespace framescope::core
