/* Most events have the arguments of the last one like them, but for the numbers. A chunk stores
 * only how those change. The reader and the writer keep this same record of what came last. */
#ifndef READ_TKS_REPEATS_H
#define READ_TKS_REPEATS_H

#include "base/per_id.h"
#include "read/tks/layout.h"

/* Longer arguments are always stored whole. */
#define REPEAT_SIZE_LIMIT 256U

typedef struct {
    uint64_t value;
    uint32_t place; /* among the bytes of the arguments */
    bool is_real;
} RepeatNumber;

/* The last arguments that were stored whole for one entry of the dictionary. */
typedef struct {
    uint32_t offset, size; /* in their column; the size is 0 if there are none to repeat */
    uint32_t first_number;
    uint16_t number_count;
    bool has_found_numbers;
} Repeat;

static inline Repeat repeat_at(size_t offset, uint32_t size) {
    return (Repeat){(uint32_t)offset, size <= REPEAT_SIZE_LIMIT ? size : 0, .first_number = 0};
}

void repeat_find_numbers(Repeat *repeat, const uint8_t *column, GArray *numbers);

/* The pointer holds until the next call. */
static inline RepeatNumber *repeat_numbers(Repeat *repeat, const uint8_t *column, GArray *numbers) {
    if (G_UNLIKELY(!repeat->has_found_numbers))
        repeat_find_numbers(repeat, column, numbers);
    return &g_array_index(numbers, RepeatNumber, repeat->first_number);
}

/* Small for a small step, and for a real whose last bits stay the same. */
static inline uint64_t number_change(const RepeatNumber *number, uint64_t value) {
    return number->is_real ? GUINT64_SWAP_LE_BE(value ^ number->value)
                           : zigzag(value - number->value);
}

static inline uint64_t number_after(const RepeatNumber *number, uint64_t change) {
    return number->is_real ? number->value ^ GUINT64_SWAP_LE_BE(change)
                           : number->value + unzigzag(change);
}

#endif
