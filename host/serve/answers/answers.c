#include "serve/answers/answers.h"

#include "base/error.h"

static const struct {
    const char *question;
    Responder *answer;
} answers[] = {
    {"events", answer_events}, {"explain", answer_explain},       {"flame", answer_flame},
    {"layout", answer_layout}, {"locate", answer_locate},         {"pieces", answer_pieces},
    {"report", answer_report}, {"series", answer_series},         {"status", answer_status},
    {"step", answer_step},     {"statistics", answer_statistics},
};

Responder *responder_for(const char *question) {
    for (size_t i = 0; i < G_N_ELEMENTS(answers); i++)
        if (g_str_equal(question, answers[i].question))
            return answers[i].answer;
    return NULL;
}

bool answer(Session *session, const char *question, GHashTable *parameters, int asker,
            GString *text, GError **error) {
    Responder *respond = responder_for(question);
    if (!respond)
        return error_set(error, "unknown question");
    g_autoptr(Visit) visit = session_visit(session, error);
    if (!visit)
        return false;
    visit->cursor.asker = asker;
    g_autoptr(Output) output = output_to_string(text);
    Request request = request_for(visit, parameters, output);
    return respond(&request, error) && output_commit(output, error);
}
