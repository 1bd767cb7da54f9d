/* Reads the streams of one file, or of several files from one system, in time order.
 *
 * Streams of cores under one kernel share their tasks. Espressif's tools also copy the packets
 * that belong to no core into every stream; those are taken once. */
#include "read/systemview/systemview.h"

#include "base/error.h"
#include "read/systemview/container.h"
#include "read/systemview/repeats.h"

#include <inttypes.h>
#include <string.h>

enum {
    PACKETS_AHEAD = 128,
    PREAMBLE_PACKETS = 256,
    /* How far to look for calls that record their return, which are shown as spans. */
    PREVIEW_PACKETS = 16384
};

#define NO_TURN (UINT64_MAX - 1)

/* What the start of a stream says of the system that made it. */
typedef struct {
    uint32_t ram_base, hz;
    guint application; /* a hash; 0 when it is not named */
    uint64_t moment;   /* a hash of the system's time at the start; 0 when not told */
} Preamble;

typedef struct {
    Stream stream;
    Preamble preamble;
    System *system;
    uint32_t core, number; /* of its first core: in its system, and among all */
    Core *cores;
    Packet *next, *end;
    uint64_t turn; /* the feed with the least goes next; odd if its packet may be a copy */
    bool has_copies;
    int64_t last_time; /* of its latest packet that was its own */
    Packet packets[PACKETS_AHEAD];
} Feed;

typedef struct {
    uint64_t turn;
    size_t feed;
} Entrant;

typedef struct {
    Source source;
    Feed *feeds;
    size_t count;
    /* A tournament: node i holds the winner of 2i and 2i + 1, and feed f is node leaves + f. */
    Entrant *winners;
    size_t leaves;
    GPtrArray *systems;
    double size;
    Batch batch;
    Repeats repeats;
} Reader;

static bool is_copied(uint32_t id) {
    const uint32_t ids =
        1U << SYSVIEW_OVERFLOW | 1U << SYSVIEW_TASK_START_READY | 1U << SYSVIEW_TASK_INFO |
        1U << SYSVIEW_TRACE_START | 1U << SYSVIEW_TRACE_STOP | 1U << SYSVIEW_SYSTIME_CYCLES |
        1U << SYSVIEW_SYSTIME_US | 1U << SYSVIEW_SYSDESC | 1U << SYSVIEW_STACK_INFO |
        1U << SYSVIEW_MODULEDESC | 1U << SYSVIEW_INIT | 1U << SYSVIEW_NUMMODULES;
    return id < 32 ? ids >> id & 1 : id == SYSVIEW_GAP;
}

static Preamble read_preamble(Framer framer) {
    Preamble preamble = {0};
    Packet packet;
    framer.catalog = NULL;
    for (int i = 0; i < PREAMBLE_PACKETS && framer_next(&framer, &packet); i++) {
        Fields fields = packet.fields;
        if (packet.id == SYSVIEW_INIT) {
            preamble.hz = fields_number(&fields);
            fields_number(&fields);
            preamble.ram_base = fields_number(&fields);
        } else if (packet.id == SYSVIEW_SYSDESC) {
            Text text = fields_text(&fields);
            g_autofree char *items = g_strndup(text.text, text.size);
            if (g_str_has_prefix(items, "N="))
                preamble.application = g_str_hash(g_strdelimit(items, ",", 0));
        } else if (!preamble.moment &&
                   (packet.id == SYSVIEW_SYSTIME_CYCLES || packet.id == SYSVIEW_SYSTIME_US)) {
            preamble.moment = framer.ticks << 32 ^ fields_number(&fields);
        }
    }
    return preamble;
}

static bool are_one_system(Preamble a, Preamble b) {
    return a.ram_base == b.ram_base &&
           (a.application == b.application || !a.application || !b.application);
}

static void find_returning_calls(System *system, Framer framer) {
    Packet packets[PACKETS_AHEAD];
    framer.catalog = NULL;
    IdMap called = {0};
    for (size_t seen = 0, count;
         seen < PREVIEW_PACKETS && (count = framer_take(&framer, packets, PACKETS_AHEAD));
         seen += count) {
        for (const Packet *packet = packets; packet < packets + count; packet++) {
            if (packet->id >= SYSVIEW_FIRST_CALL)
                id_map_set(&called, packet->id, 1);
            else if (packet->id == SYSVIEW_END_CALL && id_map_get(&called, packet->number))
                id_map_set(&system->returning, packet->number, 1);
        }
    }
    id_map_clear(&called);
}

/* At one time a core's own packets go first, so that the copies come up together. */
static inline void advance(Feed *feed) {
    if (G_UNLIKELY(!feed->next || ++feed->next == feed->end)) {
        feed->next = feed->packets;
        feed->end = feed->packets + framer_take(&feed->stream.framer, feed->packets, PACKETS_AHEAD);
    }
    feed->turn = feed->next == feed->end ? NO_TURN
                                         : (uint64_t)feed->next->time * 2 +
                                               (feed->has_copies && is_copied(feed->next->id));
}

/* Call when a feed has advanced. Returns the feed that goes next; at one turn, the first. */
static inline Entrant replay(Reader *reader, size_t feed, uint64_t turn) {
    Entrant best = {turn, feed};
    for (size_t node = reader->leaves + feed; node > 1; node /= 2) {
        reader->winners[node] = best;
        Entrant rival = reader->winners[node ^ 1];
        size_t swap = -(size_t)(rival.turn < best.turn + node % 2);
        best = (Entrant){MIN(rival.turn, best.turn), best.feed ^ ((best.feed ^ rival.feed) & swap)};
    }
    return reader->winners[1] = best;
}

static inline uint64_t runner_up(const Reader *reader, size_t winner) {
    uint64_t turn = NO_TURN;
    for (size_t node = reader->leaves + winner; node > 1; node /= 2)
        turn = MIN(turn, reader->winners[node ^ 1].turn);
    return turn;
}

__attribute__((always_inline)) static inline void take(Reader *reader, Feed *feed,
                                                       const Packet *packet) {
    repeats_take(reader->repeats, feed->system, feed->cores + packet->core,
                 feed->number + packet->core, packet);
    if (G_UNLIKELY(packet->id == SYSVIEW_GAP) && feed->stream.framer.has_core_bit) {
        Packet other = {.id = SYSVIEW_GAP, .time = packet->time, .cause = packet->cause};
        system_take(feed->system, feed->cores + 1, &other);
    }
}

static bool is_copy_of(const Packet *a, const Packet *b) {
    size_t size = (size_t)(a->fields.end - a->fields.at);
    /* Each copy of a description names its own core. */
    return a->id == b->id && a->time == b->time &&
           (a->id == SYSVIEW_GAP || a->id == SYSVIEW_SYSDESC ||
            (size == (size_t)(b->fields.end - b->fields.at) &&
             memcmp(a->fields.at, b->fields.at, size) == 0));
}

/* A copied packet goes to the core that was busy last, which is the likeliest to have sent it. A
 * gap is on every core, but its losses count once. */
static void take_once(Reader *reader, Feed *first) {
    Packet original = *first->next;
    Feed *sender = first;
    for (Feed *feed = first; feed < reader->feeds + reader->count; feed++) {
        if (feed->turn == NO_TURN || feed->system != first->system ||
            !is_copy_of(feed->next, &original))
            continue;
        if (original.id == SYSVIEW_GAP && feed != first) {
            feed->next->lost = 0;
            take(reader, feed, feed->next);
        } else if (original.id != SYSVIEW_GAP && feed->last_time > sender->last_time) {
            sender = feed;
        }
        advance(feed);
        replay(reader, (size_t)(feed - reader->feeds), feed->turn);
    }
    take(reader, sender, &original);
}

static size_t reader_next(Source *source, Event **events) {
    Reader *reader = (Reader *)source;
    batch_empty(&reader->batch);
    for (Entrant next = reader->winners[1];
         reader->batch.count < BATCH_EVENTS && next.turn != NO_TURN;) {
        Feed *feed = &reader->feeds[next.feed];
        if (next.turn & 1) {
            take_once(reader, feed);
            next = reader->winners[1];
            continue;
        }
        /* Packets come in bursts, which need no look at the other feeds. */
        int64_t until = feed->has_copies ? 0 : (int64_t)(runner_up(reader, next.feed) / 2);
        Packet *packet = feed->next;
        do
            take(reader, feed, packet++);
        while (packet < feed->end && packet->time < until);
        if (packet[-1].id != SYSVIEW_IDLE)
            feed->last_time = packet[-1].time;
        feed->next = packet - 1;
        advance(feed);
        next = replay(reader, next.feed, feed->turn);
    }
    double left = 0;
    for (const Feed *feed = reader->feeds; feed < reader->feeds + reader->count; feed++)
        left += (double)(feed->stream.framer.end - feed->stream.framer.at);
    source->progress = 1 - left / reader->size;
    *events = reader->batch.events;
    return reader->batch.count;
}

static void reader_close(Source *source) {
    Reader *reader = (Reader *)source;
    for (size_t i = 0; i < reader->count; i++)
        g_free(reader->feeds[i].stream.copy);
    g_free(reader->feeds);
    g_free(reader->winners);
    g_ptr_array_unref(reader->systems);
    batch_clear(&reader->batch);
    g_free(reader);
}

/* A fragment with no sync can still be read from its first byte, if the user gives the rate. */
static bool set_clock(Feed *feed, const ReadOptions *options, GError **error) {
    Framer *framer = &feed->stream.framer;
    uint64_t offset = framer->end_offset - (uint64_t)(framer->end - framer->at);
    feed->preamble = read_preamble(*framer);
    if (options->clock_hz) {
        framer_give_rate(framer, (uint64_t)options->clock_hz);
        framer->is_in_step = !sysview_find_sync(framer->at, framer->end);
    }
    return options->clock_hz || feed->preamble.hz ||
           error_set(error,
                     "byte %" PRIu64 ": no SystemView recording starts here or later; to read a "
                     "fragment, give its tick rate with --clock",
                     offset);
}

static bool start_feed(Reader *reader, Feed *feed, Catalog *catalog, const ReadOptions *options,
                       GError **error) {
    uint32_t index = (uint32_t)(feed - reader->feeds);
    g_autoptr(GError) fault = NULL;
    feed->turn = NO_TURN;
    if (!set_clock(feed, options, index ? &fault : error)) {
        if (index)
            catalog_damage(catalog, "%s", fault->message);
        return index;
    }
    if (index && feed[-1].system && are_one_system(feed[-1].preamble, feed->preamble)) {
        feed->system = feed[-1].system;
    } else {
        if (!(feed->system = system_new(catalog, options, index, error)))
            return false;
        g_ptr_array_add(reader->systems, feed->system);
    }
    System *system = feed->system;
    system->batch = &reader->batch;
    system->is_espressif |= feed->stream.is_espressif;
    feed->has_copies = feed->stream.is_espressif && reader->count > 1;
    feed->core = system->cores->len;
    feed->number = 2 * index;
    for (uint32_t i = 0; i <= feed->stream.framer.has_core_bit; i++)
        system_core(system, feed->core + i);
    find_returning_calls(system, feed->stream.framer);
    reader->size += (double)(feed->stream.framer.end - feed->stream.framer.at);
    advance(feed);
    replay(reader, index, feed->turn);
    return true;
}

static Source *open_together(Input *const *inputs, size_t count, Catalog *catalog,
                             const ReadOptions *options, GError **error) {
    g_autoptr(GArray) streams = g_array_new(false, false, sizeof(Stream));
    bool is_open = true;
    for (size_t i = 0; i < count && is_open; i++)
        is_open = container_open(inputs[i], catalog, streams, error);
    Reader *reader = g_new(Reader, 1);
    *reader =
        (Reader){.source = {.next = reader_next, .close = reader_close},
                 .feeds = g_new0(Feed, streams->len),
                 .count = streams->len,
                 .leaves = streams->len > 1 ? (size_t)1 << g_bit_storage(streams->len - 1) : 1,
                 .systems = g_ptr_array_new_with_free_func((GDestroyNotify)system_free),
                 .size = 1};
    reader->winners = g_new(Entrant, 2 * reader->leaves);
    for (size_t node = 0; node < 2 * reader->leaves; node++)
        reader->winners[node] = (Entrant){NO_TURN, 0};
    for (size_t i = 0; i < reader->count; i++)
        reader->feeds[i].stream = g_array_index(streams, Stream, i);
    for (size_t i = 0; i < reader->count && is_open; i++)
        is_open = start_feed(reader, &reader->feeds[i], catalog, options, error);
    for (Feed *feed = reader->feeds; is_open && feed < reader->feeds + reader->count; feed++)
        feed->cores = feed->system ? system_core(feed->system, feed->core) : NULL;
    if (!is_open)
        reader_close(&g_steal_pointer(&reader)->source);
    return (Source *)reader;
}

static Source *open_file(Input *input, Catalog *catalog, const ReadOptions *options,
                         GError **error) {
    return open_together(&input, 1, catalog, options, error);
}

static Preamble preamble_of_file(Input *input) {
    g_autoptr(Catalog) unused = catalog_new();
    g_autoptr(GArray) streams = g_array_new(false, false, sizeof(Stream));
    Preamble preamble = {0};
    container_open(input, unused, streams, NULL);
    for (guint i = 0; i < streams->len; i++) {
        Stream *stream = &g_array_index(streams, Stream, i);
        if (streams->len == 1 && stream->is_espressif && !stream->framer.has_core_bit)
            preamble = read_preamble(stream->framer);
        g_free(stream->copy);
    }
    return preamble;
}

/* The files of an ESP32's cores begin with copies of the same packets, to the tick. */
static bool belong_together(Input *a, Input *b) {
    Preamble first = preamble_of_file(a), second = preamble_of_file(b);
    return first.moment && first.moment == second.moment && are_one_system(first, second);
}

const ReadFormat systemview_format = {.name = "systemview",
                                      .title = "SEGGER SystemView",
                                      .recognise = container_recognise,
                                      .open = open_file,
                                      .belong_together = belong_together,
                                      .open_together = open_together};
