#include "read/chrome/threads.h"

Threads threads_new(Catalog *catalog) {
    Threads threads = {.catalog = catalog,
                       .ids = g_ptr_array_new(),
                       .names = g_hash_table_new(NULL, NULL),
                       .threads = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(threads.ids, NULL);
    return threads;
}

/* 53.0 is the same id as 53. */
static uint32_t add_id(Threads *threads, Text id) {
    Text rest = id, plain = id;
    uint64_t number = 0;
    if (text_take_digits(&rest, &number) && text_is_no_fraction(rest))
        plain.size -= rest.size;
    uint32_t index = name_map_get(&threads->indices, plain);
    if (!index) {
        index = threads->ids->len;
        g_ptr_array_add(threads->ids, (char *)name_map_set(&threads->indices, plain, index));
    }
    name_map_set(&threads->indices, id, index);
    return index;
}

static inline uint32_t index_of(Threads *threads, Text id) {
    id = id.size ? id : text_from("");
    uint32_t index = name_map_get(&threads->indices, id);
    if (G_UNLIKELY(!index)) {
        index = add_id(threads, id);
    }
    return index;
}

ChromeThread *threads_find(Threads *threads, Text process, Text thread) {
    uint32_t process_index = index_of(threads, process), index = index_of(threads, thread);
    uint64_t pair = (uint64_t)process_index << 32 | index;
    uint32_t position = id_map_get(&threads->pairs, pair);
    if (G_UNLIKELY(!position)) {
        ChromeThread added = {.process = process_index, .id = threads->ids->pdata[index]};
        g_ptr_array_add(threads->threads, g_memdup2(&added, sizeof added));
        id_map_set(&threads->pairs, pair, position = threads->threads->len);
        if (!id_map_get(&threads->firsts, index))
            id_map_set(&threads->firsts, index, position);
    }
    return threads->threads->pdata[position - 1];
}

ChromeThread *threads_find_anywhere(Threads *threads, Text thread) {
    uint32_t position = id_map_get(&threads->firsts, index_of(threads, thread));
    return position ? threads->threads->pdata[position - 1]
                    : threads_find(threads, text_from(""), thread);
}

Id threads_lane(Threads *threads, ChromeThread *thread) {
    if (G_UNLIKELY(!thread->lane)) {
        thread->context = catalog_add_context(threads->catalog, CONTEXT_THREAD, "", 0);
        thread->lane = catalog_add_lane(threads->catalog, "", thread->context);
    }
    return thread->lane;
}

void threads_name_process(Threads *threads, const ChromeThread *thread, const char *name) {
    g_hash_table_insert(threads->names, GUINT_TO_POINTER(thread->process),
                        (char *)catalog_text(threads->catalog, name, -1));
}

const char *threads_process_id(const Threads *threads, const ChromeThread *thread) {
    return threads->ids->pdata[thread->process];
}

static bool to_number(const char *id, uint64_t *number) {
    return g_ascii_string_to_signed(id, 10, INT64_MIN, INT64_MAX, (gint64 *)number, NULL);
}

static void describe(const Threads *threads, const ChromeThread *thread, Context *context) {
    Catalog *catalog = threads->catalog;
    const char *process = threads_process_id(threads, thread);
    const char *process_name =
        g_hash_table_lookup(threads->names, GUINT_TO_POINTER(thread->process));
    if (!to_number(process, &context->process))
        context->process = (uint64_t)1 << 32 | thread->process;
    if (process_name || context->process >> 32 == 1)
        context->process_name = process_name ? process_name : catalog_text(catalog, process, -1);
    context->kind = thread->is_gpu ? CONTEXT_GPU : CONTEXT_THREAD;
    bool is_numbered = to_number(thread->id, &context->handle);
    if (thread->name && *thread->name)
        context->name = thread->name;
    else if (*thread->id)
        context->name = catalog_printf(catalog, is_numbered ? "thread %s" : "%s", thread->id);
    else
        context->name = catalog_printf(catalog, "process %s", process);
}

void threads_finish(Threads *threads) {
    for (guint i = 0; i < threads->threads->len; i++) {
        ChromeThread *thread = threads->threads->pdata[i];
        if (thread->context)
            describe(threads, thread, &threads->catalog->contexts[thread->context]);
        g_clear_pointer(&thread->begun, g_array_unref);
    }
    name_map_clear(&threads->indices);
    id_map_clear(&threads->pairs);
    id_map_clear(&threads->firsts);
    g_ptr_array_unref(threads->ids);
    g_hash_table_unref(threads->names);
    g_ptr_array_unref(threads->threads);
}
