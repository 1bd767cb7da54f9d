/* An event that children inherit can be mapped only for one processor, so each has its own ring. */
#include "link/record/perf.h"

#include "base/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LARGEST_RING = 512 * 1024, /* what the kernel lets any user lock for each processor */
    LEAST_ROOM = 128           /* for a thread's exit, and the word of a loss before it */
};

typedef struct {
    int descriptor;
    struct perf_event_mmap_page *page;
    size_t mapped;
} Ring;

/* At the start of a sample, and at the end of any other record. */
typedef struct {
    uint32_t pid, tid;
    uint64_t time;
    uint32_t processor, reserved;
} Stamp;

struct Perf {
    GArray *rings, *records;
    GByteArray *bytes;
    bool is_in_loss;
    uint64_t emptied_at; /* when a full ring last was; 0 once that has been told */
};

static void close_ring(void *data) {
    Ring *ring = data;
    munmap(ring->page, ring->mapped);
    close(ring->descriptor);
}

Perf *perf_new(void) {
    Perf perf = {g_array_new(false, false, sizeof(Ring)),
                 g_array_new(false, false, sizeof(PerfRecord)), .bytes = g_byte_array_new()};
    g_array_set_clear_func(perf.rings, close_ring);
    return g_memdup2(&perf, sizeof perf);
}

void perf_free(Perf *perf) {
    if (!perf)
        return;
    g_array_unref(perf->rings);
    g_array_unref(perf->records);
    g_byte_array_unref(perf->bytes);
    g_free(perf);
}

/* Other recordings share the user's allowance, so take what is left. */
static bool map_ring(Ring *ring) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t size = LARGEST_RING; size >= page; size /= 2) {
        ring->mapped = size + page;
        ring->page =
            mmap(NULL, ring->mapped, PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
        if (ring->page != MAP_FAILED)
            return true;
    }
    return false;
}

bool perf_add(Perf *perf, int pid, struct perf_event_attr event, GError **error) {
    event.size = sizeof event;
    event.sample_type |= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    event.disabled = event.enable_on_exec = event.inherit = event.sample_id_all = 1;
    event.exclude_kernel = event.exclude_hv = event.use_clockid = 1;
    event.clockid = CLOCK_MONOTONIC;
    guint before = perf->rings->len;
    for (long processor = 0, count = sysconf(_SC_NPROCESSORS_CONF); processor < count;
         processor++) {
        Ring ring = {.descriptor = (int)syscall(SYS_perf_event_open, &event, pid, (int)processor,
                                                -1, PERF_FLAG_FD_CLOEXEC)};
        if (ring.descriptor < 0 && errno == ENODEV)
            continue; /* it is offline */
        if (ring.descriptor < 0 || !map_ring(&ring)) {
            error_from_errno(error, "open", "perf events");
            if (ring.descriptor >= 0)
                close(ring.descriptor);
            g_array_set_size(perf->rings, before);
            return false;
        }
        g_array_append_val(perf->rings, ring);
    }
    return true;
}

static void copy_out(const Ring *ring, uint64_t position, void *out, size_t size) {
    const uint8_t *data = (const uint8_t *)ring->page + ring->page->data_offset;
    size_t start = position % ring->page->data_size;
    size_t first = MIN(size, ring->page->data_size - start);
    memcpy(out, data + start, first);
    memcpy((uint8_t *)out + first, data, size - first);
}

static void add_mark(Perf *perf, uint32_t type, uint64_t time) {
    g_array_append_vals(perf->records, &(PerfRecord){.type = type, .monotonic_ns = time}, 1);
}

/* Bodies go to `bytes`, which may yet move, so `body` is for now an offset. */
static void drain(Perf *perf, const Ring *ring, uint64_t until) {
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->page->data_tail;
    bool is_full = head - tail > ring->page->data_size - LEAST_ROOM;
    for (struct perf_event_header header; tail < head; tail += header.size) {
        Stamp stamp;
        copy_out(ring, tail, &header, sizeof header);
        size_t size = header.size - sizeof header - sizeof stamp;
        bool is_sample = header.type == PERF_RECORD_SAMPLE;
        copy_out(ring, tail + sizeof header + (is_sample ? 0 : size), &stamp, sizeof stamp);
        if (stamp.time > until)
            break;
        uintptr_t offset = perf->bytes->len;
        g_byte_array_set_size(perf->bytes, offset + size + sizeof(uint64_t));
        copy_out(ring, tail + sizeof header + (is_sample ? sizeof stamp : 0),
                 perf->bytes->data + offset, size);
        PerfRecord record = {header.type,     header.misc, stamp.pid,          stamp.tid,
                             stamp.processor, stamp.time,  (uint64_t *)offset, size};
        g_array_append_val(perf->records, record);
    }
    __atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
    if (is_full && tail == head) {
        add_mark(perf, PERF_RING_FULL,
                 g_array_index(perf->records, PerfRecord, perf->records->len - 1).monotonic_ns);
        perf->emptied_at = ((uint64_t)g_get_monotonic_time() + 1) * 1000;
    }
}

static gint by_time(gconstpointer left, gconstpointer right) {
    uint64_t a = ((const PerfRecord *)left)->monotonic_ns;
    uint64_t b = ((const PerfRecord *)right)->monotonic_ns;
    return (a > b) - (a < b);
}

/* While one processor's switches are missing, those of the others tell only half the story. */
static void drop_switches_in_loss(Perf *perf) {
    PerfRecord *records = (PerfRecord *)perf->records->data;
    guint kept = 0;
    for (guint i = 0; i < perf->records->len; i++) {
        if (records[i].type >= PERF_RING_FULL)
            perf->is_in_loss = records[i].type == PERF_RING_FULL;
        if (!perf->is_in_loss || records[i].type != PERF_RECORD_SWITCH)
            records[kept++] = records[i];
    }
    g_array_set_size(perf->records, kept);
}

const GArray *perf_take(Perf *perf, uint64_t monotonic_ns) {
    g_array_set_size(perf->records, 0);
    g_byte_array_set_size(perf->bytes, 0);
    for (guint i = 0; i < perf->rings->len; i++)
        drain(perf, &g_array_index(perf->rings, Ring, i), monotonic_ns);
    if (perf->emptied_at && perf->emptied_at <= monotonic_ns) {
        add_mark(perf, PERF_RING_EMPTIED, perf->emptied_at);
        perf->emptied_at = 0;
    }
    for (guint i = 0; i < perf->records->len; i++) {
        PerfRecord *record = &g_array_index(perf->records, PerfRecord, i);
        record->body = (const void *)(perf->bytes->data + (uintptr_t)record->body);
    }
    g_array_sort(perf->records, by_time);
    drop_switches_in_loss(perf);
    return perf->records;
}
