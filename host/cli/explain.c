#include "analyse/explain/explain.h"
#include "base/error.h"
#include "cli/commands.h"

static char *names[TOPIC_KINDS];
static gboolean wants_frame, wants_end;
static char *instance_text, *time_text;

static const GOptionEntry options[] = {
    {"job", 0, 0, G_OPTION_ARG_FILENAME, &names[TOPIC_JOB],
     "Explain this job, or this task from ready to blocked", "NAME"},
    {"frame", 0, 0, G_OPTION_ARG_NONE, &wants_frame, "Explain a frame", NULL},
    {"span", 0, 0, G_OPTION_ARG_FILENAME, &names[TOPIC_SPAN], "Explain this span", "NAME"},
    {"flow", 0, 0, G_OPTION_ARG_FILENAME, &names[TOPIC_FLOW], "Explain this flow", "NAME"},
    {"interrupt", 0, 0, G_OPTION_ARG_FILENAME, &names[TOPIC_INTERRUPT], "Explain this interrupt",
     "NAME"},
    {"wait", 0, 0, G_OPTION_ARG_FILENAME, &names[TOPIC_WAIT], "Explain this task's wait for a core",
     "NAME"},
    {"end", 0, 0, G_OPTION_ARG_NONE, &wants_end,
     "Say what ran and waited at the end, or at the last reset", NULL},
    {"instance", 0, 0, G_OPTION_ARG_FILENAME, &instance_text,
     "That instance, counted from 0, and not the worst", "N"},
    {"at", 0, 0, G_OPTION_ARG_FILENAME, &time_text, "The instance under way at that time", "TIME"},
    {0},
};

static bool read_question(Question *question, GError **error) {
    *question = (Question){.kind = wants_frame ? TOPIC_FRAME : TOPIC_ANY,
                           .has_number = instance_text != NULL,
                           .has_time = time_text != NULL,
                           .budgets = cli_budgets};
    for (TopicKind kind = 0; kind < TOPIC_KINDS; kind++) {
        if (names[kind] && question->kind)
            return error_set(
                error, "give only one of --job, --frame, --span, --flow, --interrupt and --wait");
        question->kind = names[kind] ? kind : question->kind;
    }
    question->name = names[question->kind];
    if (wants_end && (question->kind || instance_text || time_text))
        return error_set(error, "--end explains no instance; --until TIME chooses another moment");
    if (instance_text && time_text)
        return error_set(error, "give --instance or --at, but not both");
    if (instance_text &&
        !g_ascii_string_to_signed(instance_text, 10, 0, TIME_LIMIT, &question->number, NULL))
        return error_set(error, "--instance takes a whole number from 0, not '%s'", instance_text);
    return cli_parse_time("--at", time_text, &question->time, error);
}

static Document *answer_question(Trace *trace, const Question *question, GError **error) {
    Answer answer;
    g_autoptr(Machine) machine = machine_new(trace->catalog);
    if (!explain_trace(trace, machine, question, &answer, error))
        return NULL;
    Document *document = explain_answer(trace, &answer, error);
    account_free(answer.account);
    return document;
}

static int run(char **paths) {
    g_autoptr(GError) error = NULL;
    Question question;
    g_autoptr(Trace) trace =
        read_question(&question, &error) ? cli_open_trace(paths, &error) : NULL;
    if (!trace)
        return cli_fail(error);
    g_autoptr(Document) document =
        wants_end ? explain_ending(trace, &error) : answer_question(trace, &question, &error);
    cli_say_problems(trace, true);
    return document && cli_print(document, &error) ? STATUS_OK : cli_fail(error);
}

const Command explain_command = {
    .name = "explain",
    .arguments = "TRACE...",
    .summary = "Say why a deadline or frame was missed",
    .example = "tickscope explain run.tks --job control",
    .options = options,
    .reads_traces = true,
    .takes_a_window = true,
    .takes_budgets = true,
    .prints_figures = true,
    .least_arguments = 1,
    .run = run,
};
