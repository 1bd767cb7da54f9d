#include "cli/html.h"

#include "base/error.h"
#include "cli/command.h"
#include "serve/html.h"

#include <unistd.h>

static char *html_path;

/* `--html a.tks b.tks` must not cost the user a trace. */
static bool may_be_replaced(const char *path) {
    g_autoptr(Input) input =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_open(path, NULL) : NULL;
    char first = '<';
    if (input)
        input_read(input, 0, &first, 1);
    return first == '<' || g_str_has_suffix(path, ".html");
}

gboolean cli_take_html(const char *option, const char *path, G_GNUC_UNUSED void *data,
                       GError **error) {
    g_free(html_path);
    html_path = g_strdup(path ? path : "-");
    if (!path && isatty(STDOUT_FILENO))
        return error_set(error, "name the page to write, as in %s report.html", option);
    return may_be_replaced(html_path) ||
           error_set(error, "%s would replace %s, which is not a page; name the page after %s",
                     option, path, option);
}

bool cli_html_is_printed(void) {
    return g_strcmp0(html_path, "-") == 0;
}

bool cli_write_html(Trace *trace, char **paths, ReportOptions options, const Document *verdict,
                    GError **error) {
    if (!html_path)
        return true;
    if (!trace_seek(trace, TRACE_START, error))
        return false;
    g_autoptr(Store) store = store_new(trace, paths, !cli_alters_trace(), error);
    g_autoptr(Session) session = store ? session_start(store, options, false, error) : NULL;
    g_autoptr(Output) output = session ? output_open(html_path, error) : NULL;
    return output && html_write(session, verdict, output, error) && output_commit(output, error);
}
