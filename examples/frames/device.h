/* The Vulkan example's set-up, none of which concerns tracing but for the features that it asks. */
#ifndef DEVICE_H
#define DEVICE_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define PICTURE_BYTES ((size_t)WIDTH * HEIGHT * 4)

typedef struct {
    VkImage image;
    VkImageView view;
    VkDeviceMemory memory;
} Target;

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *bytes;
} Mapped;

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue; /* of family 0 */
    bool has_statistics;
    Target colour, depth;
    Mapped world, picture;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkFence done;
} Device;

/* These end the program on failure. */
void device_open(Device *it);
/* Ends the commands and submits them, to signal `done`. */
void device_submit(Device *it);
void check(VkResult result);
void device_close(Device *it);

#endif
