/* What every test program uses: cmocka, scratch files, the corpus and the tool. */
#ifndef SUPPORT_TEST_H
#define SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <stdbool.h>
#include <yajl/yajl_tree.h>

#define TOOL_PATH (BUILD_DIR "/tickscope")
#define SKIPPED_STATUS 77 /* of a test program that cannot run here */
#define TEST(name) static void name(G_GNUC_UNUSED void **state)

/* A path in a folder that is removed when the test program ends. The string lasts until then. */
const char *scratch_path(const char *name);
/* Writes that file and returns its path. A negative size means that the bytes end in a zero. */
const char *scratch_file(const char *name, const void *bytes, gssize size);

/* A path in the third-party corpus beside the project. If that is missing, the test program
 * ends and is reported as skipped, so keep tests that need it in a program of their own. */
const char *corpus_path(const char *name);

typedef struct {
    int status; /* the exit status, or 128 plus the signal */
    char *out, *err;
} Run;

/* Skips the test if that program is not on the path. */
void need_program(const char *program);

/* Runs a program to its end. Null ends the words. */
Run run_program(const char *const *words);
#define RUN(...) run_program((const char *const[]){__VA_ARGS__, NULL})
#define RUN_TOOL(...) RUN((TOOL_PATH), __VA_ARGS__)
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

void assert_contains(const char *text, const char *part);
void assert_no_error(const GError *error);

typedef struct yajl_val_s Json;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, yajl_tree_free)

/* Each fails the test when what it looks for is not there. */
Json *json_parse(const char *text);
Json *json_of_program(const char *const *words); /* which must end with status 0 */
#define TOOL_JSON(...) \
    json_of_program((const char *const[]){(TOOL_PATH), __VA_ARGS__, "--json", NULL})
Json *json_member(Json *object, const char *key);
int64_t json_int(Json *object, const char *key);
double json_number(Json *object, const char *key);
const char *json_text(Json *object, const char *key);
size_t json_length(Json *object, const char *key);
Json *json_item(Json *object, const char *key, size_t index);
/* The first item of the array `key` whose "name" is that. */
Json *json_named(Json *object, const char *key, const char *name);

#endif
