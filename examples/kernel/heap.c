/* A heap that reuses a freed block for the next request of the same size. */
#include "inner.h"

typedef struct Block {
    size_t size; /* with this header */
    struct Block *next_free;
} Block;

static _Alignas(8) char arena[65536];
static size_t arena_used, bytes_in_use;
static Block *free_blocks;

size_t xPortGetFreeHeapSize(void);
size_t xPortGetFreeHeapSize(void) {
    return sizeof arena - bytes_in_use;
}

void *heap_alloc(size_t bytes) {
    MASKED();
    size_t size = sizeof(Block) + (bytes + 7) / 8 * 8;
    Block **link = &free_blocks;
    while (*link && (*link)->size != size)
        link = &(*link)->next_free;
    Block *block = *link;
    if (block) {
        *link = block->next_free;
    } else if (size <= sizeof arena - arena_used) {
        block = (Block *)(void *)(arena + arena_used);
        block->size = size;
        arena_used += size;
    }
    void *address = block ? block + 1 : NULL;
    bytes_in_use += block ? size : 0;
    traceMALLOC(address, size);
    return address;
}

void heap_free(void *block) {
    MASKED();
    Block *header = (Block *)block - 1;
    bytes_in_use -= header->size;
    traceFREE(block, header->size);
    header->next_free = free_blocks;
    free_blocks = header;
}
