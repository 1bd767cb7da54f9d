/* Chooses the instance to explain, and goes back for it and for a typical one. */
#include "analyse/explain/bookmarks.h"
#include "analyse/explain/moment.h"
#include "analyse/explain/survey.h"
#include "analyse/jobs/tally.h"
#include "base/error.h"
#include "base/spelling.h"
#include "base/units.h"

enum {
    PLENTY_OF_EVENTS = 500000
};

const char *const topic_kind_names[TOPIC_KINDS] = {"",           "job",  "frame",     "span",
                                                   "async_span", "flow", "interrupt", "wait"};

/* How much an instance deserves to be the one explained: by rank, and then by size. */
typedef struct {
    enum {
        RANK_FRAGMENT, /* of something that never once finished */
        RANK_WAIT,
        RANK_INTERRUPT,
        RANK_SPAN,
        RANK_FRAME,
        RANK_JOB,
        RANK_NEAR_DEADLINE,
        RANK_HITCH,
        RANK_OVERRUN,
        RANK_SKIP,
        RANK_MISS
    } rank;
    double size;
} Claim;

static Claim claim_of(const Candidate *candidate, const Instance *instance) {
    const Instance *typical = candidate_typical(candidate, instance);
    const Contract *contract = &instance->contract;
    double response = (double)instance_response(instance);
    double usual = typical ? (double)instance_response(typical) : response;
    if (instance_is_miss(instance))
        return (Claim){instance->fate == FATE_SKIPPED ? RANK_SKIP : RANK_MISS,
                       response - (double)contract->deadline};
    if (!candidate->done && !instance->is_stuck)
        return (Claim){RANK_FRAGMENT, response};
    if (contract->budget && instance->usage.net_ns > contract->budget)
        return (Claim){RANK_OVERRUN, (double)(instance->usage.net_ns - contract->budget)};
    if (contract->deadline)
        return (Claim){RANK_NEAR_DEADLINE, response / (double)contract->deadline};
    switch (candidate->kind) {
    case TOPIC_FRAME:
        return (Claim){response > TKS_HITCH_FACTOR * usual ? RANK_HITCH : RANK_FRAME, response};
    case TOPIC_ASYNC_SPAN:
    case TOPIC_FLOW:
    case TOPIC_SPAN: /* the longest would always be main() */
        return (Claim){RANK_SPAN, response - usual + response * 0x1p-40};
    case TOPIC_INTERRUPT:
        return (Claim){RANK_INTERRUPT, response};
    default:
        return (Claim){candidate->kind == TOPIC_JOB ? RANK_JOB : RANK_WAIT, response};
    }
}

static bool is_of_kind(const Question *question, const Candidate *candidate) {
    return !question->kind || question->kind == candidate->kind ||
           (question->kind == TOPIC_SPAN && candidate->kind == TOPIC_ASYNC_SPAN) ||
           (question->kind == TOPIC_JOB && (question->name || question->wants_only_a_miss) &&
            candidate->kind == TOPIC_FRAME);
}

static const Instance *chosen_of(const Question *question, const Candidate *candidate) {
    return question->has_number || question->has_time ? candidate->asked_for : candidate->worst;
}

static bool say_why_not(const Question *question, const Catalog *catalog, const Candidate *named,
                        const Spelling *spelling, GError **error) {
    const char *kind = topic_kind_names[question->kind];
    g_autofree char *advice = spelling_advice(spelling);
    if (named && question->has_number)
        return error_set(error, "%s has no instance %" G_GINT64_FORMAT "; %s finished in the trace",
                         candidate_name(catalog, named), question->number,
                         units_count(named->done).text);
    if (named)
        return error_set(error, "%s%s was under way at that time",
                         question->name ? "no instance of " : "nothing",
                         question->name ? question->name : "");
    if (question->name)
        return error_set(error, "no %s called '%s' ran in the trace%s", kind, question->name,
                         advice);
    if (question->kind)
        return error_set(error, "the trace has no whole %s", kind);
    return error_set(error, "nothing to explain: the trace has no job, frame, span, interrupt or "
                            "task switch");
}

static const Candidate *choose(const GPtrArray *candidates, const Question *question,
                               const Catalog *catalog, GError **error) {
    const Candidate *best = NULL;
    const Candidate *named = NULL;
    Claim best_claim = {0};
    Spelling spelling = {.typed = question->name};
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = candidates->pdata[i];
        const char *name = candidate_name(catalog, candidate);
        if (!is_of_kind(question, candidate))
            continue;
        if (question->name && strcmp(name, question->name) != 0 &&
            (candidate->label ||
             !catalog_is_full_name(catalog, candidate->worst->context, question->name))) {
            spelling_offer(&spelling, name);
            continue;
        }
        named = named ? named : candidate;
        if (!chosen_of(question, candidate))
            continue;
        Claim claim = claim_of(candidate, chosen_of(question, candidate));
        if (!best || claim.rank > best_claim.rank ||
            (claim.rank == best_claim.rank && claim.size > best_claim.size)) {
            best = candidate;
            best_claim = claim;
        }
    }
    if (!best)
        say_why_not(question, catalog, named, &spelling, error);
    return best;
}

static bool find_unseen_miss(const Survey *survey, const Machine *machine, const Question *question,
                             Answer *answer) {
    if (question->kind > TOPIC_JOB || question->has_number || question->has_time)
        return false;
    for (Id job = 1; job < machine->catalog->counts[LIST_JOBS]; job++) {
        const char *name = catalog_name(machine->catalog, LIST_JOBS, job);
        WholeRun run = survey_whole_run(survey, machine, job);
        if (run.has_unseen_miss && (!question->name || g_str_equal(name, question->name))) {
            *answer = (Answer){.topic = {TOPIC_JOB, name, .whole_run = run}};
            return true;
        }
    }
    return false;
}

static Account *go_back_for(Trace *trace, const GPtrArray *bookmarks, const Instance *instance,
                            GError **error) {
    /* One that never ended may go on for the rest of the trace, to no purpose. */
    Instance cut = *instance;
    if (cut.fate == FATE_UNFINISHED)
        cut.end =
            MIN(cut.end, bookmarks_time_after(bookmarks, cut.release + 2 * cut.contract.deadline,
                                              PLENTY_OF_EVENTS));
    /* Nearby logs are not worth a long way back. */
    int64_t start = account_first_time(&cut);
    if (bookmarks_time_after(bookmarks, start, PLENTY_OF_EVENTS) < cut.release)
        start = cut.release;
    const Machine *from = bookmarks_resume(bookmarks, trace, start, error);
    return from ? account_take(trace, from, &cut) : NULL;
}

bool explain_trace(Trace *trace, Machine *machine, const Question *question, Answer *answer,
                   GError **error) {
    g_autoptr(Survey) survey = survey_start(machine, question);
    g_autoptr(GPtrArray) bookmarks = bookmarks_run(machine, trace);
    g_autoptr(GPtrArray) candidates = survey_finish(survey, machine);
    g_autoptr(GError) failure = NULL;
    const Candidate *candidate = choose(candidates, question, trace->catalog, &failure);
    if ((!candidate || !candidate->misses) && find_unseen_miss(survey, machine, question, answer))
        return true;
    if (!candidate) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    if (question->wants_only_a_miss && !candidate->misses)
        return error_set(error, "no deadline was missed");
    /* In time order, so that a format with no index is read just once more. */
    const Instance *instances[2] = {chosen_of(question, candidate)};
    instances[1] = candidate_typical(candidate, instances[0]);
    int first = instances[1] && instances[1]->release < instances[0]->release;
    Account *accounts[2] = {0};
    accounts[first] = go_back_for(trace, bookmarks, instances[first], error);
    if (accounts[first] && instances[!first])
        accounts[!first] = go_back_for(trace, bookmarks, instances[!first], error);
    if (accounts[0] && accounts[1])
        account_compare(accounts[0], accounts[1]);
    else if (instances[1])
        account_free(g_steal_pointer(&accounts[0]));
    account_free(accounts[1]);
    *answer = (Answer){{candidate->kind, candidate_name(trace->catalog, candidate),
                        candidate->label, candidate->done + candidate->others, candidate->misses,
                        survey_whole_run(survey, machine, candidate->worst->job)},
                       accounts[0]};
    return accounts[0];
}

Document *explain_answer(Trace *trace, const Answer *answer, GError **error) {
    return answer->account ? explain_account(trace->catalog, &answer->topic, answer->account)
                           : explain_unseen_miss(trace, &answer->topic, error);
}
