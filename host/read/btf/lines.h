/* The event lines of a BTF file in time order, split into columns. It takes the file as editors
 * and spreadsheets save it: any line end, separator, padding and quoting. */
#ifndef READ_BTF_LINES_H
#define READ_BTF_LINES_H

#include "read/text_input.h"
#include "trace/catalog.h"

typedef enum {
    COLUMN_TIME,
    COLUMN_SOURCE,
    COLUMN_SOURCE_INSTANCE,
    COLUMN_TYPE,
    COLUMN_TARGET,
    COLUMN_INSTANCE,
    COLUMN_ACTION,
    COLUMN_NOTE,
    COLUMNS
} BtfColumn;

typedef struct {
    const char *start;
    uint64_t number;
    int64_t time; /* in the file's unit */
    Text columns[COLUMNS];
} Line;

typedef uint8_t Bytes __attribute__((vector_size(16), aligned(1)));

typedef struct {
    const char *start, *at, *end;
    char line_end;
    Bytes separators; /* the same byte throughout */
    uint64_t number;
    int64_t time;
    bool is_wrapping; /* times are signed 32-bit numbers that have overflowed */
    bool has_events;
    /* The lines that come after one with a later time; both are null when there are none. */
    GArray *late, *late_numbers; /* their places by time, and their numbers in the file's order */
    guint late_taken, late_passed;
} Lines;

/* Is given a line that starts with '#', without that. */
typedef void HeaderHandler(void *data, Text header, uint64_t number);

Lines lines_of(GBytes *text);
void lines_clear(Lines *lines);

/* Goes through the whole file once, for its header lines and for the order of its events. */
void lines_survey(Lines *lines, const Input *input, HeaderHandler *on_header, void *data);
/* False at the end. Lines that are not events are reported to the catalog, if there is one. */
bool lines_next(Lines *lines, Catalog *catalog, Line *line);
double lines_progress(const Lines *lines);

#endif
