/* The numbers in a trace are the compiler's, so the enum is read as C: rusEFI's own script drops
 * a name that has a comment after it, and shifts all the rest. */
#include "base/error.h"
#include "read/rusefi/rusefi.h"
#include "read/text_input.h"

/* No-break spaces, as in code copied from a web page, go too. */
static char *without_comments(const char *code) {
    g_autoptr(GRegex) comment = g_regex_new("//[^\\r\\n]*|/\\*.*?(?:\\*/|\\z)|\u00A0",
                                            G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(comment, code, -1, 0, " ", 0, NULL);
}

static char *body_of_enum(const char *code) {
    g_autoptr(GRegex) pattern =
        g_regex_new("\\benum\\s+(?:class\\s+)?PE\\b[^{;]{0,200}\\{([^}]*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, code, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

bool rusefi_load_names(const char *header_path, Catalog *catalog, const char *names[RUSEFI_EVENTS],
                       GError **error) {
    g_autofree char *text = text_of_file(header_path, error);
    if (!text)
        return false;
    g_autofree char *code = without_comments(text);
    g_autofree char *body = code ? body_of_enum(code) : NULL;
    if (!body)
        return error_set(error, "%s has no 'enum class PE'", header_path);
    if (strchr(body, '#'))
        return error_set(error,
                         "%s: the PE enum has preprocessor lines; give the output of 'cpp -P'",
                         header_path);
    g_auto(GStrv) items = g_strsplit(body, ",", -1);
    uint64_t number = 0;
    for (char **item = items; *item; item++) {
        char *equals = strchr(*item, '='), *end = NULL;
        if (equals) {
            *equals = 0;
            number = g_ascii_strtoull(g_strstrip(equals + 1), &end, 0);
        }
        if (equals && (*end || end == equals + 1))
            return error_set(error, "%s: the value of %s is not a plain number", header_path,
                             g_strstrip(*item));
        if (g_strstrip(*item)[strspn(*item, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_")])
            return error_set(error, "%s: '%.40s' in the PE enum is not a name; is a comma missing?",
                             header_path, *item);
        if (**item && number < RUSEFI_EVENTS)
            names[number++] = catalog_text(catalog, *item, -1);
    }
    return true;
}
