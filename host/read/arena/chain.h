/* What the collector and the flight recorder's reader share: decoding the blocks of an arena
 * (tickscope/arena.h). Nothing in an arena is trusted, since any program may scribble on it. */
#ifndef READ_ARENA_CHAIN_H
#define READ_ARENA_CHAIN_H

#include "read/native/decoder.h"

#include <tickscope/arena.h>

/* One image of one process. Its threads share handles. */
typedef struct {
    uint64_t key;
    uint32_t pid;
    uint32_t threads; /* for the caller to count */
    Decoder *decoder;
    uint32_t sites_known, sites_done;
} Process;

GHashTable *processes_new(void); /* of Process */
Process *processes_find(GHashTable *processes, Catalog *catalog, const tks_thread *thread);
/* Call between finding that records are whole and decoding them. */
void process_learn_sites(Process *process, const tks_plan *plan);

/* Returns the lane of a new context. */
Id arena_add_thread(Catalog *catalog, uint32_t pid, uint32_t tid);
/* For text in a fixed field, which may lack its terminator. */
#define ARENA_TEXT(catalog, field) catalog_text(catalog, field, strnlen(field, sizeof(field)))

/* Notes the clock, and what the arena had no room for. Events of no thread are lost at `time`. */
void arena_add_notes(const tks_arena *arena, Catalog *catalog, int64_t time, Batch *batch);
/* The one of those that is wanted before the first span. */
void arena_add_probe_cost(const tks_arena *arena, Catalog *catalog);
/* The rate of ticks between two moments. */
uint64_t arena_rate(tks_clock_pair from, tks_clock_pair to);

/* The blocks of one writer. */
typedef struct {
    Stream *stream;
    int64_t next_time; /* its place in a queue */
    uint32_t sequence; /* of the block that is due */
    uint64_t lost;     /* as told so far */
} Chain;

void chain_begin_block(Chain *chain, const tks_plan *plan, const tks_arena_block *block,
                       Batch *batch);
/* Marks a gap if the writer's count has gone up. */
void chain_note_drops(Chain *chain, uint64_t lost, Batch *batch);

/* A queue is an array of chains with the earliest first. */
void chain_queue_sort(GPtrArray *queue);
int64_t chain_queue_second_time(const GPtrArray *queue); /* INT64_MAX if there is no second */
/* Gives the first chain a new time; INT64_MAX removes it. */
void chain_queue_advance(GPtrArray *queue, int64_t time);

#endif
