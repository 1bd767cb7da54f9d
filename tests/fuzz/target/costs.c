/* A seed with what the tour lacks: stopwatches, samples, counts, zones and an engine's spans. */
#include "../../rtos/target/drained.h"

#define QUERIES 4

TKS_FRAME_SET(input, TKS_US(50));

TKS_SAMPLE_HANDLER(SysTick_Handler) {
}

static tks_frame_time marks[QUERIES][2];

static void mark(tks_engine *engine, const tks_engine_mark *place) {
    (void)engine;
    marks[place->query][place->is_end] = tks_frame_now();
}

static bool result(tks_engine *engine, unsigned query, tks_engine_result *out) {
    (void)engine;
    *out = (tks_engine_result){marks[query][0], marks[query][1], true, {3, 1}};
    return true;
}

static bool read_items(const tks_counter_source *source, tks_reading *reading) {
    static uint32_t items;
    (void)source;
    reading->value = items += 7;
    return true;
}

static void play_frame(tks_engine *engine) {
    TKS_FRAME();
    TKS_FRAME_BEGIN(input);
    TKS_ZONE("update", 0x112233);
    TKS_SCOPE_COUNTED("counted");
    TKS_FRAME_END(input);
    TKS_LINKED_BEGIN(engine, NULL, "scene", 0x445566);
    TKS_ENGINE_BEGIN(engine, NULL, "shadows", 0);
    board_spin(2000);
    TKS_ENGINE_END(engine, NULL);
    TKS_LINKED_END(engine, NULL);
    tks_sample_counters();
    tks_engine_collect(engine);
}

int main(void) {
    static const tks_counter_source items = {.name = "items", .read = read_items};
    static tks_engine_query queries[QUERIES];
    static tks_engine engine = {
        .name = "gpu", .mark = mark, .result = result, .queries = queries, .query_count = QUERIES};
    static tks_baseline baseline;
    drained_start();
    tks_calibrate();
    tks_counter_add(&items);
    tks_counter_use("cycles");
    tks_ratio_add("items-per-item", "items", "items");
    tks_take_baseline(&baseline);
    board_start_tick(4999);
    for (int frame = 0; frame < 4; frame++) {
        TKS_WATCH(watch, .name = "watched", .options = TKS_WATCH_SAMPLED | TKS_WATCH_SILENT);
        play_frame(&engine);
    }
    tks_record_counters(&baseline);
    drained_save();
    return 0;
}
