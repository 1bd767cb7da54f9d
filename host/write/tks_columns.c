#include "write/tks_columns.h"

#include "trace/args.h"

enum {
    FIRST_SLOTS = 16,
    BYTES_PER_ROW = 4,
    BYTES_PER_CODE = 8,
    /* A chunk grows past this size only until it has used each code so many times. */
    USUAL_SIZE = 256 << 10,
    ROWS_PER_CODE = 32,
    STRIDE = 512, /* events between looks at the size */
    ARGS_LIMIT = CHUNK_SIZE_LIMIT / 2
};

/* Returns the column's end, which has room for any one number. */
static inline uint8_t *end_of(GString *column) {
    if (G_UNLIKELY(column->len + VARINT_SIZE >= column->allocated_len))
        g_string_set_size(column, column->len + VARINT_SIZE)->len -= VARINT_SIZE;
    return (uint8_t *)column->str + column->len;
}

static inline void add_varint(GString *column, uint64_t value) {
    uint8_t *end = end_of(column);
    column->len += (gsize)(varint_put(end, value) - end);
}

static inline CodeSlot *find_slot(CodeSlot *slots, uint32_t mask, Code code) {
    uint64_t hash = (code.id_and_other * 4099 + code.lane_and_kind) * UINT64_C(0x9E3779B97F4A7C15);
    for (uint32_t at = (uint32_t)(hash >> 45);; at++) {
        CodeSlot *slot = &slots[at & mask];
        if (G_LIKELY(!((slot->code.id_and_other ^ code.id_and_other) |
                       (slot->code.lane_and_kind ^ code.lane_and_kind))) ||
            !slot->number)
            return slot;
    }
}

static void grow_slots(Columns *columns) {
    g_autofree CodeSlot *old = columns->slots;
    uint32_t old_count = columns->slot_count;
    columns->slot_count = MAX(old_count * 2, FIRST_SLOTS);
    columns->slots = g_new0(CodeSlot, columns->slot_count);
    for (uint32_t i = 0; i < old_count; i++)
        if (old[i].number)
            *find_slot(columns->slots, columns->slot_count - 1, old[i].code) = old[i];
}

static void add_number(Columns *columns, List list, Id id) {
    add_varint(columns->dictionary, name_writer_number(columns->names, list, id));
}

static G_NO_INLINE CodeSlot *add_code(Columns *columns, Code code) {
    if (++columns->code_count * 3 > columns->slot_count)
        grow_slots(columns);
    for (unsigned shift = 32; shift < 64; shift += 8)
        add_varint(columns->dictionary, (uint8_t)(code.lane_and_kind >> shift));
    uint8_t kind = (uint8_t)(code.lane_and_kind >> 32);
    const EventShape *shape = kind < EVENT_KINDS ? &event_shapes[kind] : &(EventShape){0};
    add_number(columns, LIST_LANES, (Id)code.lane_and_kind);
    add_number(columns, shape->id, (Id)code.id_and_other);
    add_number(columns, shape->other, (Id)(code.id_and_other >> 32));
    CodeSlot *slot = find_slot(columns->slots, columns->slot_count - 1, code);
    *slot = (CodeSlot){.code = code, .number = columns->code_count};
    return slot;
}

static size_t chunk_size(const Columns *columns) {
    return (size_t)columns->count * BYTES_PER_ROW + columns->code_count * BYTES_PER_CODE +
           columns->long_deltas->len + columns->values->len + columns->args->len +
           columns->arg_steps->len + columns->arg_changes->len;
}

static bool is_full(const Columns *columns, size_t room) {
    size_t size = chunk_size(columns);
    return size >= room || columns->code_count + STRIDE > DICTIONARY_LIMIT ||
           (size >= USUAL_SIZE && columns->count >= columns->code_count * ROWS_PER_CODE);
}

static bool add_as_repeat(Columns *columns, Repeat *repeat, const uint8_t *args) {
    if (args_size(args) != repeat->size)
        return false;
    const uint8_t *column = (const uint8_t *)columns->args->str;
    const uint8_t *whole = column + repeat->offset;
    RepeatNumber *numbers = repeat_numbers(repeat, column, columns->numbers);
    for (uint32_t i = 0, from = 0; i <= repeat->number_count; i++) {
        uint32_t to = i < repeat->number_count ? numbers[i].place : repeat->size;
        if (memcmp(args + from, whole + from, to - from) != 0)
            return false;
        from = to + sizeof numbers->value;
    }
    add_varint(columns->arg_steps, ARGS_REPEATED);
    for (RepeatNumber *number = numbers; number < numbers + repeat->number_count; number++) {
        uint64_t value = 0;
        memcpy(&value, args + number->place, sizeof value);
        uint64_t change = number_change(number, value);
        unsigned size = change ? sizeof change - (unsigned)__builtin_clzll(change) / 8 : 0;
        number->value = value;
        add_varint(columns->arg_steps, size);
        memcpy(end_of(columns->arg_changes), &change, sizeof change);
        columns->arg_changes->len += size;
    }
    return true;
}

/* Arguments too large for any chunk give way to a note that says so. */
static G_NO_INLINE void add_args(Columns *columns, uint32_t code, const uint8_t *args) {
    Repeat *repeat = per_id(columns->repeats, Repeat, code);
    if (add_as_repeat(columns, repeat, args))
        return;
    g_autoptr(GByteArray) note = NULL;
    if (args_size(args) > ARGS_LIMIT) {
        args_reset(note = g_byte_array_new());
        args_add_integer(note, "bytes of arguments left out", ARG_UINT, args_size(args));
        args = note->data;
        columns->has_left_out_args = true;
    }
    *repeat = repeat_at(columns->args->len, args_size(args));
    add_varint(columns->arg_steps, ARGS_WHOLE);
    g_string_append_len(columns->args, (const char *)args, args_size(args));
}

/* With no fields set. */
static inline Code code_of(const Event *event) {
    G_STATIC_ASSERT(offsetof(Event, flags) - offsetof(Event, id) == sizeof(Code) - 2);
    Code code;
    memcpy(&code, (const char *)event + offsetof(Event, id), sizeof code);
    code.lane_and_kind &= UINT64_MAX >> 8;
    return code;
}

static void add_any(Columns *columns, const Event *event) {
    Code code = code_of(event);
    uint64_t fields = (event->value ? FIELD_VALUE : 0) | (event->args ? FIELD_ARGS : 0);
    code.lane_and_kind |= fields << 56;
    CodeSlot *slot = find_slot(columns->slots, columns->slot_count - 1, code);
    if (!slot->number)
        slot = add_code(columns, code);
    uint64_t delta = event->time > columns->last ? (uint64_t)(event->time - columns->last) : 0;
    columns->last += (int64_t)delta;
    if (delta >= LONG_DELTA)
        add_varint(columns->long_deltas, delta);
    columns->rows[columns->count++] = (uint32_t)MIN(delta, LONG_DELTA) << 16 | (slot->number - 1);
    if (event->value) {
        add_varint(columns->values, zigzag((uint64_t)event->value - slot->value));
        slot->value = (uint64_t)event->value;
    }
    if (event->args)
        add_args(columns, slot->number - 1, event->args);
}

/* The tight loop: it stops at the first event that needs more than a row. */
static const Event *add_plain(Columns *columns, const Event *event, const Event *end) {
    CodeSlot *slots = columns->slots;
    uint32_t mask = columns->slot_count - 1;
    uint32_t *row = columns->rows + columns->count;
    int64_t last = columns->last;
    for (; event < end; event++) {
        uint64_t delta = (uint64_t)event->time - (uint64_t)last;
        if (delta >= LONG_DELTA || ((uint64_t)event->value | (uintptr_t)event->args))
            break;
        uint32_t number = find_slot(slots, mask, code_of(event))->number;
        if (!number)
            break;
        *row++ = ((uint32_t)delta << 16) + number - 1;
        last = event->time;
    }
    columns->count = (uint32_t)(row - columns->rows);
    columns->last = last;
    return event;
}

/* Stops early once whole arguments alone have filled the rest of the room. */
static size_t add_stride(Columns *columns, const Event *events, size_t count, size_t room) {
    size_t size = columns->args->len + room - chunk_size(columns);
    const Event *event = events;
    while (columns->args->len < size &&
           (event = add_plain(columns, event, events + count)) < events + count)
        add_any(columns, event++);
    return (size_t)(event - events);
}

static void start(Columns *columns, int64_t time) {
    columns->first = columns->last = MAX(columns->last, time);
    if (columns->dictionary)
        return;
    columns->dictionary = g_string_new(NULL);
    columns->long_deltas = g_string_new(NULL);
    columns->values = g_string_new(NULL);
    columns->args = g_string_new(NULL);
    columns->arg_steps = g_string_new(NULL);
    columns->arg_changes = g_string_new(NULL);
    columns->repeats = per_id_new(Repeat);
    columns->numbers = g_array_sized_new(false, false, sizeof(RepeatNumber), 1);
    grow_slots(columns);
}

size_t columns_add(Columns *columns, const Event *events, size_t count, size_t room) {
    if (!columns->count)
        start(columns, events->time);
    size_t taken = 0;
    while (taken < count && !is_full(columns, room)) {
        size_t stride = MIN(count - taken, STRIDE);
        if (columns->count + stride > columns->row_room) {
            columns->row_room = (columns->count + stride) * 3 / 2;
            columns->rows = g_renew(uint32_t, columns->rows, columns->row_room);
        }
        taken += add_stride(columns, events + taken, stride, room);
    }
    return taken;
}

/* Sixteen rows at a time, which compilers turn into vector shuffles. */
static void split_rows(const uint8_t *restrict rows, size_t count, uint8_t *restrict a,
                       uint8_t *restrict b, uint8_t *restrict c, uint8_t *restrict d) {
    for (size_t i = 0; i < count / 16 * 16; i++) {
        a[i] = rows[4 * i];
        b[i] = rows[4 * i + 1];
        c[i] = rows[4 * i + 2];
        d[i] = rows[4 * i + 3];
    }
}

static ChunkPart text_part(GString *column) {
    ChunkPart part = {column->str, column->len};
    column->len = 0;
    return part;
}

void columns_write(Columns *columns, ChunkWriter *chunks, ChunkHeader header) {
    size_t count = columns->count;
    size_t room = (count + 15) / 16 * 16;
    if (room > columns->row_room)
        columns->rows = g_renew(uint32_t, columns->rows, columns->row_room = room);
    g_autofree uint8_t *planes = g_malloc(room * BYTES_PER_ROW);
    split_rows((const uint8_t *)columns->rows, room, planes, planes + room, planes + 2 * room,
               planes + 3 * room);
    uint32_t sizes[1 + COLUMNS] = {COLUMNS};
    ChunkPart parts[1 + COLUMNS] = {
        {sizes, sizeof sizes},
        text_part(columns->dictionary),
        {planes, count},
        {planes + room, columns->code_count > 256 ? count : 0},
        {planes + 2 * room, count},
        {planes + 3 * room, count},
        text_part(columns->long_deltas),
        text_part(columns->values),
        text_part(columns->args),
        text_part(columns->arg_steps),
        text_part(columns->arg_changes),
    };
    for (size_t i = 1; i <= COLUMNS; i++)
        sizes[i] = (uint32_t)parts[i].size;
    header.type = CHUNK_EVENTS;
    header.count = columns->count;
    header.first = columns->first;
    header.last = columns->last;
    chunk_writer_add_events(chunks, header, parts, 1 + COLUMN_ARGS, G_N_ELEMENTS(parts));
    memset(columns->slots, 0, columns->slot_count * sizeof(CodeSlot));
    g_array_set_size(columns->repeats, 0);
    g_array_set_size(columns->numbers, 0);
    columns->count = columns->code_count = 0;
}

void columns_clear(Columns *columns) {
    GString *texts[] = {columns->dictionary, columns->long_deltas, columns->values,
                        columns->args,       columns->arg_steps,   columns->arg_changes};
    for (size_t i = 0; columns->dictionary && i < G_N_ELEMENTS(texts); i++)
        g_string_free(texts[i], true);
    g_clear_pointer(&columns->repeats, g_array_unref);
    g_clear_pointer(&columns->numbers, g_array_unref);
    g_free(columns->rows);
    g_free(columns->slots);
    *columns = (Columns){.names = columns->names, .last = columns->last};
}
