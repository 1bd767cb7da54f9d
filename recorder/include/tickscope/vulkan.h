/* Vulkan 1.2 and later: a driver for engine.h. See docs/gpu.md.
 *
 * Include it after your Vulkan header or loader. It is compiled as part of your program, so the
 * recorder links to no graphics library. */
#ifndef TICKSCOPE_VULKAN_H
#define TICKSCOPE_VULKAN_H

#include <string.h>
#include <tickscope.h>

/* How many spans can be under way: those of a frame, times the frames in flight. */
#ifndef TKS_GPU_QUERIES
#define TKS_GPU_QUERIES 256
#endif
#define TKS_VULKAN_FAMILIES_ 32

typedef struct {
    const char *name; /* of the queue; it must outlive the engine */
    VkPhysicalDevice physical_device;
    VkDevice device; /* with the feature hostQueryReset, and VK_EXT_calibrated_timestamps if there
                        is one */
    uint32_t queue_family;
    bool has_statistics; /* the device has the feature pipelineStatisticsQuery turned on */
} tks_vulkan_config;

/* For one queue. Give `&gpu.engine` and the command buffer to the macros of engine.h. */
typedef struct {
    tks_engine engine;
    VkDevice device_;
    VkQueryPool times_, statistics_;
    unsigned first_statistic_; /* that the queue has */
    PFN_vkGetCalibratedTimestampsEXT read_clock_;
    tks_engine_query queries_[TKS_GPU_QUERIES];
} tks_vulkan;

/* A time is noted when all before it has finished, at a begin too, so that spans do not overlap. */
static inline void tks_vulkan_mark_(tks_engine *engine, const tks_engine_mark *mark) {
    const tks_vulkan *gpu = (tks_vulkan *)engine;
    VkCommandBuffer commands = (VkCommandBuffer)mark->commands;
    if (gpu->statistics_ && mark->is_outermost && mark->is_end)
        vkCmdEndQuery(commands, gpu->statistics_, mark->query);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, gpu->times_,
                        2 * mark->query + mark->is_end);
    if (gpu->statistics_ && mark->is_outermost && !mark->is_end)
        vkCmdBeginQuery(commands, gpu->statistics_, mark->query, 0);
}

static inline bool tks_vulkan_result_(tks_engine *engine, unsigned query,
                                      tks_engine_result *result) {
    const tks_vulkan *gpu = (tks_vulkan *)engine;
    uint64_t times[2];
    const size_t lacking = gpu->first_statistic_ * sizeof *result->statistics;
    const size_t size = sizeof result->statistics - lacking;
    result->has_statistics = gpu->statistics_ && gpu->queries_[query].depth == 0;
    if (vkGetQueryPoolResults(gpu->device_, gpu->times_, 2 * query, 2, sizeof times, times,
                              sizeof *times, VK_QUERY_RESULT_64_BIT) != VK_SUCCESS ||
        (result->has_statistics &&
         vkGetQueryPoolResults(gpu->device_, gpu->statistics_, query, 1, size,
                               result->statistics + gpu->first_statistic_, size,
                               VK_QUERY_RESULT_64_BIT) != VK_SUCCESS))
        return false;
    memset(result->statistics, 0, lacking);
    result->begin = times[0];
    result->end = times[1];
    vkResetQueryPool(gpu->device_, gpu->times_, 2 * query, 2);
    if (result->has_statistics)
        vkResetQueryPool(gpu->device_, gpu->statistics_, query, 1);
    return true;
}

static inline bool tks_vulkan_now_(tks_engine *engine, uint64_t *ticks) {
    const tks_vulkan *gpu = (tks_vulkan *)engine;
    const VkCalibratedTimestampInfoEXT clock = {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                                NULL, VK_TIME_DOMAIN_DEVICE_EXT};
    uint64_t deviation = 0;
    return gpu->read_clock_ &&
           gpu->read_clock_(gpu->device_, 1, &clock, ticks, &deviation) == VK_SUCCESS;
}

/* For statistics if any are named, and otherwise for times. */
static inline VkQueryPool tks_vulkan_pool_(VkDevice device, uint32_t count,
                                           VkQueryPipelineStatisticFlags statistics) {
    const VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        NULL,
                                        0,
                                        statistics ? VK_QUERY_TYPE_PIPELINE_STATISTICS
                                                   : VK_QUERY_TYPE_TIMESTAMP,
                                        count,
                                        statistics};
    VkQueryPool pool = VK_NULL_HANDLE;
    if (vkCreateQueryPool(device, &info, NULL, &pool) != VK_SUCCESS)
        return VK_NULL_HANDLE;
    vkResetQueryPool(device, pool, 0, count);
    return pool;
}

/* False if the queue has no timer or there is no memory; its spans are then all dropped. */
static inline bool tks_vulkan_init(tks_vulkan *gpu, const tks_vulkan_config *config) {
    VkPhysicalDeviceProperties properties;
    VkQueueFamilyProperties families[TKS_VULKAN_FAMILIES_];
    uint32_t count = TKS_VULKAN_FAMILIES_;
    memset(gpu, 0, sizeof *gpu);
    gpu->engine.name = config->name;
    gpu->device_ = config->device;
    vkGetPhysicalDeviceProperties(config->physical_device, &properties);
    vkGetPhysicalDeviceQueueFamilyProperties(config->physical_device, &count, families);
    double hz = 1e9 / properties.limits.timestampPeriod + 0.5;
    if (TKS_ENABLED && config->queue_family < count &&
        families[config->queue_family].timestampValidBits && hz < UINT32_MAX)
        gpu->times_ = tks_vulkan_pool_(config->device, 2 * TKS_GPU_QUERIES, 0);
    if (!gpu->times_)
        return !TKS_ENABLED;
    const VkQueueFamilyProperties *family = &families[config->queue_family];
    /* Results come in the order of these bits, which is that of tks_pipeline_statistic. */
    VkQueryPipelineStatisticFlags counted =
        VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT;
    if (family->queueFlags & VK_QUEUE_GRAPHICS_BIT)
        counted |= VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT |
                   VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT |
                   VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT |
                   VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT |
                   VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT;
    else
        gpu->first_statistic_ = TKS_COMPUTE_SHADERS;
    if (config->has_statistics && family->queueFlags & VK_QUEUE_COMPUTE_BIT)
        gpu->statistics_ = tks_vulkan_pool_(config->device, TKS_GPU_QUERIES, counted);
    gpu->read_clock_ = (PFN_vkGetCalibratedTimestampsEXT)vkGetDeviceProcAddr(
        config->device, "vkGetCalibratedTimestampsEXT");
    gpu->engine.mark = tks_vulkan_mark_;
    gpu->engine.result = tks_vulkan_result_;
    gpu->engine.now = tks_vulkan_now_;
    gpu->engine.hz = (uint32_t)hz;
    gpu->engine.bits = family->timestampValidBits;
    gpu->engine.queries = gpu->queries_;
    gpu->engine.query_count = TKS_GPU_QUERIES;
    return true;
}

/* Once the queue is idle. */
static inline void tks_vulkan_destroy(tks_vulkan *gpu) {
    vkDestroyQueryPool(gpu->device_, gpu->times_, NULL);
    vkDestroyQueryPool(gpu->device_, gpu->statistics_, NULL);
}

#endif
