/* The page is index.html with the style sheet, the modules and an excerpt of the trace inside it.
 */
#include "serve/html.h"

#include "serve/assets.h"
#include "serve/snapshot.h"
#include "table/render.h"

#define RESOURCES_BEGIN "<!-- resources -->\n"
#define RESOURCES_END "<!-- /resources -->\n"
#define BODY "<body>\n"

static char *data_address(const char *type, const char *text) {
    g_autofree char *base64 = g_base64_encode((const guchar *)text, strlen(text));
    return g_strdup_printf("data:%s;base64,%s", type, base64);
}

/* A module with a data address has no folder, so its imports go by name through a map. */
static char *import_map(void) {
    GString *map = g_string_new("{\"imports\":{");
    for (const Asset *asset = assets; asset->name; asset++) {
        if (!g_str_has_suffix(asset->name, ".js"))
            continue;
        g_autoptr(GString) module = g_string_new(asset->text);
        g_string_replace(module, "from './", "from 'viewer/", 0);
        g_autofree char *address = data_address("text/javascript", module->str);
        g_string_append_printf(map, "\"viewer/%s\":\"%s\",", asset->name, address);
    }
    return g_string_free(g_string_append(g_string_truncate(map, map->len - 1), "}}"), false);
}

/* As a content security policy names an inline script. */
static char *hash_of(const char *text) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static void put_resources(Output *output) {
    g_autofree char *map = import_map();
    g_autofree char *map_hash = hash_of(map);
    g_autofree char *icon = data_address("image/svg+xml", asset_find("icon.svg")->text);
    g_autofree char *style = data_address("text/css", asset_find("style.css")->text);
    output_printf(output,
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "script-src data: 'sha256-%s'; style-src data:; img-src data:; base-uri 'none'; "
                  "form-action 'none'; require-trusted-types-for 'script'\">\n"
                  "<link rel=\"icon\" href=\"%s\">\n<link rel=\"stylesheet\" href=\"%s\">\n"
                  "<script type=\"importmap\">%s</script>\n"
                  "<script type=\"module\" src=\"data:text/javascript,import'viewer/main.js'\">"
                  "</script>\n",
                  map_hash, icon, style, map);
}

/* CI servers often show an artefact with scripts turned off. The page removes this as it starts. */
static void put_as_text(Output *output, const Document *verdict, const Document *report) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Output) plain = output_to_string(text);
    TextStyle style = {.width = 160, .row_limit = 100};
    if (verdict) {
        render_text(verdict, plain, style);
        output_char(plain, '\n');
    }
    render_text(report, plain, style);
    output_flush(plain);
    g_autofree char *escaped = g_markup_escape_text(text->str, -1);
    output_printf(output, "<pre id=\"plain\">%s</pre>\n", escaped);
}

bool html_write(Session *session, const Document *verdict, Output *output, GError **error) {
    session_wait(session);
    const char *page = asset_find("index.html")->text;
    const char *head_rest = strstr(page, RESOURCES_END) + strlen(RESOURCES_END);
    const char *body = strstr(page, BODY) + strlen(BODY);
    output_bytes(output, page, (size_t)(strstr(page, RESOURCES_BEGIN) - page));
    put_resources(output);
    output_text(output, "<script type=\"text/plain\" id=\"embedded\">");
    if (!snapshot_write(session, verdict, output, error))
        return false;
    output_text(output, "</script>\n");
    output_bytes(output, head_rest, (size_t)(body - head_rest));
    put_as_text(output, verdict, session->report);
    output_text(output, body);
    return true;
}
