#include "support/test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *scratch_folder;
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    if (getpid() == scratch_owner)
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static const char *lasting_path(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_intern_string(path);
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) {
        scratch_folder = g_dir_make_tmp("tickscope-test-XXXXXX", NULL);
        assert_non_null(scratch_folder);
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return lasting_path(scratch_folder, name);
}

const char *scratch_file(const char *name, const void *bytes, gssize size) {
    const char *path = scratch_path(name);
    unlink(path); /* GLib would write over the old bytes without truncating them */
    assert_true(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
    return path;
}

const char *corpus_path(const char *name) {
    const char *corpus = SOURCE_DIR "/../shared/corpus";
    if (!g_file_test(corpus, G_FILE_TEST_IS_DIR)) {
        printf("skipped: there is no corpus at %s\n", corpus);
        fflush(stdout);
        _exit(SKIPPED_STATUS);
    }
    return lasting_path(corpus, name);
}

void need_program(const char *program) {
    char *path = g_find_program_in_path(program);
    bool is_missing = !path;
    g_free(path);
    if (is_missing)
        skip();
}

Run run_program(const char *const *words) {
    Run run = {0};
    g_autoptr(GError) error = NULL;
    int status = 0;
    g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &run.out, &run.err,
                 &status, &error);
    assert_no_error(error);
    run.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    /* A sanitizer's exit status could pass for the one that a test expects. */
    if (strstr(run.err, "Sanitizer") || strstr(run.err, "runtime error:"))
        fail_msg("%s: %s", words[0], run.err);
    return run;
}

void run_clear(Run *run) {
    g_free(run->out);
    g_free(run->err);
    *run = (Run){0};
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in:\n%s", part, text);
}

void assert_no_error(const GError *error) {
    if (error)
        fail_msg("%s", error->message);
}

Json *json_parse(const char *text) {
    char message[256] = "";
    Json *json = yajl_tree_parse(text, message, sizeof message);
    if (!json)
        fail_msg("not JSON: %s", message);
    return json;
}

Json *json_of_program(const char *const *words) {
    g_auto(Run) run = run_program(words);
    if (run.status != 0)
        fail_msg("%s %s ended with %d: %s", words[0], words[1], run.status, run.err);
    return json_parse(run.out);
}

static Json *member_of_type(Json *object, const char *key, yajl_type type) {
    Json *member = yajl_tree_get(object, (const char *[]){key, NULL}, type);
    if (!member) {
        fail_msg("no member '%s' of the expected type", key);
        abort(); /* fail_msg() does not return, but does not say so */
    }
    return member;
}

Json *json_member(Json *object, const char *key) {
    return member_of_type(object, key, yajl_t_any);
}

int64_t json_int(Json *object, const char *key) {
    Json *member = member_of_type(object, key, yajl_t_number);
    assert_true(YAJL_IS_INTEGER(member));
    return member->u.number.i;
}

double json_number(Json *object, const char *key) {
    return member_of_type(object, key, yajl_t_number)->u.number.d;
}

const char *json_text(Json *object, const char *key) {
    return member_of_type(object, key, yajl_t_string)->u.string;
}

size_t json_length(Json *object, const char *key) {
    return member_of_type(object, key, yajl_t_array)->u.array.len;
}

Json *json_item(Json *object, const char *key, size_t index) {
    assert_true(index < json_length(object, key));
    return json_member(object, key)->u.array.values[index];
}

Json *json_named(Json *object, const char *key, const char *name) {
    for (size_t i = 0; i < json_length(object, key); i++)
        if (strcmp(json_text(json_item(object, key, i), "name"), name) == 0)
            return json_item(object, key, i);
    fail_msg("nothing named '%s' in '%s'", name, key);
    abort();
}
