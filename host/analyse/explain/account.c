/* Replays the events around an instance, and stops the clock wherever something may change. */
#include "analyse/explain/attribute.h"

#include "analyse/flow_tracker.h"
#include "base/per_id.h"
#include "base/units.h"
#include "trace/log_text.h"

enum {
    NOTE_LIMIT = 200, /* and as many again for warnings and errors */
    LOOK_AFTER_DIVISOR = 4
};

#define SLEEP_KINDS                                                             \
    (KIND_BIT(EVENT_SLEEP) | KIND_BIT(EVENT_WAKE) | KIND_BIT(EVENT_ISR_ENTER) | \
     KIND_BIT(EVENT_LOST))
#define NOTED_KINDS (KIND_BIT(EVENT_LOG) | KIND_BIT(EVENT_PRIORITY) | KIND_BIT(EVENT_CLOCK_RATE))

static char *text_of(const Catalog *catalog, const Event *event) {
    if (event->kind == EVENT_CLOCK_RATE)
        return g_strdup_printf("the clock changes to %s", units_rate((double)event->value).text);
    if (event->kind == EVENT_PRIORITY)
        return g_strdup_printf(
            "%s %s priority %" G_GINT64_FORMAT, catalog->contexts[event->id].name,
            !event->detail                                          ? "has"
            : event->value == catalog->contexts[event->id].priority ? "returns to"
                                                                    : "inherits",
            event->value);
    GString *text = g_string_new(NULL);
    if (event->detail != LOG_LEVEL_INFO)
        g_string_printf(text, "%s: ", event_detail_name(event));
    log_append_text(text, catalog->labels[event->id].name, event->args);
    return g_strchomp(g_string_free(text, FALSE));
}

static void take_note(Account *account, const Machine *machine, const Event *event) {
    const Instance *instance = &account->instance;
    bool is_log = event->kind == EVENT_LOG;
    LogLevel level = is_log ? MIN(event->detail, LOG_LEVEL_ERROR) : LOG_LEVEL_INFO;
    if (event->flags & EVENT_RESTATED || event->time < account_first_time(instance) ||
        account->notes->len >= (level ? 2U : 1U) * NOTE_LIMIT)
        return;
    /* What came before the release leaves room for what follows it. */
    if (event->time < instance->release && account->notes->len >= NOTE_LIMIT / 2)
        g_array_remove_index(account->notes, 0);
    Note note = {event->time, machine_actor(machine, event), is_log ? event->id : 0, level,
                 text_of(machine->catalog, event)};
    g_array_append_val(account->notes, note);
}

static void take_event(void *data, const Machine *machine, const Event *event) {
    Attribution *at = data;
    Account *account = at->ledger.account;
    const Instance *instance = &account->instance;
    const Catalog *catalog = machine->catalog;
    if (event->kind == EVENT_SWITCH) {
        if (event->id && event->value) {
            *per_id(at->processors, uint32_t, event->id) = (uint32_t)event->value;
            id_map_set(&at->occupants, (uint32_t)event->value, event->id);
        }
    } else if (KIND_BIT(event->kind) & SLEEP_KINDS) {
        *per_id(at->sleeps, bool, event->lane) = event->kind == EVENT_SLEEP;
    } else if (event->kind != EVENT_SAMPLE) {
        take_note(account, machine, event);
    } else if (machine_actor(machine, event) == instance->context &&
               event->time >= instance->release && event->time <= instance->end) {
        ++*per_id(account->samples, int64_t,
                  catalog->labels[catalog->calls[event->id].label].group);
    }
}

static void foresee_step(void *data, const Machine *scout, const OpenFlow *flow, FlowPhase phase,
                         FlowStop stop) {
    Attribution *at = data;
    const Instance *instance = &at->ledger.account->instance;
    Receipt receipt = {scout->now, stop.context};
    if (phase != FLOW_BEGIN && flow->key == instance->key && flow->begun_at == instance->release)
        g_array_append_val(at->receipts, receipt);
}

static void time_engines(const Attribution *at, const Machine *machine) {
    const Ledger *ledger = &at->ledger;
    for (guint i = 0; i < at->engines->len; i++) {
        Id context = g_array_index(at->engines, Id, i);
        const ContextState *engine =
            context < machine->context_count ? &machine->contexts[context] : NULL;
        if (engine && engine->depth && context != ledger->account->instance.context)
            *per_id(ledger->account->engine_ns, int64_t, engine->spans[engine->depth - 1].label) +=
                ledger->end - ledger->begin;
    }
}

static GArray *engines_of(const Catalog *catalog) {
    GArray *engines = per_id_new(Id);
    for (Id context = 1; context < catalog->counts[LIST_CONTEXTS]; context++)
        if (catalog->contexts[context].kind == CONTEXT_GPU)
            g_array_append_val(engines, context);
    return engines;
}

/* The begin and the end of the job before are edges too, though no event need fall on them. */
static void advance(Attribution *at, int64_t time) {
    Ledger *ledger = &at->ledger;
    const Instance *instance = &ledger->account->instance;
    while (ledger->begin < MIN(time, instance->end)) {
        ledger->end = MIN(time, instance->end);
        if (instance->free_at > ledger->begin)
            ledger->end = MIN(ledger->end, instance->free_at);
        if (instance->begin > ledger->begin)
            ledger->end = MIN(ledger->end, instance->begin);
        attribute_stretch(at);
        time_engines(at, at->machine);
        ledger->begin = ledger->end;
    }
}

static void replay(Attribution *at, Machine *machine, const Event *events, size_t count) {
    const Event *unfed = events;
    machine_feed(machine, events, 0);
    for (const Event *event = events; event < events + count; event++) {
        if (event->time > at->ledger.begin) {
            machine_feed(machine, unfed, (size_t)(event - unfed));
            advance(at, event->time);
            unfed = event;
        }
    }
    machine_feed(machine, unfed, (size_t)(events + count - unfed));
}

Account *account_take(Trace *trace, const Machine *from, const Instance *instance) {
    g_autoptr(Machine) machine = machine_copy(from);
    int64_t until = instance->end + instance_response(instance) / LOOK_AFTER_DIVISOR;
    g_autoptr(Foresight) foresight = foresight_new(machine, trace, until);
    g_autoptr(GArray) processors = per_id_new(uint32_t);
    g_autoptr(GArray) sleeps = per_id_new(bool);
    g_autoptr(GArray) engines = engines_of(machine->catalog);
    g_autoptr(GArray) receipts = per_id_new(Receipt);
    Attribution at = {machine,  foresight, ledger_open(instance), processors, sleeps, {0}, engines,
                      receipts, 0};
    G_GNUC_UNUSED g_autoptr(FlowTracker) flows =
        instance->is_passed_on ? flow_tracker_start(foresight_scout(foresight), foresee_step, &at)
                               : NULL;
    machine_observe(machine, (Observer){.data = &at,
                                        .kinds = NOTED_KINDS | SLEEP_KINDS |
                                                 KIND_BIT(EVENT_SAMPLE) | KIND_BIT(EVENT_SWITCH),
                                        .on_event = take_event});
    const Event *events = NULL;
    for (size_t count; (count = foresight_next(foresight, &events));)
        replay(&at, machine, events, count);
    machine_feed(machine, NULL, 0);
    advance(&at, instance->end);
    const LaneState *lane = &machine->lanes[instance->lane];
    at.ledger.account->is_unscheduled = lane->is_seen && !lane->is_scheduled;
    id_map_clear(&at.occupants);
    return ledger_close(&at.ledger);
}
