/* What the tests of the readers share. */
#ifndef READ_READING_H
#define READ_READING_H

#include "machine/machine.h"
#include "read/open.h"
#include "support/script.h"

/* Each fails the test if the trace does not open. Null ends the paths. */
Trace *open_traces(const char *const *paths, const ReadOptions *options);
#define OPEN(options, ...) open_traces((const char *const[]){__VA_ARGS__, NULL}, options)
Json *report_of(const char *path);

/* A line for each event but EVENT_META, such as "120 switch led": its time, kind and name, then
 * whichever it has of its detail, value, other and arguments. A made-up event ends in " *". */
char *story_of(Trace *trace);
char *story_of_events(const Catalog *catalog, const Event *events, size_t count);
void assert_story(const char *path, const ReadOptions *options, const char *expected);
/* That the file opens, and that one of its problems has this text. */
void assert_problem(const char *path, const ReadOptions *options, const char *part);
/* That it does not open, with this text in the error. */
void assert_refused(const char *path, const ReadOptions *options, const char *part);

/* A scratch file of the bytes written in hexadecimal, with blanks between them. */
const char *hex_file(const char *name, const char *hex);

/* The rows of a corpus table after its heading, each a GStrv. */
GPtrArray *corpus_table(const char *name);

/* Figures by subject and metric, as in an expected.tsv. One that was never added is "0". */
typedef GHashTable Figures;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figures, g_hash_table_unref)
Figures *figures_new(void);
void figures_set(Figures *figures, const char *subject, const char *metric, const char *value);
void figures_add(Figures *figures, const char *subject, const char *metric, int64_t amount);
int64_t figures_get(Figures *figures, const char *subject, const char *metric);
/* Keeps the least, or the greatest, of the values given. */
void figures_bound(Figures *figures, const char *subject, const char *metric, int64_t value,
                   bool is_least);

/* Holds every row of the table against what `measure` finds for its file. A figure set to
 * FIGURE_UNKNOWABLE is passed over. */
#define FIGURE_UNKNOWABLE "-"
void assert_corpus_figures(const char *folder, void (*measure)(const char *path, Figures *figures));

#endif
