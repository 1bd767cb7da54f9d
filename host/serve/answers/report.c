/* "report": the report's tables, and the worst instances. */
#include "base/json.h"
#include "serve/answers/answers.h"
#include "serve/typed_json.h"
#include "serve/worst.h"

#include <inttypes.h>

bool answer_report(const Request *request, G_GNUC_UNUSED GError **error) {
    Output *output = request->output;
    Session *session = request->session;
    g_mutex_lock(&session->report_lock);
    output_text(output, "{\"sections\":");
    render_typed_json(session->report, request->start, output);
    output_text(output, ",\"worst\":[");
    g_autoptr(GArray) list = worst_list(session->report, request->index->kept, request->catalog);
    for (guint i = 0; i < list->len; i++) {
        const Worst *worst = &g_array_index(list, Worst, i);
        put_comma(output, i);
        output_printf(output,
                      "{\"kind\":\"%s\",\"family\":\"%s\",\"at\":%" PRId64 ",\"ns\":%" PRId64
                      ",\"median\":%" PRId64 ",\"count\":%" PRId64 ",\"misses\":%" PRId64
                      ",\"name\":",
                      worst->kind, worst->family, worst->at - request->start, worst->ns,
                      worst->median, worst->count, worst->misses);
        json_string(output, worst->name);
        output_char(output, '}');
    }
    output_text(output, "]}");
    g_mutex_unlock(&session->report_lock);
    return true;
}
