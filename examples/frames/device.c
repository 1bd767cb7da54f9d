#include "device.h"

#include "game.h"
#include "scene.frag.h"
#include "scene.vert.h"

#include <string.h>

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define DEPTH_FORMAT VK_FORMAT_D16_UNORM

void check(VkResult result) {
    if (result < VK_SUCCESS)
        give_up("a Vulkan call failed; this needs a Vulkan 1.3 driver");
}

static bool has_extension(VkPhysicalDevice physical, const char *name) {
    static VkExtensionProperties offered[1024];
    uint32_t count = sizeof offered / sizeof *offered;
    check(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, offered));
    while (count--)
        if (strcmp(offered[count].extensionName, name) == 0)
            return true;
    return false;
}

static void create_device(Device *it) {
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    check(vkCreateInstance(&instance, NULL, &it->instance));
    check(vkEnumeratePhysicalDevices(it->instance, &(uint32_t){1}, &it->physical));
    if (!it->physical)
        give_up("there is no Vulkan device");
    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(it->physical, &offered);
    it->has_statistics = offered.pipelineStatisticsQuery;

    /* tickscope needs the first, and makes use of the other two. */
    VkPhysicalDeviceVulkan12Features reset = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                              .hostQueryReset = true};
    VkPhysicalDeviceFeatures statistics = {.pipelineStatisticsQuery = it->has_statistics};
    const char *calibration = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;

    VkPhysicalDeviceVulkan13Features rendering = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                                  .pNext = &reset, .dynamicRendering = true};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO),
                                 .pNext = &rendering,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = has_extension(it->physical, calibration),
                                 .ppEnabledExtensionNames = &calibration,
                                 .pEnabledFeatures = &statistics};
    check(vkCreateDevice(it->physical, &device, NULL, &it->device));
    vkGetDeviceQueue(it->device, 0, 0, &it->queue);
}

static VkDeviceMemory allocate(const Device *it, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags wanted) {
    VkPhysicalDeviceMemoryProperties offered;
    vkGetPhysicalDeviceMemoryProperties(it->physical, &offered);
    for (uint32_t i = 0; i < offered.memoryTypeCount; i++) {
        if (!(needs.memoryTypeBits >> i & 1) ||
            (offered.memoryTypes[i].propertyFlags & wanted) != wanted)
            continue;
        VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size,
                                     .memoryTypeIndex = i};
        VkDeviceMemory memory = VK_NULL_HANDLE;
        check(vkAllocateMemory(it->device, &info, NULL, &memory));
        return memory;
    }
    give_up("the device has no suitable memory");
}

static Target create_target(const Device *it, VkFormat format, VkImageUsageFlags usage,
                            VkImageAspectFlags aspect) {
    Target target;
    VkImageCreateInfo image = {TYPE(IMAGE_CREATE_INFO),
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = format,
                               .extent = {WIDTH, HEIGHT, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .usage = usage};
    check(vkCreateImage(it->device, &image, NULL, &target.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(it->device, target.image, &needs);
    target.memory = allocate(it, needs, 0);
    check(vkBindImageMemory(it->device, target.image, target.memory, 0));
    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = target.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                  .subresourceRange = {aspect, 0, 1, 0, 1}};
    check(vkCreateImageView(it->device, &view, NULL, &target.view));
    return target;
}

static Mapped create_mapped(const Device *it, VkDeviceSize size, VkBufferUsageFlags usage) {
    Mapped mapped;
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = size, .usage = usage};
    check(vkCreateBuffer(it->device, &buffer, NULL, &mapped.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(it->device, mapped.buffer, &needs);
    mapped.memory = allocate(
        it, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    check(vkBindBufferMemory(it->device, mapped.buffer, mapped.memory, 0));
    check(vkMapMemory(it->device, mapped.memory, 0, size, 0, &mapped.bytes));
    return mapped;
}

static void describe_world(Device *it) {
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
                                            VK_SHADER_STAGE_VERTEX_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo set_layout = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                  .bindingCount = 1, .pBindings = &binding};
    check(vkCreateDescriptorSetLayout(it->device, &set_layout, NULL, &it->set_layout));
    VkDescriptorPoolCreateInfo pool = {
        TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){binding.descriptorType, 1}};
    check(vkCreateDescriptorPool(it->device, &pool, NULL, &it->descriptors));
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO),
                                       .descriptorPool = it->descriptors, .descriptorSetCount = 1,
                                       .pSetLayouts = &it->set_layout};
    check(vkAllocateDescriptorSets(it->device, &set, &it->set));
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), .dstSet = it->set, .descriptorCount = 1,
        .descriptorType = binding.descriptorType,
        .pBufferInfo = &(VkDescriptorBufferInfo){it->world.buffer, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(it->device, 1, &write, 0, NULL);
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                         .pSetLayouts = &it->set_layout};
    check(vkCreatePipelineLayout(it->device, &layout, NULL, &it->layout));
}

static VkPipelineShaderStageCreateInfo load_stage(const Device *it, VkShaderStageFlagBits stage,
                                                  const uint32_t *code, size_t size) {
    VkPipelineShaderStageCreateInfo loaded = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                              .stage = stage, .pName = "main"};
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size,
                                       .pCode = code};
    check(vkCreateShaderModule(it->device, &module, NULL, &loaded.module));
    return loaded;
}

static void create_pipeline(Device *it) {
    VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(it, VK_SHADER_STAGE_VERTEX_BIT, scene_vert, sizeof scene_vert),
        load_stage(it, VK_SHADER_STAGE_FRAGMENT_BIT, scene_frag, sizeof scene_frag)};
    VkPipelineRenderingCreateInfo formats = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                             .colorAttachmentCount = 1,
                                             .pColorAttachmentFormats = &(VkFormat){COLOUR_FORMAT},
                                             .depthAttachmentFormat = DEPTH_FORMAT};
    VkPipelineVertexInputStateCreateInfo input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo view = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, WIDTH, HEIGHT, 0, 1}, .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {WIDTH, HEIGHT}}};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {
        TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = true,
        .depthWriteEnable = true, .depthCompareOp = VK_COMPARE_OP_LESS};
    VkPipelineColorBlendStateCreateInfo blend = {
        TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xF}};
    VkGraphicsPipelineCreateInfo pipeline = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                             .pNext = &formats,
                                             .stageCount = 2,
                                             .pStages = stages,
                                             .pVertexInputState = &input,
                                             .pInputAssemblyState = &assembly,
                                             .pViewportState = &view,
                                             .pRasterizationState = &raster,
                                             .pMultisampleState = &samples,
                                             .pDepthStencilState = &depth,
                                             .pColorBlendState = &blend,
                                             .layout = it->layout};
    check(vkCreateGraphicsPipelines(it->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &it->pipeline));
    vkDestroyShaderModule(it->device, stages[0].module, NULL);
    vkDestroyShaderModule(it->device, stages[1].module, NULL);
}

void device_open(Device *it) {
    create_device(it);
    it->colour = create_target(
        it, COLOUR_FORMAT, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
        VK_IMAGE_ASPECT_COLOR_BIT);
    it->depth = create_target(it, DEPTH_FORMAT, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                              VK_IMAGE_ASPECT_DEPTH_BIT);
    it->world = create_mapped(it, sizeof(World), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    it->picture = create_mapped(it, PICTURE_BYTES, VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    describe_world(it);
    create_pipeline(it);
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    check(vkCreateCommandPool(it->device, &pool, NULL, &it->pool));
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandPool = it->pool, .commandBufferCount = 1};
    check(vkAllocateCommandBuffers(it->device, &commands, &it->commands));
    VkFenceCreateInfo fence = {TYPE(FENCE_CREATE_INFO), .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    check(vkCreateFence(it->device, &fence, NULL, &it->done));
}

void device_submit(Device *it) {
    check(vkEndCommandBuffer(it->commands));
    check(vkResetFences(it->device, 1, &it->done));
    VkSubmitInfo work = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                         .pCommandBuffers = &it->commands};
    check(vkQueueSubmit(it->queue, 1, &work, it->done));
}

void device_close(Device *it) {
    const Target targets[] = {it->colour, it->depth};
    const Mapped mapped[] = {it->world, it->picture};
    for (int i = 0; i < 2; i++) {
        vkDestroyImageView(it->device, targets[i].view, NULL);
        vkDestroyImage(it->device, targets[i].image, NULL);
        vkFreeMemory(it->device, targets[i].memory, NULL);
        vkDestroyBuffer(it->device, mapped[i].buffer, NULL);
        vkFreeMemory(it->device, mapped[i].memory, NULL);
    }
    vkDestroyFence(it->device, it->done, NULL);
    vkDestroyCommandPool(it->device, it->pool, NULL);
    vkDestroyPipeline(it->device, it->pipeline, NULL);
    vkDestroyPipelineLayout(it->device, it->layout, NULL);
    vkDestroyDescriptorPool(it->device, it->descriptors, NULL);
    vkDestroyDescriptorSetLayout(it->device, it->set_layout, NULL);
    vkDestroyDevice(it->device, NULL);
    vkDestroyInstance(it->instance, NULL);
}
