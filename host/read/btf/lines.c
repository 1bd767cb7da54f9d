#include "read/btf/lines.h"

#include <inttypes.h>

enum {
    SAMPLE_SIZE = 1 << 16,
    LINES_PER_TRIM = 1 << 16,
    QUOTED_LIMIT = 40
};

typedef struct {
    int64_t time;
    const char *at;
    uint64_t number;
} Place;

static inline Text take_line(Lines *lines) {
    const char *start = lines->at;
    const char *end = memchr(start, lines->line_end, (size_t)(lines->end - start));
    lines->at = end ? end + 1 : lines->end;
    lines->number++;
    return (Text){start, (size_t)((end ? end : lines->end) - start)};
}

static bool is_filler(char c) {
    return (uint8_t)c <= ' ' || c == '"' || c == ',' || c == ';';
}

/* Without the quotes and empty cells that a spreadsheet adds. */
static Text bare(Text text) {
    while (text.size && is_filler(text.text[0]))
        text = text_after(text, 1);
    while (text.size && is_filler(text.text[text.size - 1]))
        text.size--;
    return text;
}

static char find_separator(Lines lines) {
    while (lines.at < lines.end) {
        Text text = take_line(&lines);
        Text content = bare(text);
        for (const char *separator = ",;\t|";
             *separator && content.size && g_ascii_isdigit(content.text[0]); separator++) {
            size_t count = 0;
            for (size_t i = 0; i < text.size; i++)
                count += text.text[i] == *separator;
            if (count >= COLUMN_ACTION)
                return *separator;
        }
    }
    return ',';
}

Lines lines_of(GBytes *text) {
    size_t size = g_bytes_get_size(text);
    const char *start = size ? g_bytes_get_data(text, NULL) : "";
    Lines lines = {.start = start, .at = start, .end = start + size};
    lines.line_end = memchr(start, '\n', MIN(size, SAMPLE_SIZE)) ? '\n' : '\r';
    lines.separators += (uint8_t)find_separator(lines);
    return lines;
}

void lines_clear(Lines *lines) {
    if (!lines->late)
        return;
    g_array_unref(lines->late);
    g_array_unref(lines->late_numbers);
}

/* Leaves what follows the number. RTFParallella prints its times as signed 32-bit numbers. */
__attribute__((always_inline)) static inline bool take_time(Lines *lines, Text *text) {
    bool is_negative = text->size && text->text[0] == '-';
    uint64_t digits = 0;
    *text = text_after(*text, is_negative);
    if (!text_take_digits(text, &digits) || digits > INT64_MAX / 2)
        return false;
    int64_t time = is_negative ? -(int64_t)digits : (int64_t)digits;
    if (G_UNLIKELY(is_negative || lines->is_wrapping)) {
        lines->is_wrapping |= lines->time > INT32_MAX / 2 && lines->time <= INT32_MAX;
        if (lines->is_wrapping)
            time = lines->time + (int32_t)((uint64_t)time - (uint64_t)lines->time);
    }
    lines->time = time;
    return true;
}

static int compare_places(const void *left, const void *right) {
    const Place *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

/* A line with no time keeps its place after the one before it. */
static inline Text survey_line(Lines *lines, const Input *input) {
    Text text = take_line(lines);
    if (G_UNLIKELY(!text.size || (uint8_t)(text.text[0] - '0') > 9))
        text = bare(text);
    Text rest = text;
    take_time(lines, &rest);
    if (lines->number % LINES_PER_TRIM == 0)
        input_trim(input);
    return text;
}

static void note_late_line(Lines *lines, Place place) {
    if (!lines->late) {
        lines->late = g_array_new(false, false, sizeof(Place));
        lines->late_numbers = g_array_new(false, false, sizeof(uint64_t));
    }
    g_array_append_val(lines->late, place);
    g_array_append_val(lines->late_numbers, place.number);
}

void lines_survey(Lines *lines, const Input *input, HeaderHandler *on_header, void *data) {
    Lines pass = *lines;
    int64_t latest = pass.time = INT64_MIN;
    while (pass.at < pass.end) {
        const char *at = pass.at;
        Text text = survey_line(&pass, input);
        if (G_UNLIKELY(pass.time < latest))
            note_late_line(lines, (Place){pass.time, at, pass.number});
        latest = MAX(latest, pass.time);
        if (text.size && text.text[0] == '#')
            on_header(data, text_after(text, 1), pass.number);
    }
    if (lines->late)
        g_array_sort(lines->late, compare_places); /* which is stable */
}

static inline Text tidy(Text cell) {
    if (G_LIKELY(!cell.size ||
                 ((uint8_t)cell.text[0] > '"' && (uint8_t)cell.text[cell.size - 1] > '"')))
        return cell;
    cell = text_trim(cell);
    if (cell.size >= 2 && cell.text[0] == '"' && cell.text[cell.size - 1] == '"')
        cell = text_trim((Text){cell.text + 1, cell.size - 2});
    return cell;
}

/* A bit for each of the first 64 bytes that is the separator. */
static inline uint64_t find_separators(const char *at, size_t size, Bytes separators) {
    const Bytes weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint64_t sum_of_bytes = UINT64_C(0x0101010101010101);
    uint64_t found = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 64; i += sizeof(Bytes)) {
        Bytes bytes;
        uint64_t halves[2];
        memcpy(&bytes, at + i, sizeof bytes);
        bytes = (Bytes)(bytes == separators) & weights;
        memcpy(halves, &bytes, sizeof bytes);
        found |= (halves[0] * sum_of_bytes >> 56 | halves[1] * sum_of_bytes >> 56 << 8) << i;
    }
    return size < 64 ? found & ((UINT64_C(1) << size) - 1) : found;
}

/* Returns how many columns there are. The note runs to the end of the line. */
static inline unsigned split(const Lines *lines, Text text, Text columns[COLUMNS]) {
    const char *at = text.text, *end = text.text + text.size;
    unsigned count = 0;
    uint64_t found = lines->end - at >= 64 ? find_separators(at, text.size, lines->separators) : 0;
#pragma GCC unroll 7
    for (; count < COLUMN_NOTE; count++, found &= found - 1) {
        const char *next = found ? text.text + __builtin_ctzll(found)
                                 : memchr(at, lines->separators[0], (size_t)(end - at));
        if (!next)
            break;
        columns[count] = tidy((Text){at, (size_t)(next - at)});
        at = next + 1;
    }
    Text last = {at, (size_t)(end - at)};
    columns[COLUMN_NOTE] = (Text){end, 0};
    columns[count] = count == COLUMN_NOTE ? bare(last) : tidy(last);
    return count + 1;
}

static void complain(const Lines *lines, Catalog *catalog, Text text, const Line *line,
                     unsigned count) {
    text = bare(text);
    if (!catalog || !text.size || text.text[0] == '#')
        return;
    Text time = line->columns[COLUMN_TIME];
    Text instance = count > COLUMN_ACTION ? line->columns[COLUMN_INSTANCE] : text_from("none");
    if (!lines->has_events && instance.size && g_ascii_isalpha(instance.text[0]))
        catalog_warn(catalog, "line %" PRIu64 ": skipped as a title: %.*s", line->number,
                     (int)MIN(text.size, QUOTED_LIMIT), text.text);
    else if (count <= COLUMN_ACTION)
        catalog_damage(catalog, "line %" PRIu64 ": an event has 7 or 8 columns, and this has %u",
                       line->number, count);
    else
        catalog_damage(catalog,
                       "line %" PRIu64 ": the time '%.*s' is not a whole number in plain digits",
                       line->number, (int)MIN(time.size, QUOTED_LIMIT), time.text);
}

/* False if the next line is no event. */
static bool take_event(Lines *lines, Catalog *catalog, Line *line) {
    Text text = take_line(lines);
    if (G_UNLIKELY(!text.size))
        return false;
    text.size -= text.text[text.size - 1] == '\r';
    unsigned count = split(lines, text, line->columns);
    Text time = line->columns[COLUMN_TIME];
    line->start = text.text;
    line->number = lines->number;
    if (G_LIKELY(take_time(lines, &time) && text_is_no_fraction(time) && count > COLUMN_ACTION)) {
        line->time = lines->time;
        return lines->has_events = true;
    }
    complain(lines, catalog, text, line, count);
    return false;
}

static bool next_in_order(Lines *lines, Catalog *catalog, Line *line) {
    while (lines->at < lines->end) {
        if (G_UNLIKELY(lines->late) && lines->late_passed < lines->late->len &&
            g_array_index(lines->late_numbers, uint64_t, lines->late_passed) == lines->number + 1) {
            lines->late_passed++;
            take_line(lines);
        } else if (take_event(lines, catalog, line)) {
            return true;
        }
    }
    return false;
}

/* At equal times the line in order goes first, since it is also the earlier in the file. */
bool lines_next(Lines *lines, Catalog *catalog, Line *line) {
    for (;;) {
        bool has_line = next_in_order(lines, catalog, line);
        if (G_LIKELY(!lines->late) || lines->late_taken == lines->late->len)
            return has_line;
        const Place *place = &g_array_index(lines->late, Place, lines->late_taken);
        if (has_line && line->time <= place->time)
            return true;
        if (has_line) { /* it is read again after the late one */
            lines->at = line->start;
            lines->number--;
        }
        Lines visit = *lines;
        visit.at = place->at;
        visit.number = place->number - 1;
        lines->late_taken++;
        if (take_event(&visit, catalog, line)) {
            line->time = place->time;
            return true;
        }
    }
}

double lines_progress(const Lines *lines) {
    return (double)(lines->at - lines->start) / (double)(lines->end - lines->start);
}
