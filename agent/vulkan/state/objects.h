// The layer's records of the program's objects. A record lives as long as something refers to it,
// which can be longer than its handle does.
#pragma once

#include <framescope.h>

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vulkan/api/copier.h"
#include "vulkan/state/spirv.h"

namespace framescope::vulkan {

struct Device;
struct DescriptorSetLayout;
struct Queue;

class Object : public std::enable_shared_from_this<Object> {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// The program's name for it, or empty.
  [[nodiscard]] std::string name() const;
  /// That name's id, or 0. Only the names that are reported take up an id.
  [[nodiscard]] framescope_name_id name_id(framescope_recording* recording) const;
  virtual void rename(const char* text);

  /// Its handle must no longer be used.
  std::atomic<bool> destroyed = false;
  /// The serial of a Recording that holds it.
  std::atomic<std::uint64_t> held_by = 0;

 private:
  std::string name_;
  std::atomic<bool> named_ = false;
  mutable std::atomic<framescope_name_id> name_id_ = 0;
};

struct Memory : Object {
  VkDeviceMemory handle{};
  VkDeviceSize bytes = 0;
  std::uint32_t heap = 0;
  VkMemoryPropertyFlags properties = 0;
};

/// What becomes a target when a pass first uses it.
struct Resource : Object {
  void rename(const char* text) override;
  /// A swapchain's images are all one target.
  Resource& as_target() { return screen ? *screen : *this; }

  /// All but the label and the format.
  framescope_target_info description{};
  VkFormat format = VK_FORMAT_UNDEFINED;
  /// See Queue::target_of.
  std::atomic<framescope_target_id> target = 0;
  std::atomic<bool> renamed = false;
  /// It has TRANSFER_SRC usage, the program's or the layer's.
  bool readable = false;
  /// It is bound to memory that the CPU can map.
  bool host_visible = false;
  /// Set for a swapchain's image.
  std::shared_ptr<Resource> screen;
  /// For a screen, the queue that last wrote it.
  std::atomic<Queue*> writer = nullptr;
};

struct Buffer : Resource {
  [[nodiscard]] bool shaders_can_write() const {
    return (info.usage &
            (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT)) != 0;
  }

  VkBuffer handle{};
  /// As the program gave it, without its pointers.
  VkBufferCreateInfo info{};
};

struct Image : Resource {
  VkImage handle{};
  /// As the program gave it, without its pointers; for a swapchain's image, its equivalent.
  VkImageCreateInfo info{.samples = VK_SAMPLE_COUNT_1_BIT};
  /// False if the program gave the stencil aspect a usage of its own, without TRANSFER_SRC.
  bool stencil_readable = true;
  /// Its texels can be read where no command shows it: by the CPU, another image or another API.
  bool shared = false;
};

struct ImageView : Object {
  VkImageView handle{};
  /// Without its chain. The counts of levels and layers are never VK_REMAINING_*.
  VkImageViewCreateInfo info{};
  /// Never null.
  std::shared_ptr<Image> image;
};

struct BufferView : Object {
  VkBufferView handle{};
  VkBufferViewCreateInfo info{};
  /// Never null.
  std::shared_ptr<Buffer> buffer;
};

struct Sampler : Object {
  VkSampler handle{};
  /// With its chain.
  VkSamplerCreateInfo info{};
  Arena arena;
};

/// The same for both versions of vkCreateRenderPass. A reference may be VK_ATTACHMENT_UNUSED.
struct Subpass {
  std::vector<VkAttachmentReference> inputs;
  std::vector<VkAttachmentReference> colors;
  /// Empty, or one for each colour.
  std::vector<VkAttachmentReference> resolves;
  VkAttachmentReference depth{VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_UNDEFINED};
  VkAttachmentReference depth_resolve{VK_ATTACHMENT_UNUSED, VK_IMAGE_LAYOUT_UNDEFINED};
  std::uint32_t view_mask = 0;
};

struct RenderPass : Object {
  VkRenderPass handle{};
  std::vector<VkAttachmentDescription> attachments;
  std::vector<Subpass> subpasses;
  /// While commands are kept, one of these is a deep copy of what made it; neither is, if that had
  /// a struct which the layer does not know.
  const VkRenderPassCreateInfo* info = nullptr;
  const VkRenderPassCreateInfo2* info2 = nullptr;
  Arena arena;
};

struct Framebuffer : Object {
  VkFramebuffer handle{};
  /// Without its pointers.
  VkFramebufferCreateInfo info{};
  /// Empty if it is imageless. A view that the layer does not know is null.
  std::vector<std::shared_ptr<ImageView>> views;
};

struct ShaderModule : Object {
  /// Empty unless commands are kept.
  std::vector<std::uint32_t> code;
  std::uint64_t hash = 0;
  ShaderUses uses;
};

struct PipelineLayout : Object {
  ~PipelineLayout() override;

  /// One may be null, in a pipeline library's layout.
  std::vector<std::shared_ptr<DescriptorSetLayout>> sets;
  std::vector<VkPushConstantRange> push_constants;
  /// A program may destroy a layout once it has recorded with it. So kept commands name this equal
  /// one of the layer's, which Device::pipeline_layouts finds too. It lives as long as this record.
  VkPipelineLayout lasting{};
  Device* device = nullptr;
};

struct Stage {
  /// A deep copy without its chain or its module's handle. Only `stage` is set unless commands are
  /// kept.
  VkPipelineShaderStageCreateInfo info{.stage = VK_SHADER_STAGE_ALL};
  /// Null if the program gave only a module identifier.
  std::shared_ptr<ShaderModule> module;
};

struct Pipeline : Object {
  /// The program's name for it, or one such as "pipeline 7".
  [[nodiscard]] std::string display_name() const;
  void rename(const char* text) override;

  VkPipeline handle{};
  VkPipelineBindPoint bind_point{};
  std::uint32_t number = 0;
  std::shared_ptr<PipelineLayout> layout;
  /// Those of its libraries too.
  std::vector<Stage> stages;
  /// While commands are kept, a deep copy, with each state that the pipeline ignores null. What its
  /// libraries give is filled in, dynamic states included, but their chains are not. Its stages are
  /// in `stages`, and its handles may be dead.
  VkGraphicsPipelineCreateInfo graphics{};
  std::vector<std::shared_ptr<Pipeline>> libraries;
  Arena arena;

  /// Of all its stages.
  ShaderUses uses;
  /// Those of `uses` that can be another pass's target. Bindless ones set `unknown` instead.
  ShaderUses watched;
  /// None if it is dynamic, or there is no vertex input.
  std::optional<VkPrimitiveTopology> topology;
  /// A bit for each vertex buffer that it reads; none if that is dynamic.
  std::optional<std::uint64_t> vertex_bindings;
  /// Its draws replace the colours that they cover.
  bool opaque = false;
  /// The first viewport and scissor; none if that is dynamic.
  std::array<std::optional<VkRect2D>, 2> reach;
  /// The id of display_name(), once it has been bound.
  std::atomic<framescope_name_id> program = 0;
};

}  // namespace framescope::vulkan
