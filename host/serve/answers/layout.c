/* "status": how far the trace has been read. "layout": its names, and which tracks it has. */
#include "analyse/histogram.h"
#include "base/json.h"
#include "serve/answers/answers.h"

#include <inttypes.h>

static const char *truth(bool is_true) {
    return is_true ? "true" : "false";
}

bool answer_status(const Request *request, G_GNUC_UNUSED GError **error) {
    Session *session = request->session;
    const Index *index = request->index;
    uint64_t entries = index->plotter->tracks->len;
    for (List list = LIST_NONE; list < LISTS; list++)
        entries += request->catalog->counts[list];
    int64_t misses = 0;
    for (guint series = 0; series < index->kept->jobs->len; series++)
        if (kept_job(index->kept, series))
            misses = sum_ns(misses, kept_job(index->kept, series)->misses);
    g_mutex_lock(&session->report_lock);
    unsigned report = session->report_number;
    g_mutex_unlock(&session->report_lock);
    output_printf(request->output,
                  "{\"start\":\"%" PRId64 "\",\"duration\":%" PRId64 ",\"events\":%" PRId64
                  ",\"misses\":%" PRId64 ",\"entries\":%" PRIu64
                  ",\"report\":%u,\"percent\":%d,\"live\":%s,"
                  "\"indexed\":%s,\"done\":%s,\"title\":",
                  request->start, request->end - request->start, index->machine->events, misses,
                  entries, report, (int)(session->progress * 100), truth(session->is_live),
                  truth(index->is_finished), truth(session->is_done));
    json_string(request->output, session->store->title);
    output_char(request->output, '}');
    return true;
}

static void put_member(Output *output, const char *key, const char *text) {
    if (!*text)
        return;
    output_printf(output, ",\"%s\":", key);
    json_string(output, text);
}

static void put_number(Output *output, const char *key, int64_t number) {
    if (number)
        output_printf(output, ",\"%s\":%" PRId64, key, number);
}

static void put_details(const Request *request, List list, Id id) {
    Output *output = request->output;
    const Catalog *catalog = request->catalog;
    if (list == LIST_LABELS) {
        put_member(output, "file", catalog->labels[id].file);
        put_member(output, "category", catalog->labels[id].category);
        put_number(output, "line", catalog->labels[id].line);
        put_number(output, "colour", catalog->labels[id].colour);
    } else if (list == LIST_CONTEXTS) {
        const Context *context = &catalog->contexts[id];
        put_member(output, "kind", context_kind_names[context->kind]);
        put_member(output, "process", context->process_name);
        if (context->priority != PRIORITY_UNKNOWN)
            output_printf(output, ",\"priority\":%" PRId32, context->priority);
        if (id < request->index->machine->context_count)
            put_number(output, "lane", request->index->machine->contexts[id].lane);
    } else if (list == LIST_LANES) {
        put_number(output, "context", catalog->lanes[id].context);
    } else if (list == LIST_OBJECTS) {
        put_member(output, "kind", object_kind_names[catalog->objects[id].kind]);
    } else {
        put_number(output, "frame", catalog->jobs[id].is_frame);
    }
}

static void put_list(const Request *request, const char *key, List list) {
    output_printf(request->output, "\"%s\":[{\"name\":\"\"}", key);
    for (Id id = 1; id < request->catalog->counts[list]; id++) {
        output_text(request->output, ",{\"name\":");
        json_string(request->output, catalog_name(request->catalog, list, id));
        put_details(request, list, id);
        output_char(request->output, '}');
    }
    output_text(request->output, "],");
}

static void put_words(Output *output, const char *key, EventKind kind) {
    output_printf(output, "\"%s\":[", key);
    for (size_t i = 0; i < event_shapes[kind].detail_count; i++) {
        put_comma(output, i);
        json_string(output, event_shapes[kind].details[i]);
    }
    output_text(output, "],");
}

static void put_contracts(Output *output, const KeptTracks *kept) {
    output_text(output, "\"contracts\":{");
    size_t written = 0;
    for (guint series = 0; series < kept->jobs->len; series++) {
        const JobTrack *track = kept_job(kept, series);
        if (!track)
            continue;
        put_comma(output, written++);
        output_printf(output, "\"%" PRIu64 "\":{\"deadline\":%" PRId64 ",\"context\":%u}",
                      track->key, track->last.contract.deadline,
                      track->has_many_contexts ? 0 : track->context);
    }
    output_char(output, '}');
}

bool answer_layout(const Request *request, G_GNUC_UNUSED GError **error) {
    Output *output = request->output;
    output_char(output, '{');
    put_list(request, "labels", LIST_LABELS);
    put_list(request, "contexts", LIST_CONTEXTS);
    put_list(request, "lanes", LIST_LANES);
    put_list(request, "objects", LIST_OBJECTS);
    put_list(request, "jobs", LIST_JOBS);
    put_words(output, "waitCauses", EVENT_BLOCK);
    put_words(output, "lossCauses", EVENT_LOST);
    output_printf(output, "\"lowPriorityFirst\":%s,\"tracks\":[",
                  truth(request->catalog->low_priority_first));
    g_autoptr(GArray) keys = index_shown_keys(request->index);
    for (guint i = 0; i < keys->len; i++) {
        put_comma(output, i);
        output_uint(output, g_array_index(keys, TrackKey, i));
    }
    output_text(output, "],");
    put_contracts(output, request->index->kept);
    output_char(output, '}');
    return true;
}
