/* Prints a watch, with no help from a C library. */
#include "watch.h"

#define TKS_PRINTER_ static TKS_UNTRACED_
#define TKS_CELL_WIDTH 11
#define TKS_CELL_BYTES 32

typedef struct {
    const tks_watch *watch;
    unsigned name_width, used, column;
    bool has_short_scopes;
    char text[64];
} tks_printer;

TKS_PRINTER_ void tks_print_char(tks_printer *printer, char next) {
    printer->text[printer->used++] = next;
    printer->column = next == '\n' ? 0 : printer->column + ((next & 0xC0) != 0x80);
    if (next == '\n' || printer->used == sizeof printer->text - 1) {
        printer->text[printer->used] = 0;
        printer->watch->config.write(printer->watch->config.context, printer->text, printer->used);
        printer->used = 0;
    }
}

/* A scope's name may go on with the labels of its values. */
TKS_PRINTER_ unsigned tks_text_width(const char *text) {
    unsigned width = 0;
    for (; *text && *text != TKS_LABELS_MARK[0]; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

TKS_PRINTER_ void tks_print(tks_printer *printer, const char *text) {
    for (; *text && *text != TKS_LABELS_MARK[0]; text++)
        tks_print_char(printer, *text);
}

TKS_PRINTER_ void tks_print_up_to(tks_printer *printer, unsigned column) {
    while (printer->column < column)
        tks_print_char(printer, ' ');
}

/* On the right of a column that is wide enough for its title. */
TKS_PRINTER_ void tks_print_cell(tks_printer *printer, const char *title, const char *text) {
    unsigned width =
        tks_text_width(title) > TKS_CELL_WIDTH ? tks_text_width(title) : TKS_CELL_WIDTH;
    for (unsigned length = tks_text_width(text); length < width; length++)
        tks_print_char(printer, ' ');
    tks_print_char(printer, ' ');
    tks_print(printer, text);
}

/* The value with that many of its digits behind the point, then the unit. */
TKS_PRINTER_ const char *tks_spell(char cell[TKS_CELL_BYTES], uint64_t value, unsigned decimals,
                                   const char *unit) {
    char *at = cell + TKS_CELL_BYTES - 4;
    for (volatile char *end = at; (*end++ = *unit++) != 0;)
        continue;
    for (unsigned digits = 0; value || digits <= decimals; digits++) {
        uint64_t rest = tks_divide(&value, 10);
        if (digits == decimals && decimals)
            *--at = '.';
        *--at = (char)('0' + value);
        value = rest;
    }
    return at;
}

TKS_PRINTER_ const char *tks_spell_time(char cell[TKS_CELL_BYTES], uint64_t ns) {
    static const char units[][4] = {" us", " ms", " s"};
    if (ns < 1000)
        return tks_spell(cell, ns, 0, " ns");
    unsigned unit = 0;
    for (; ns >= 1000000 && unit < 2; unit++)
        ns = tks_divide(&ns, 1000);
    return tks_spell(cell, ns, 3, units[unit]);
}

/* part * times / whole, rounded. The whole is not 0. */
TKS_PRINTER_ uint64_t tks_proportion(uint64_t part, uint64_t whole, uint32_t times) {
    for (; whole >> 32; whole >>= 1)
        part >>= 1;
    return (tks_scale(part, 2 * times, (uint32_t)whole) + 1) / 2;
}

TKS_PRINTER_ void tks_print_time(tks_printer *printer, int64_t fine) {
    char cell[TKS_CELL_BYTES];
    tks_print_cell(printer, "", tks_spell_time(cell, tks_watch_ns(printer->watch, fine)));
}

TKS_PRINTER_ void tks_print_times(tks_printer *printer, const tks_watch_node *node) {
    char cell[TKS_CELL_BYTES];
    int64_t self = node->total, whole = printer->watch->top.total;
    for (const tks_watch_node *child = node->child; child; child = child->sibling)
        self -= child->total > 0 ? child->total : 0;
    int64_t part = node->total < 0 ? 0 : node->total > whole ? whole : node->total;
    tks_print_time(printer, node->total);
    tks_print_time(printer, self);
    tks_print_cell(
        printer, "",
        whole > 0 ? tks_spell(cell, tks_proportion((uint64_t)part, (uint64_t)whole, 1000), 1, "%")
                  : "-");
    tks_print_time(printer, node->least);
    tks_print_time(printer, node->most);
}

static const char *const tks_doubts[] = {0, "multiplexed", "wrapped", "missing"};

TKS_PRINTER_ void tks_print_counts(tks_printer *printer, const tks_watch_node *node) {
    char cell[TKS_CELL_BYTES];
    for (unsigned i = 0; i < printer->watch->counters; i++)
        tks_print_cell(printer, tks_counter_name(i),
                       node->states[i]
                           ? tks_doubts[node->states[i]]
                           : tks_spell(cell, tks_whole_units((int64_t)node->counts[i]), 0, ""));
}

TKS_INLINE_ bool tks_has_ratio(const tks_watch *watch, const tks_ratio *ratio) {
    return ratio->numerator < watch->counters && ratio->denominator < watch->counters;
}

TKS_PRINTER_ const char *tks_spell_ratio(char cell[TKS_CELL_BYTES], const tks_watch_node *node,
                                         const tks_ratio *ratio) {
    uint8_t above = node->states[ratio->numerator], below = node->states[ratio->denominator];
    uint64_t part = tks_whole_units((int64_t)node->counts[ratio->numerator]);
    uint64_t whole = tks_whole_units((int64_t)node->counts[ratio->denominator]);
    if (above || below)
        return tks_doubts[above > below ? above : below];
    return whole ? tks_spell(cell, tks_proportion(part, whole, 1000), 3, "") : "-";
}

/* With no node, their titles. */
TKS_PRINTER_ void tks_print_ratios(tks_printer *printer, const tks_watch_node *node) {
    char cell[TKS_CELL_BYTES];
    for (const tks_ratio *ratio = tks_counters.ratios;
         ratio < tks_counters.ratios + tks_counters.ratio_count; ratio++)
        if (tks_has_ratio(printer->watch, ratio))
            tks_print_cell(printer, ratio->name,
                           node ? tks_spell_ratio(cell, node, ratio) : ratio->name);
}

TKS_INLINE_ const char *tks_node_name(const tks_watch_node *node) {
    return *node->name ? node->name : "(named at run time)";
}

TKS_INLINE_ uint32_t tks_whole_probe(const tks_watch *watch) {
    return watch->time_cost.inner + watch->time_cost.outer;
}

TKS_PRINTER_ void tks_print_node(tks_printer *printer, const tks_watch_node *node, unsigned depth) {
    char cell[TKS_CELL_BYTES];
    const tks_watch *watch = printer->watch;
    uint64_t total = node->total > 0 ? (uint64_t)node->total : 0;
    tks_print_up_to(printer, 2 * depth);
    tks_print(printer, tks_node_name(node));
    if (tks_divide(&total, node->calls) < tks_whole_probe(watch)) {
        tks_print(printer, " ~");
        printer->has_short_scopes = true;
    }
    tks_print_up_to(printer, printer->name_width);
    tks_print_cell(printer, "", tks_spell(cell, node->calls, 0, ""));
    if (tks_watch_has_time(watch))
        tks_print_times(printer, node);
    tks_print_counts(printer, node);
    tks_print_ratios(printer, node);
    tks_print_char(printer, '\n');
}

/* Depth first, in the order of first calls. */
TKS_PRINTER_ const tks_watch_node *tks_node_after(const tks_watch_node *node, unsigned *depth) {
    if (node->child) {
        ++*depth;
        return node->child;
    }
    for (; node && !node->sibling; node = node->parent)
        --*depth;
    return node ? node->sibling : 0;
}

TKS_PRINTER_ void tks_print_titles(tks_printer *printer) {
    static const char *const titles[] = {"calls", "total", "self", "share", "min", "max"};
    tks_print(printer, "scope");
    tks_print_up_to(printer, printer->name_width);
    for (unsigned i = 0; i < (tks_watch_has_time(printer->watch) ? 6U : 1U); i++)
        tks_print_cell(printer, "", titles[i]);
    for (unsigned i = 0; i < printer->watch->counters; i++)
        tks_print_cell(printer, "", tks_counter_name(i));
    tks_print_ratios(printer, 0);
    tks_print_char(printer, '\n');
}

TKS_PRINTER_ void tks_print_notes(tks_printer *printer) {
    char cell[TKS_CELL_BYTES];
    const tks_watch *watch = printer->watch;
    if (watch->config.options & TKS_WATCH_RAW) {
        tks_print(printer, "Raw: the cost of the probes is left in.\n");
    } else if (tks_watch_has_time(watch) && watch->config.node_count) {
        tks_print(printer, "A probe costs ");
        tks_print(printer, tks_spell_time(cell, tks_watch_ns(watch, tks_whole_probe(watch))));
        tks_print(printer, ", which is taken out.\n");
    }
    if (printer->has_short_scopes)
        tks_print(printer, "~ Too short to trust: a call takes less than a probe.\n");
    if (watch->overflows) {
        tks_print(printer, tks_spell(cell, watch->overflows, 0, ""));
        tks_print(printer, " calls found no free node, and count as part of their callers.\n");
    }
    if (watch->config.node_count && !watch->nodes_used)
        tks_print(printer, "No scopes were seen. Build their files with TKS_STOPWATCH=1.\n");
    if (!watch->ns_per)
        tks_print(printer, "No times: set clock_hz, or call tks_start first.\n");
    if (watch->refused & TKS_WATCH_HIGH_PRIORITY)
        tks_print(printer, "High priority was refused.\n");
    if (watch->refused & TKS_WATCH_COLD_CACHE)
        tks_print(printer, "The caches could not be emptied.\n");
    if (watch->refused & TKS_WATCH_STEADY_CLOCK)
        tks_print(printer, "The clock's rate changed meanwhile, so the times are wrong.\n");
}

void tks_watch_print(const tks_watch *watch) {
    if (!watch->config.write || !watch->top.calls)
        return;
    tks_printer printer;
    printer.watch = watch;
    printer.name_width = sizeof "scope";
    printer.used = printer.column = 0;
    printer.has_short_scopes = false;
    unsigned depth = 0;
    for (const tks_watch_node *node = &watch->top; node; node = tks_node_after(node, &depth)) {
        unsigned width = 2 * depth + tks_text_width(tks_node_name(node)) + 2;
        printer.name_width = width > printer.name_width ? width : printer.name_width;
    }
    tks_print_titles(&printer);
    depth = 0;
    for (const tks_watch_node *node = &watch->top; node; node = tks_node_after(node, &depth))
        if (node->calls)
            tks_print_node(&printer, node, depth);
    tks_print_notes(&printer);
}
