/* Tells change from noise, and ranks what changed. */
#include "analyse/diff/runs.h"

#include "base/per_id.h"
#include "base/units.h"

#include <math.h>

/* The chance that noise alone raises any alarm, however many figures there are. */
#define FALSE_ALARM_CHANCE 0.02
/* A few runs say little of one figure's scatter, so it is drawn towards the median scatter of all
 * figures, as if this many more runs had shown that. */
#define BORROWED_FREEDOM 6.0
/* Until runs show more, the usual burstiness is trusted as if this many had shown it. */
#define ASSUMED_FREEDOM 20.0
#define LEAST_FREEDOM 2.0
/* A figure whose noise is not known must move by this many thresholds to be listed. */
#define UNTESTED_FACTOR 2

/* In the order of the table. */
typedef enum {
    CHANGE_NONE,
    CHANGE_UNSURE,
    CHANGE_GONE,
    CHANGE_NEW,
    CHANGE_BETTER,
    CHANGE_WORSE,
    CHANGES
} Change;

static const char *const change_names[CHANGES] = {"same", "unsure", "gone",
                                                  "new",  "better", "worse"};
static const char *const figure_names[FIGURE_KINDS] = {"typical", "on cpu", "p95",     "mean",
                                                       "elapsed", "misses", "hitches", "peak"};

typedef struct {
    const Figure *figure;
    Estimate sides[SIDES];
    double difference, error, chance;
    bool is_tested;
    Change change;
} Finding;

static const Estimate *runs_of(const Figure *figure, Side side) {
    return (const Estimate *)figure->runs[side]->data;
}

static bool is_on_both_sides(const Figure *figure) {
    return figure->runs[SIDE_BEFORE]->len && figure->runs[SIDE_AFTER]->len;
}

/* The variance of one run's figure about its side's mean. */
static Estimate scatter_of(const Figure *figure) {
    Estimate scatter = {0};
    for (Side side = 0; side < SIDES && is_on_both_sides(figure); side++) {
        guint runs = figure->runs[side]->len;
        Estimate mean = estimate_mean(runs_of(figure, side), runs);
        scatter.variance += mean.variance * runs * mean.freedom;
        scatter.freedom += mean.freedom;
    }
    scatter.variance /= MAX(scatter.freedom, 1);
    return scatter;
}

static double median_scatter(const Comparison *comparison, FigureKind kind) {
    g_autoptr(GArray) variances = per_id_new(double);
    for (guint i = 0; i < comparison->figures->len; i++) {
        const Figure *figure = comparison->figures->pdata[i];
        Estimate scatter = scatter_of(figure);
        if (figure->kind == kind && scatter.freedom > 0)
            g_array_append_val(variances, scatter.variance);
    }
    g_array_sort(variances, compare_reals);
    return variances->len ? g_array_index(variances, double, variances->len / 2) : 0;
}

/* The noise that shows within runs, or among them: whichever is larger. */
static Estimate noise_of(const Figure *figure, double usual_scatter) {
    Estimate within = {0};
    double weight = 0;
    double spread = 0;
    for (Side side = 0; side < SIDES; side++) {
        guint runs = figure->runs[side]->len;
        weight += 1.0 / runs;
        for (const Estimate *run = runs_of(figure, side); run < runs_of(figure, side) + runs;
             run++) {
            double share = run->variance / runs / runs;
            within.variance += share;
            within.freedom += run->freedom;
            spread += run->freedom > 0 ? share * share / run->freedom : 0;
        }
    }
    if (spread > 0) /* Welch's degrees of freedom */
        within.freedom = within.variance * within.variance / spread;
    Estimate scatter = scatter_of(figure);
    if (scatter.freedom == 0)
        return within;
    double freedom = scatter.freedom + BORROWED_FREEDOM;
    double drawn =
        (scatter.variance * scatter.freedom + usual_scatter * BORROWED_FREEDOM) / freedom;
    Estimate among = {.variance = MAX(drawn, scatter.variance) * weight, .freedom = freedom};
    return among.variance >= within.variance ? among : within;
}

/* The variance of a count of misses over its mean. A burst can last a whole run, so it takes
 * several runs on each side to show that this is less than usual. */
static double burstiness_of(const Figure *figure) {
    double misses = 0;
    double within = 0;
    double among = 0;
    double least = 1;
    for (Side side = 0; side < SIDES; side++) {
        guint runs = figure->runs[side]->len;
        for (guint i = 0; i < runs; i++) {
            misses += runs_of(figure, side)[i].value;
            within += runs_of(figure, side)[i].variance;
        }
        among += estimate_mean(runs_of(figure, side), runs).variance * runs * runs;
        least = runs > 1 ? least : USUAL_BURSTINESS;
    }
    return MAX(CLAMP(within / misses, least, USUAL_BURSTINESS), among / misses);
}

static double chance_of_deviance(const Figure *figure, double deviance) {
    double burstiness = burstiness_of(figure);
    double as_measured =
        chance_of(sqrt(deviance / burstiness), scatter_of(figure).freedom + BORROWED_FREEDOM);
    double as_usual = chance_of(sqrt(deviance / USUAL_BURSTINESS), ASSUMED_FREEDOM);
    return burstiness > USUAL_BURSTINESS ? as_measured : MIN(as_measured, as_usual);
}

/* Rates of misses, by the ratio of their likelihoods. */
static void weigh_misses(Finding *finding) {
    double totals[SIDES];
    double counts[SIDES];
    double rates[SIDES];
    for (Side side = 0; side < SIDES; side++) {
        totals[side] = finding->sides[side].value * finding->figure->runs[side]->len;
        counts[side] = MAX((double)finding->figure->counts[side], 1);
        rates[side] = totals[side] / counts[side];
    }
    finding->is_tested = true;
    if (rates[SIDE_AFTER] == rates[SIDE_BEFORE])
        return;
    finding->difference = CLAMP(log(rates[SIDE_AFTER] / rates[SIDE_BEFORE]), -100, 100);
    double common =
        (totals[SIDE_BEFORE] + totals[SIDE_AFTER]) / (counts[SIDE_BEFORE] + counts[SIDE_AFTER]);
    double deviance = 0;
    for (Side side = 0; side < SIDES; side++)
        deviance += totals[side] > 0 ? 2 * totals[side] * log(rates[side] / common) : 0;
    finding->chance = chance_of_deviance(finding->figure, MAX(deviance, 0));
}

static bool needs_several_runs(FigureKind kind) {
    return kind == FIGURE_TAIL || kind == FIGURE_MEAN || kind == FIGURE_ELAPSED;
}

static Finding weigh(const Figure *figure, double usual_scatter) {
    Finding finding = {.figure = figure, .chance = 1};
    for (Side side = 0; side < SIDES; side++)
        finding.sides[side] = estimate_mean(runs_of(figure, side), figure->runs[side]->len);
    if (!is_on_both_sides(figure))
        return finding;
    if (figure_is_count(figure->kind)) {
        weigh_misses(&finding);
        return finding;
    }
    finding.difference = finding.sides[SIDE_AFTER].value - finding.sides[SIDE_BEFORE].value;
    Estimate noise = noise_of(figure, usual_scatter);
    bool has_one_run = scatter_of(figure).freedom == 0;
    finding.error = sqrt(noise.variance);
    finding.is_tested =
        noise.freedom >= LEAST_FREEDOM && !(has_one_run && needs_several_runs(figure->kind));
    if (finding.is_tested)
        finding.chance = chance_of(finding.difference / MAX(finding.error, 1e-9), noise.freedom);
    else if (figure->kind == FIGURE_BYTES)
        finding.chance = 0; /* memory has no noise to speak of */
    return finding;
}

static Change judge(const Finding *finding, double threshold, size_t tests) {
    const Figure *figure = finding->figure;
    if (!is_on_both_sides(figure))
        return figure->runs[SIDE_AFTER]->len ? CHANGE_NEW : CHANGE_GONE;
    if (!finding->is_tested)
        threshold *= UNTESTED_FACTOR;
    if (fabs(expm1(finding->difference)) < threshold || finding->difference == 0)
        return CHANGE_NONE;
    if (finding->chance * (double)MAX(tests, 1) > FALSE_ALARM_CHANCE)
        return CHANGE_UNSURE;
    return finding->difference > 0 ? CHANGE_WORSE : CHANGE_BETTER;
}

static int weightier_first(const void *left, const void *right) {
    const Finding *a = left;
    const Finding *b = right;
    if (a->change != b->change)
        return (int)b->change - (int)a->change;
    return (fabs(a->difference) < fabs(b->difference)) -
           (fabs(a->difference) > fabs(b->difference));
}

static GArray *find_changes(const Comparison *comparison, double threshold) {
    double scatters[FIGURE_KINDS];
    for (FigureKind kind = 0; kind < FIGURE_KINDS; kind++)
        scatters[kind] = median_scatter(comparison, kind);
    GArray *findings = per_id_new(Finding);
    size_t tests = 0;
    for (guint i = 0; i < comparison->figures->len; i++) {
        const Figure *figure = comparison->figures->pdata[i];
        Finding finding = weigh(figure, scatters[figure->kind]);
        tests += finding.is_tested;
        if (is_on_both_sides(figure) || figure->kind == FIGURE_TYPICAL)
            g_array_append_val(findings, finding);
    }
    for (guint i = 0; i < findings->len; i++)
        per_id(findings, Finding, i)->change =
            judge(per_id(findings, Finding, i), threshold, tests);
    g_array_sort(findings, weightier_first);
    return findings;
}

static Cell value_of(const Finding *finding, Side side) {
    double value = finding->sides[side].value;
    return cell_if(finding->figure->runs[side]->len, figure_is_count(finding->figure->kind)
                                                         ? cell_real(value)
                                                         : cell_int(llround(expm1(value))));
}

static void add_row(Table *table, const Finding *finding) {
    static const Tone tones[CHANGES] = {[CHANGE_BETTER] = TONE_GOOD, [CHANGE_WORSE] = TONE_BAD};
    const Figure *figure = finding->figure;
    bool is_ratio = is_on_both_sides(figure) &&
                    (!figure_is_count(figure->kind) || finding->sides[SIDE_BEFORE].value > 0);
    Cell values[SIDES] = {value_of(finding, SIDE_BEFORE), value_of(finding, SIDE_AFTER)};
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);
    cell_append_text(before, figure->kind == FIGURE_BYTES ? CELL_BYTES : CELL_TIME,
                     &values[SIDE_BEFORE]);
    cell_append_text(after, figure->kind == FIGURE_BYTES ? CELL_BYTES : CELL_TIME,
                     &values[SIDE_AFTER]);
    TABLE_ROW(table, cell_toned(tones[finding->change], cell_text(change_names[finding->change])),
              cell_text(figure->subject), cell_text(figure->name),
              cell_text(figure_names[figure->kind]), values[SIDE_BEFORE], values[SIDE_AFTER],
              cell_text(before->str), cell_text(after->str),
              cell_if(is_ratio,
                      cell_toned(tones[finding->change], cell_real(expm1(finding->difference)))),
              cell_if(finding->is_tested && !figure_is_count(figure->kind),
                      cell_real(expm1(2 * finding->error))),
              cell_if(finding->is_tested, cell_real(finding->chance)),
              cell_int(figure->counts[SIDE_BEFORE]), cell_int(figure->counts[SIDE_AFTER]));
}

static Verdict conclude(const Comparison *comparison, const GArray *findings, Document *document) {
    static const Column columns[] = {
        {"verdict", NULL, CELL_TEXT},     {"worse", NULL, CELL_COUNT},
        {"better", NULL, CELL_COUNT},     {"runs_before", NULL, CELL_COUNT},
        {"runs_after", NULL, CELL_COUNT}, {0}};
    int64_t counts[CHANGES] = {0};
    bool has_a_test = false;
    for (guint i = 0; i < findings->len; i++) {
        counts[g_array_index(findings, Finding, i).change]++;
        has_a_test |= g_array_index(findings, Finding, i).is_tested;
    }
    Verdict verdict = counts[CHANGE_WORSE]                   ? VERDICT_FAIL
                      : comparison->shortfall || !has_a_test ? VERDICT_INCONCLUSIVE
                                                             : VERDICT_PASS;
    TABLE_ROW(document_record(document, "", NULL, columns), cell_text(verdict_names[verdict]),
              cell_int(counts[CHANGE_WORSE]), cell_int(counts[CHANGE_BETTER]),
              cell_int(comparison->runs[SIDE_BEFORE]), cell_int(comparison->runs[SIDE_AFTER]));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s worse, %s better, %s unsure, %s the same.",
                    units_count(counts[CHANGE_WORSE]).text, units_count(counts[CHANGE_BETTER]).text,
                    units_count(counts[CHANGE_UNSURE]).text, units_count(counts[CHANGE_NONE]).text);
    if (!has_a_test)
        g_string_append(text, " Nothing ran often enough on both sides to tell change from noise.");
    if (comparison->shortfall)
        g_string_append_printf(text, " In one run %s, so a change could be hidden.",
                               comparison->shortfall);
    if (comparison->runs[SIDE_BEFORE] + comparison->runs[SIDE_AFTER] == 2 &&
        counts[CHANGE_NONE] < findings->len)
        g_string_append(text, " One run a side cannot show how much runs differ by themselves: "
                              "give several, as in 'old/*.tks vs new/*.tks'.");
    document_paragraph(document, "summary", verdict == VERDICT_FAIL ? TONE_BAD : TONE_PLAIN, "%s",
                       text->str);
    return verdict;
}

Document *comparison_tabulate(const Comparison *comparison, double threshold, Verdict *verdict) {
    /* clang-format off */
    static const Column columns[] = {
        {"result", "result", CELL_TEXT}, {"kind", "kind", CELL_TEXT}, {"name", "name", CELL_TEXT},
        {"figure", "figure", CELL_TEXT}, {"before", NULL, CELL_REAL}, {"after", NULL, CELL_REAL},
        {NULL, "before", CELL_COUNT}, {NULL, "after", CELL_COUNT}, {"change", "change", CELL_CHANGE},
        {"noise", "noise", CELL_SHARE}, {"p_value", NULL, CELL_REAL},
        {"count_before", NULL, CELL_COUNT}, {"count_after", NULL, CELL_COUNT}, {0}};
    /* clang-format on */
    g_autoptr(GArray) findings = find_changes(comparison, threshold);
    Document *document = document_new();
    Table *changes = document_table(document, "changes", "", columns);
    Table *unchanged = document_table(document, "unchanged", NULL, columns);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        add_row(finding->change ? changes : unchanged, finding);
    }
    *verdict = conclude(comparison, findings, document);
    return document;
}
