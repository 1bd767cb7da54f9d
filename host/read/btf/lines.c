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
    if (lines->order)
        g_array_unref(lines->order);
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

void lines_survey(Lines *lines, const Input *input, HeaderHandler *on_header, void *data) {
    Lines pass = *lines;
    bool is_in_order = true;
    for (pass.time = INT64_MIN; pass.at < pass.end;) {
        int64_t before = pass.time;
        Text text = survey_line(&pass, input);
        is_in_order &= pass.time >= before;
        if (text.size && text.text[0] == '#')
            on_header(data, text_after(text, 1), pass.number);
    }
    if (is_in_order)
        return;
    lines->order = g_array_sized_new(false, false, sizeof(Place), (guint)pass.number);
    pass = *lines;
    for (pass.time = INT64_MIN; pass.at < pass.end;) {
        const char *at = pass.at;
        survey_line(&pass, input);
        Place place = {pass.time, at, pass.number};
        g_array_append_val(lines->order, place);
    }
    g_array_sort(lines->order, compare_places); /* which is stable */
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

bool lines_next(Lines *lines, Catalog *catalog, Line *line) {
    for (;;) {
        const Place *place = NULL;
        if (G_UNLIKELY(lines->order)) {
            if (lines->position == lines->order->len)
                return false;
            place = &g_array_index(lines->order, Place, lines->position++);
            lines->at = place->at;
            lines->number = place->number - 1;
        } else if (lines->at == lines->end) {
            return false;
        }
        Text text = take_line(lines);
        if (G_UNLIKELY(!text.size))
            continue;
        text.size -= text.text[text.size - 1] == '\r';
        unsigned count = split(lines, text, line->columns);
        Text time = line->columns[COLUMN_TIME];
        line->number = lines->number;
        if (G_LIKELY(take_time(lines, &time) && text_is_no_fraction(time) &&
                     count > COLUMN_ACTION)) {
            line->time = place ? place->time : lines->time;
            return lines->has_events = true;
        }
        complain(lines, catalog, text, line, count);
    }
}

double lines_progress(const Lines *lines) {
    return lines->order ? (double)lines->position / lines->order->len
                        : (double)(lines->at - lines->start) / (double)(lines->end - lines->start);
}
