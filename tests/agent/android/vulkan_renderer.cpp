// The stand-in app's Vulkan window. It checks what was presented in every frame.
#include <array>
#include <cstdint>

#include "phone_files.h"
#include "renderer.h"
#include "spirv/flat_frag.h"
#include "spirv/quad_vert.h"
#include "vulkan_loader.h"

#define OF_INSTANCE(name) reinterpret_cast<PFN_##name>(vk_.instance_entry(vk_.instance, #name))
#define OF_DEVICE(name) reinterpret_cast<PFN_##name>(vk_.device_entry(vk_.device, #name))

namespace framescope::android::test {
namespace {

constexpr VkFormat kWindowFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkShaderStageFlags kBothStages =
    VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
/// The shaders' box, colour and index.
constexpr std::array<float, 9> kRedHalf = {0, 0, 1, 0.5, 1, 0, 0, 1, 0};

class VulkanRenderer final : public Renderer {
 public:
  VulkanRenderer(const std::string& package, bool pre_rotates)
      : package_(package), vk_(start_vulkan(package)), pre_rotates_(pre_rotates) {
    OF_DEVICE(vkGetDeviceQueue)(vk_.device, 0, 0, &queue_);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo buffer{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    OF_DEVICE(vkCreateCommandPool)(vk_.device, &pool, nullptr, &buffer.commandPool);
    OF_DEVICE(vkAllocateCommandBuffers)(vk_.device, &buffer, &commands_);
    make_pass();
    make_pipeline();
  }

  void open_window() override {
    window_.lost = false;
    reinterpret_cast<CreateAndroidSurface>(vk_.instance_entry(
        vk_.instance, "vkCreateAndroidSurfaceKHR"))(vk_.instance, &window_, nullptr, &surface_);
    make_swapchain();
  }

  void close_window() override {
    destroy_swapchain();
    OF_INSTANCE(vkDestroySurfaceKHR)(vk_.instance, surface_, nullptr);
  }

  bool draw() override {
    std::uint32_t index = 0;
    if (OF_DEVICE(vkAcquireNextImageKHR)(vk_.device, swapchain_, UINT64_MAX, nullptr, nullptr,
                                         &index) != VK_SUCCESS) {
      return false;
    }
    record();
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = 1,
                              .pCommandBuffers = &commands_};
    OF_DEVICE(vkQueueSubmit)(queue_, 1, &submit, nullptr);
    const VkPresentInfoKHR present{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 0, nullptr, 1, &swapchain_, &index};
    OF_DEVICE(vkQueuePresentKHR)(queue_, &present);
    if (window_.shown != kRedThenBlue) fail(package_ + ": a wrong picture");
    return OF_DEVICE(vkQueueWaitIdle)(queue_) == VK_SUCCESS;
  }

  void rotate() override {
    window_.transform = window_.transform == VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            ? VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR
                            : VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
    destroy_swapchain();
    make_swapchain();
  }

  void lose_window() override { window_.lost = true; }

 private:
  void make_pass() {
    const VkAttachmentDescription color{0,
                                        kWindowFormat,
                                        VK_SAMPLE_COUNT_1_BIT,
                                        VK_ATTACHMENT_LOAD_OP_CLEAR,
                                        VK_ATTACHMENT_STORE_OP_STORE,
                                        VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                        VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                        VK_IMAGE_LAYOUT_UNDEFINED,
                                        VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    const VkAttachmentReference use{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &use};
    const VkRenderPassCreateInfo info{
        VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &color, 1, &subpass};
    OF_DEVICE(vkCreateRenderPass)(vk_.device, &info, nullptr, &pass_);
  }

  VkPipelineShaderStageCreateInfo stage(VkShaderStageFlagBits which, const std::uint32_t* code,
                                        std::size_t bytes) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        bytes, code};
    VkShaderModule module = nullptr;
    OF_DEVICE(vkCreateShaderModule)(vk_.device, &info, nullptr, &module);
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, which, module, "main"};
  }

  void make_pipeline() {
    const VkPushConstantRange range{kBothStages, 0, sizeof kRedHalf};
    const VkPipelineLayoutCreateInfo layout{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &range};
    OF_DEVICE(vkCreatePipelineLayout)(vk_.device, &layout, nullptr, &layout_);
    const std::array stages = {stage(VK_SHADER_STAGE_VERTEX_BIT, quad_vert, sizeof quad_vert),
                               stage(VK_SHADER_STAGE_FRAGMENT_BIT, flat_frag, sizeof flat_frag)};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, nullptr, 1};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0,
        VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineColorBlendAttachmentState written{.colorWriteMask = 0xf};
    const VkPipelineColorBlendStateCreateInfo blend{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &written};
    const std::array set_later = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    const VkPipelineDynamicStateCreateInfo dynamic{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 2, set_later.data()};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            nullptr,
                                            0,
                                            2,
                                            stages.data(),
                                            &input,
                                            &assembly,
                                            nullptr,
                                            &view,
                                            &raster,
                                            &samples,
                                            nullptr,
                                            &blend,
                                            &dynamic,
                                            layout_,
                                            pass_};
    OF_DEVICE(vkCreateGraphicsPipelines)(vk_.device, nullptr, 1, &info, nullptr, &pipeline_);
  }

  void make_swapchain() {
    VkSurfaceCapabilitiesKHR surface{.currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR};
    OF_INSTANCE(vkGetPhysicalDeviceSurfaceCapabilitiesKHR)(vk_.physical, surface_, &surface);
    size_ = pre_rotates_ ? VkExtent2D{kPanelWidth, kPanelHeight} : surface.currentExtent;
    const VkSwapchainCreateInfoKHR info{.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                        .surface = surface_,
                                        .minImageCount = 1,
                                        .imageFormat = kWindowFormat,
                                        .imageExtent = size_,
                                        .imageArrayLayers = 1,
                                        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                        .preTransform = pre_rotates_
                                                            ? surface.currentTransform
                                                            : VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                        .compositeAlpha = VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
                                        .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    OF_DEVICE(vkCreateSwapchainKHR)(vk_.device, &info, nullptr, &swapchain_);
    VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                               .viewType = VK_IMAGE_VIEW_TYPE_2D,
                               .format = kWindowFormat,
                               .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    std::uint32_t count = 1;
    OF_DEVICE(vkGetSwapchainImagesKHR)(vk_.device, swapchain_, &count, &view.image);
    OF_DEVICE(vkCreateImageView)(vk_.device, &view, nullptr, &view_);
    const VkFramebufferCreateInfo framebuffer{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                              nullptr,
                                              0,
                                              pass_,
                                              1,
                                              &view_,
                                              size_.width,
                                              size_.height,
                                              1};
    OF_DEVICE(vkCreateFramebuffer)(vk_.device, &framebuffer, nullptr, &framebuffer_);
  }

  void destroy_swapchain() {
    OF_DEVICE(vkDestroyFramebuffer)(vk_.device, framebuffer_, nullptr);
    OF_DEVICE(vkDestroyImageView)(vk_.device, view_, nullptr);
    OF_DEVICE(vkDestroySwapchainKHR)(vk_.device, swapchain_, nullptr);
  }

  void record() {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    OF_DEVICE(vkBeginCommandBuffer)(commands_, &begin);
    const VkClearValue blue{{{0, 0, 1, 1}}};
    const VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     nullptr,
                                     pass_,
                                     framebuffer_,
                                     {{}, size_},
                                     1,
                                     &blue};
    const VkViewport viewport{
        0, 0, static_cast<float>(size_.width), static_cast<float>(size_.height), 0, 1};
    OF_DEVICE(vkCmdBeginRenderPass)(commands_, &pass, VK_SUBPASS_CONTENTS_INLINE);
    OF_DEVICE(vkCmdBindPipeline)(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    OF_DEVICE(vkCmdSetViewport)(commands_, 0, 1, &viewport);
    OF_DEVICE(vkCmdSetScissor)(commands_, 0, 1, &pass.renderArea);
    OF_DEVICE(vkCmdPushConstants)
    (commands_, layout_, kBothStages, 0, sizeof kRedHalf, kRedHalf.data());
    OF_DEVICE(vkCmdDraw)(commands_, 6, 1, 0, 0);
    OF_DEVICE(vkCmdEndRenderPass)(commands_);
    OF_DEVICE(vkEndCommandBuffer)(commands_);
  }

  std::string package_;
  VulkanChain vk_;
  bool pre_rotates_;
  VulkanWindow window_;
  VkQueue queue_ = nullptr;
  VkCommandBuffer commands_ = nullptr;
  VkRenderPass pass_ = nullptr;
  VkPipelineLayout layout_ = nullptr;
  VkPipeline pipeline_ = nullptr;
  VkSurfaceKHR surface_ = nullptr;
  VkSwapchainKHR swapchain_ = nullptr;
  VkExtent2D size_{};
  VkImageView view_ = nullptr;
  VkFramebuffer framebuffer_ = nullptr;
};

}  // namespace

std::unique_ptr<Renderer> vulkan_renderer(const std::string& package, bool pre_rotates) {
  return std::make_unique<VulkanRenderer>(package, pre_rotates);
}

}  // namespace framescope::android::test
