// A command buffer while the program records it: divides its work into passes, times them, and
// works out what each draw reads.
#pragma once

#include <unordered_map>

#include "vulkan/state/device.h"
#include "vulkan/state/recording.h"

namespace framescope::vulkan {

class Recorder : public Object {
 public:
  Recorder(Device& owner, VkCommandBuffer buffer, VkCommandBufferLevel level,
           const CommandPool& pool);

  void begin(const VkCommandBufferBeginInfo& info);
  void end();
  /// Lets go of what was recorded.
  void reset();
  /// Whether commands are being followed.
  [[nodiscard]] bool active() const { return active_; }
  /// For when memory runs out.
  void give_up();

  /// Keeps a copy of a command. What follows is about that command.
  template <class Arguments>
  void keep(const Arguments& arguments) {
    Copier copier(recording->arena);
    Arguments* copy = copier.flat(&arguments, 1);
    if constexpr (requires { deepen(copier, *copy); }) deepen(copier, *copy);
    if constexpr (requires { key_of(VkPipelineLayout{copy->layout}); }) {
      const PipelineLayout* layout = find_layout(copy->layout);
      copy->layout = layout != nullptr ? layout->lasting : VK_NULL_HANDLE;
      copier.lost |= copy->layout == VK_NULL_HANDLE;
    }
    if (copier.lost) recording->unkept = name_of(Arguments::kId);
    command_ = static_cast<std::uint32_t>(recording->commands.size());
    recording->commands.push_back({Arguments::kId, copy});
  }
  void tally(framescope_tally_kind kind, std::uint64_t amount = 1) {
    recording->tallies[kind] += amount;
  }
  /// The driver has had the command.
  void after_command() {
    if (due_ != Due::kNothing) [[unlikely]]
      do_what_is_due();
  }

  void bind_pipeline(VkPipelineBindPoint bind_point, VkPipeline pipeline);
  void bind_sets(const cmd::BindDescriptorSets& bind);
  void push_set(const cmd::PushDescriptorSetKHR& push);
  void bind_vertex_buffers(std::uint32_t first, std::span<const VkBuffer> buffers);
  void bind_index_buffer(VkBuffer buffer);
  void set_topology(VkPrimitiveTopology topology);
  void set_vertex_bindings(std::uint64_t bindings);
  /// The first of each.
  void set_viewport(const VkRect2D& area) { reach_[0] = area; }
  void set_scissor(const VkRect2D& area) { reach_[1] = area; }
  void set_conditional(bool conditional) { conditional_ = conditional; }

  /// The caller fills in the attachments of the pass that these return.
  Pass& begin_render_pass(VkRenderingFlags flags);
  void end_render_pass();
  /// Joins the open pass if that is of this kind and writes the same resource, or both are uploads.
  Pass& transfer(framescope_pass_kind kind, const Write& write, bool upload);
  void add_write(Pass& pass, const Write& write);
  void add_read(Pass& pass, Resource* resource);
  /// Ends the open pass, unless it is a render pass.
  void end_loose_pass();

  /// The mode and the program are filled in. `indirect` may be null.
  void draw(framescope_draw_info info, VkBuffer indirect);
  void dispatch(VkPipelineBindPoint bind_point, framescope_draw_info info, VkBuffer indirect);
  void clear();
  void clear_attachments(const cmd::ClearAttachments& command);
  void push_label(const char* text);
  void pop_label();
  void execute(const std::shared_ptr<Recording>& secondary);
  /// A command that is newer than the layer, and could do anything.
  void unknown_command(const char* command);

  Device& device;
  const VkCommandBuffer handle;
  /// Null until it is first begun.
  std::shared_ptr<Recording> recording;

 private:
  enum class Due : std::uint8_t { kNothing, kReadClock, kEndPass };

  struct BindPoint {
    Pipeline* pipeline = nullptr;
    VkPipeline pipeline_handle{};
    framescope_name_id program = 0;
    /// Looked up only when a draw needs what they hold.
    std::vector<VkDescriptorSet> sets;
    std::unique_ptr<DescriptorSet> pushed;
    std::uint32_t pushed_index = UINT32_MAX;
  };

  BindPoint& point(VkPipelineBindPoint bind_point);
  const PipelineLayout* find_layout(VkPipelineLayout layout);
  void tally_binds(const DescriptorSetLayout& layout);
  Note& note(Note::Kind kind);
  std::uint32_t timestamp();
  Pass& open_pass(framescope_pass_kind kind, bool resumes = false);
  void close_pass();
  void do_what_is_due();
  /// Fills `reads_` and `writes_`, and returns false if they lack something.
  bool resolve(const BindPoint& bound, VkBuffer indirect, VkBuffer indices);
  void note_uses(bool whole);

  const VkCommandBufferLevel level_;
  const std::uint32_t family_;
  const bool timed_;
  bool active_ = false;
  Due due_ = Due::kNothing;
  std::uint32_t command_ = 0;
  std::int64_t began_at_ = 0;

  /// Null between passes. It is the recording's `continued`, or the last of its passes.
  Pass* pass_ = nullptr;
  bool in_render_pass_ = false;
  std::int64_t pass_began_at_ = 0;

  std::array<BindPoint, 3> points_;
  std::vector<VkBuffer> vertex_buffers_;
  std::uint64_t vertex_bindings_ = 0;
  VkBuffer index_buffer_{};
  std::uint8_t mode_ = FRAMESCOPE_MODE_UNKNOWN;
  std::array<VkRect2D, 2> reach_{};
  bool conditional_ = false;
  /// The last layout that a command named.
  const PipelineLayout* last_layout_ = nullptr;
  VkPipelineLayout last_layout_handle_{};

  /// What the open pass's last draw used still holds if this is the next one's bind point.
  const BindPoint* resolved_ = nullptr;
  VkBuffer resolved_indirect_{};
  VkBuffer resolved_indices_{};
  std::vector<Resource*> reads_;
  std::vector<Write> writes_;
  /// What the pass's following draws would be reported to read; none if that is not known.
  std::optional<Note::Range> noted_reads_;
};

struct CommandPool : Object {
  ~CommandPool() override;

  std::uint32_t family = 0;
  bool is_protected = false;
  std::unordered_map<VkCommandBuffer, std::shared_ptr<Recorder>> buffers;
};

/// Whether the layer can reset, write and copy timestamps on a family's queues.
bool can_time(const Device& device, std::uint32_t family);
Write write_of(ImageView& view, std::uint8_t slot);

}  // namespace framescope::vulkan
