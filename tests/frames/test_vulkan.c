/* The Vulkan adapter on the kinds of queue that lavapipe lacks, against a mock driver. */
#include "support/test.h"

#include <vulkan/vulkan.h>

#include <tickscope/vulkan.h>

#define COMPUTE_BIT VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT

static VkQueueFlags queue_flags;
static VkQueryPipelineStatisticFlags pools[2], *next_pool; /* a handle points at what it counts */

/* NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
void vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *out) {
    out->limits.timestampPeriod = 1;
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t *count,
                                              VkQueueFamilyProperties *out) {
    *count = 1;
    *out = (VkQueueFamilyProperties){.queueFlags = queue_flags, .timestampValidBits = 64};
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name) {
    return NULL;
}

VkResult vkCreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
                           const VkAllocationCallbacks *allocator, VkQueryPool *pool) {
    *next_pool = info->pipelineStatistics;
    *pool = (VkQueryPool)next_pool++;
    return VK_SUCCESS;
}

static VkQueryPipelineStatisticFlags counted_by(VkQueryPool pool) {
    return *(VkQueryPipelineStatisticFlags *)pool;
}

/* A queue may count only what it can do. */
void vkCmdBeginQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query,
                     VkQueryControlFlags flags) {
    assert_true(queue_flags & VK_QUEUE_COMPUTE_BIT || !(counted_by(pool) & COMPUTE_BIT));
    assert_true(queue_flags & VK_QUEUE_GRAPHICS_BIT || counted_by(pool) == COMPUTE_BIT);
}

/* Times are 0, and each statistic is the value of its bit. */
VkResult vkGetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                               size_t size, void *data, VkDeviceSize stride,
                               VkQueryResultFlags flags) {
    uint64_t *at = memset(data, 0, size);
    for (uint32_t left = counted_by(pool); left; left &= left - 1)
        *at++ = left & -left;
    assert_in_range((size_t)((char *)at - (char *)data), 0, size);
    return VK_SUCCESS;
}

void vkCmdEndQuery(VkCommandBuffer commands, VkQueryPool pool, uint32_t query) {
}
void vkResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
}
void vkCmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                         uint32_t query) {
}
/* NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */

static const uint64_t *statistics_of_a_span(VkQueueFlags flags) {
    static char history[TKS_HISTORY_BYTES(2, 2, 0, 2)];
    static tks_vulkan gpu;
    queue_flags = flags | VK_QUEUE_TRANSFER_BIT;
    next_pool = pools;
    tks_history_start(history, sizeof history, &(tks_history_config){2, 2, 0, 2, NULL});
    assert_true(tks_vulkan_init(&gpu, &(tks_vulkan_config){"queue", .has_statistics = true}));
    TKS_FRAME();
    TKS_ENGINE_BEGIN(&gpu.engine, NULL, "work", 0);
    TKS_ENGINE_END(&gpu.engine, NULL);
    TKS_FRAME();
    assert_int_equal(tks_engine_collect(&gpu.engine), 0);
    assert_string_equal(tks_history_frame(0)->spans[0].name, "work");
    return tks_history_frame(0)->statistics;
}

TEST(each_queue_counts_what_it_can_do) {
    static const uint64_t none[TKS_PIPELINE_STATISTICS];
    static const uint64_t compute[TKS_PIPELINE_STATISTICS] = {[TKS_COMPUTE_SHADERS] = COMPUTE_BIT};
    static const uint64_t all[TKS_PIPELINE_STATISTICS] = {
        [TKS_VERTICES] = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT,
        [TKS_PRIMITIVES] = VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT,
        [TKS_VERTEX_SHADERS] = VK_QUERY_PIPELINE_STATISTIC_VERTEX_SHADER_INVOCATIONS_BIT,
        [TKS_PRIMITIVES_DRAWN] = VK_QUERY_PIPELINE_STATISTIC_CLIPPING_PRIMITIVES_BIT,
        [TKS_FRAGMENT_SHADERS] = VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT,
        [TKS_COMPUTE_SHADERS] = COMPUTE_BIT};
    assert_memory_equal(statistics_of_a_span(VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT), all,
                        sizeof all);
    assert_memory_equal(statistics_of_a_span(VK_QUEUE_COMPUTE_BIT), compute, sizeof compute);
    assert_memory_equal(statistics_of_a_span(0), none, sizeof none);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_queue_counts_what_it_can_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
