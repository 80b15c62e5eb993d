// A scene whose passes each meet one fate of a load or a store.
#include "stage.h"

namespace framescope::example {
namespace {

/// Dynamic rendering into all of `color`, or into `area`. It may resolve into `resolved`.
void begin_with(VkCommandBuffer commands, const Image& color, VkAttachmentLoadOp load,
                const Image* resolved = nullptr, std::optional<VkExtent2D> area = {}) {
  const VkRenderingAttachmentInfo attachment{
      .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
      .imageView = color.view,
      .imageLayout = kDrawnTo.layout,
      .resolveMode = resolved != nullptr ? VK_RESOLVE_MODE_AVERAGE_BIT : VK_RESOLVE_MODE_NONE,
      .resolveImageView = resolved != nullptr ? resolved->view : VK_NULL_HANDLE,
      .resolveImageLayout = kDrawnTo.layout,
      .loadOp = load,
      .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
  const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                             .renderArea = {{}, area.value_or(color.size)},
                             .layerCount = 1,
                             .colorAttachmentCount = 1,
                             .pColorAttachments = &attachment};
  vkCmdBeginRendering(commands, &info);
  set_viewport(commands, color.size);
}

/// tests/e2e/tile-traffic.test.ts has the answers.
const Scene kStores("stores", [](Stage& stage) {
  Gpu& gpu = *stage.gpu;
  const Image scene = stage.target("scene"), resolved = stage.target("resolved"),
              cleared = stage.target("cleared"), post = stage.target("post"),
              trail = stage.target("trail"), atlas = stage.target("atlas"),
              picking = stage.target("picking", VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  const Image depth = make_image(
      gpu, {"depth", VK_FORMAT_D16_UNORM, scene.size, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT});
  const Image samples =
      make_image(gpu, {"samples", scene.format, scene.size, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                       VK_SAMPLE_COUNT_4_BIT});
  const Buffer picked = make_buffer(gpu, "picked", VK_BUFFER_USAGE_TRANSFER_DST_BIT, 4);
  const RenderPass scene_pass = make_render_pass(gpu, {"Scene", &scene, &depth});
  const Pipeline flat = stage.quads(scene.format);
  const Pipeline blended = make_graphics(gpu, {.name = "Blended",
                                               .layout = make_layout(gpu, {}),
                                               .vertex = quad_shader(),
                                               .fragment = flat_shader(),
                                               .color_format = scene.format,
                                               .blend = true});
  const std::array shown = {&scene, &resolved, &cleared, &post};
  std::vector<std::function<void(VkCommandBuffer, const Quad&)>> showers;
  showers.reserve(shown.size());
  for (const Image* image : shown) showers.push_back(stage.shower(*image));
  gpu.run_now("Layouts", [&](VkCommandBuffer commands) {
    for (const Image* image : shown) barrier(commands, *image, kDiscard, kSampled);
    for (const Image* image : {&trail, &atlas}) barrier(commands, *image, kDiscard, kDrawnTo);
  });

  stage.run([&](const Frame& frame) {
    VkCommandBuffer commands = frame.commands;
    for (const Image* image : shown) barrier(commands, *image, kSampled, kDrawnTo);
    for (const Image* image : {&trail, &atlas}) barrier(commands, *image, kDrawnTo, kDrawnTo);
    for (const Image* image : {&samples, &picking}) barrier(commands, *image, kDiscard, kDrawnTo);
    barrier(commands, depth, kDiscard, kDepthTested);
    begin_pass(commands, scene_pass);
    vkCmdEndRenderPass(commands);

    const auto pass = [&](const char* name, const auto& record) {
      const Label label(gpu, commands, name);
      record();
      vkCmdEndRendering(commands);
    };
    const auto quad = [&](const Image& image, const Pipeline& pipeline) {
      begin_with(commands, image, VK_ATTACHMENT_LOAD_OP_LOAD);
      pipeline.bind(commands);
      draw_quad(commands, pipeline, {kWhole, kRed});
    };
    pass("Resolve", [&] { begin_with(commands, samples, VK_ATTACHMENT_LOAD_OP_CLEAR, &resolved); });
    pass("Cleared late", [&] {
      begin_with(commands, cleared, VK_ATTACHMENT_LOAD_OP_LOAD);
      const VkClearAttachment clear{VK_IMAGE_ASPECT_COLOR_BIT, 0, {}};
      const VkClearRect whole{{{}, cleared.size}, 0, 1};
      vkCmdClearAttachments(commands, 1, &clear, 1, &whole);
    });
    pass("Quad", [&] { quad(post, flat); });
    pass("Blended", [&] { quad(trail, blended); });
    pass("Part", [&] {
      begin_with(commands, atlas, VK_ATTACHMENT_LOAD_OP_CLEAR, nullptr, {{8, 8}});
    });
    pass("Read back", [&] { begin_with(commands, picking, VK_ATTACHMENT_LOAD_OP_DONT_CARE); });
    barrier(commands, picking, kDrawnTo, kCopiedFrom);
    barrier(commands, kCopiedTo, kCopiedTo);
    const VkBufferImageCopy texel{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  .imageExtent = {1, 1, 1}};
    vkCmdCopyImageToBuffer(commands, picking.handle, kCopiedFrom.layout, picked.handle, 1, &texel);

    for (const Image* image : shown) barrier(commands, *image, kDrawnTo, kSampled);
    stage.screen_pass(commands, frame.screen, [&] {
      for (const auto& show : showers) show(commands, {kLeft});
    });
  });
});

}  // namespace
}  // namespace framescope::example
