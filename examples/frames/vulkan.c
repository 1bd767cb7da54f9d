/* The scene with a planted hitch on Vulkan, with no window. The next frame is updated while the
 * GPU draws this one, and the software renderer paints the overlay on the picture read back. */
#include "device.h"
#include "game.h"

#include <string.h>
#include <tickscope/vulkan.h>

static Device device;
static tks_vulkan gpu;

static void change_layout(VkImage image, VkImageAspectFlags aspect, VkImageLayout from,
                          VkImageLayout to) {
    VkImageMemoryBarrier barrier = {TYPE(IMAGE_MEMORY_BARRIER),
                                    .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                    .dstAccessMask =
                                        VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                    .oldLayout = from,
                                    .newLayout = to,
                                    .image = image,
                                    .subresourceRange = {aspect, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(device.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

/* The first pass is the sky's, which covers everything. */
static void draw_pass(VkCommandBuffer commands, uint32_t first, uint32_t vertices) {
    VkRenderingAttachmentInfo colour = {
        TYPE(RENDERING_ATTACHMENT_INFO), .imageView = device.colour.view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = first ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    VkRenderingAttachmentInfo depth = {
        TYPE(RENDERING_ATTACHMENT_INFO), .imageView = device.depth.view,
        .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
        .loadOp = first ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR,
        .clearValue.depthStencil.depth = 1};
    VkRenderingInfo rendering = {TYPE(RENDERING_INFO),
                                 .renderArea.extent = {WIDTH, HEIGHT},
                                 .layerCount = 1,
                                 .colorAttachmentCount = 1,
                                 .pColorAttachments = &colour,
                                 .pDepthAttachment = &depth};
    VkImageLayout before = first ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_UNDEFINED;
    change_layout(device.colour.image, VK_IMAGE_ASPECT_COLOR_BIT, before, VK_IMAGE_LAYOUT_GENERAL);
    change_layout(device.depth.image, VK_IMAGE_ASPECT_DEPTH_BIT, before, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdBeginRendering(commands, &rendering);
    vkCmdDraw(commands, vertices, 1, first, 0);
    vkCmdEndRendering(commands);
}

/* Spans go around whole passes: a tiled renderer, as lavapipe is, interleaves the draws in one. */
static void draw_scene(VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, device.pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, device.layout, 0, 1,
                            &device.set, 0, NULL);
    TKS_LINKED_BEGIN(&gpu.engine, commands, "sky", SKY_COLOUR);
    draw_pass(commands, 0, SKY_VERTICES);
    TKS_LINKED_END(&gpu.engine, commands);
    TKS_LINKED_BEGIN(&gpu.engine, commands, "columns", COLUMN_COLOUR);
    draw_pass(commands, SKY_VERTICES, COLUMN_VERTICES);
    TKS_LINKED_END(&gpu.engine, commands);
    TKS_LINKED_BEGIN(&gpu.engine, commands, "sparks", SPARK_COLOUR);
    draw_pass(commands, SKY_VERTICES + COLUMN_VERTICES, SPARK_VERTICES);
    TKS_LINKED_END(&gpu.engine, commands);
}

static void read_back(VkCommandBuffer commands) {
    VkBufferImageCopy whole = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {WIDTH, HEIGHT, 1}};
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    change_layout(device.colour.image, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_GENERAL,
                  VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    TKS_ENGINE_BEGIN(&gpu.engine, commands, "copy", COPY_COLOUR);
    vkCmdCopyImageToBuffer(commands, device.colour.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           device.picture.buffer, 1, &whole);
    TKS_ENGINE_END(&gpu.engine, commands);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &to_host, 0, NULL, 0, NULL);
}

static void submit(Game *game) {
    TKS_ZONE("submit", 0x9FB2CF);
    memcpy(device.world.bytes, &game->world, sizeof game->world);
    game->bytes_uploaded += sizeof game->world;
    check(vkBeginCommandBuffer(device.commands,
                               &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    draw_scene(device.commands);
    read_back(device.commands);
    device_submit(&device);
}

static void wait_for_gpu(void) {
    TKS_ZONE("wait for GPU", WAIT_COLOUR);
    check(vkWaitForFences(device.device, 1, &device.done, true, UINT64_MAX));
    tks_engine_collect(&gpu.engine);
}

static void paint_overlay(Game *game) {
    TKS_ZONE("overlay", OVERLAY_COLOUR);
    tks_overlay_build(&game->overlay);
    tks_overlay_paint(&game->overlay, &(tks_canvas){.pixels = device.picture.bytes,
                                                    .format = TKS_RGBA8888,
                                                    .width = WIDTH,
                                                    .height = HEIGHT});
}

int main(int argc, char **argv) {
    Game *game = game_start(argc, argv);
    device_open(&device);
    if (!tks_vulkan_init(&gpu, &(tks_vulkan_config){.name = "GPU",
                                                    .physical_device = device.physical,
                                                    .device = device.device,
                                                    .has_statistics = device.has_statistics}))
        give_up("the queue has no timer");

    for (unsigned frame = 0; frame < (game->frames ? game->frames : HEADLESS_FRAMES); frame++) {
        if (frame >= WARM_UP_FRAMES)
            TKS_FRAME();
        game_update(game, frame);
        wait_for_gpu();
        paint_overlay(game);
        submit(game);
    }
    wait_for_gpu();
    paint_overlay(game);
    if (game->picture)
        game_save_picture(game, device.picture.bytes, (ptrdiff_t)4 * WIDTH);
    game_finish();
    tks_vulkan_destroy(&gpu);
    device_close(&device);
    return 0;
}
