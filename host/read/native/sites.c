/* The table of sites, and the values of their arguments. */
#include "read/native/state.h"

static tks_arg_type arg_type(const Site *site, unsigned index) {
    return index < TKS_MAX_ARGS ? site->types >> (TKS_ARG_BITS * index) & TKS_ARG_MASK
                                : TKS_ARG_NONE;
}

const Site *decoder_site(const Decoder *decoder, uint32_t id) {
    uint32_t index = id - TKS_ID_SITE;
    const Site *site =
        index < decoder->sites->len ? &g_array_index(decoder->sites, Site, index) : NULL;
    return site && site->label ? site : NULL;
}

bool decoder_knows_site(const Decoder *decoder, uint32_t id) {
    return decoder_site(decoder, id) != NULL;
}

bool decoder_has_spans_in(const Decoder *decoder, const char *category) {
    for (guint i = 0; i < decoder->sites->len; i++) {
        const Site *site = &g_array_index(decoder->sites, Site, i);
        uint32_t kind = site->kind & ~(uint32_t)TKS_NAMED_AT_RUN_TIME;
        if ((kind == TKS_KIND_BEGIN || kind == TKS_KIND_ZONE) &&
            strcmp(decoder->catalog->labels[site->label].category, category) == 0)
            return true;
    }
    return false;
}

/* Splits the source text of an argument list at its own commas. */
static void read_keys(Catalog *catalog, Site *site, const char *text) {
    unsigned count = 0;
    int depth = 0;
    char quote = 0;
    for (const char *start = text; count < TKS_MAX_ARGS; text++) {
        if (*text == '\0' || (*text == ',' && depth == 0 && !quote)) {
            start += strspn(start, " ");
            site->keys[count++] = catalog_text(catalog, start, text - start);
            start = text + 1;
            if (*text == '\0')
                return;
        } else if (quote) {
            if (*text == '\\' && text[1])
                text++;
            else if (*text == quote)
                quote = 0;
        } else if (strchr("\"'", *text)) {
            quote = *text;
        } else {
            depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
        }
    }
}

/* The host's printf is wider than a 32-bit target's, so it must be told which arguments the
 * format takes as unsigned, and which as pointers. */
static void read_conversions(Site *site, const char *format) {
    unsigned index = 0;
    while (index < TKS_MAX_ARGS && (format = strchr(format, '%'))) {
        size_t length = strspn(++format, "-+ #'0123456789.*hlLjzt");
        for (; length > 0; length--)
            index += *format++ == '*';
        if (*format == '\0' || index >= TKS_MAX_ARGS)
            return;
        site->unsigned_args |= (uint32_t)(strchr("ouxX", *format) != NULL) << index;
        site->pointer_args |= (uint32_t)(*format == 'p') << index;
        index += *format++ != '%';
    }
}

static QuickEvent quick_event(const Site *site) {
    if (site->types == 0 && site->kind == TKS_KIND_BEGIN)
        return (QuickEvent){site->label, EVENT_SPAN_BEGIN, 0};
    if (site->types == 0 && site->kind == TKS_KIND_INSTANT)
        return (QuickEvent){site->label, EVENT_INSTANT, INSTANT_CONTEXT};
    return (QuickEvent){0};
}

bool decoder_add_site(Decoder *decoder, const SiteInfo *info) {
    uint32_t limit = decoder->id_bits == DECODER_WIDE ? CATALOG_LIMIT / 4 : 1U << decoder->id_bits;
    if (info->id < TKS_ID_SITE || info->id >= limit)
        return false;
    if (decoder_knows_site(decoder, info->id))
        return true;
    if (info->kind == TKS_KIND_NAME)
        decoder_state_contract(decoder, info->name);
    Site site = {.kind = info->kind, .types = info->types};
    bool is_log = info->kind >= TKS_KIND_LOG_INFO && info->kind <= TKS_KIND_LOG_ERROR;
    g_autofree char *name = g_strdup(info->name);
    char *keys = is_log ? NULL : strchr(name, TKS_LABELS_MARK[0]);
    if (keys) {
        *keys = '\0';
        read_keys(decoder->catalog, &site, keys + 1);
    }
    if (is_log)
        read_conversions(&site, name);
    Label label = {
        .name = name, .file = info->file, .category = info->category, .line = info->line};
    bool is_function = info->kind == TKS_KIND_FUNCTION;
    site.kind = is_function ? TKS_KIND_BEGIN : site.kind;
    site.label =
        is_function ? decoder_function_label(decoder, info) : catalog_site(decoder->catalog, label);
    if (info->id >= decoder->quick->len) {
        g_array_set_size(decoder->quick, info->id + 1);
        g_array_set_size(decoder->sites, info->id + 1 - TKS_ID_SITE);
    }
    g_array_index(decoder->sites, Site, info->id - TKS_ID_SITE) = site;
    g_array_index(decoder->quick, QuickEvent, info->id) = quick_event(&site);
    return true;
}

Arg site_arg(const Site *site, unsigned index, Payload *payload) {
    Arg arg = {.type = ARG_UINT, .key = ""};
    tks_arg_type type = arg_type(site, index);
    if (type == TKS_ARG_NONE) {
        payload->is_short = true;
        return arg;
    }
    if (site->keys[index])
        arg.key = site->keys[index];
    if (type == TKS_ARG_TEXT) {
        arg.type = ARG_TEXT;
        arg.text = payload_text(payload);
        return arg;
    }
    arg.value = (int64_t)(type >= TKS_ARG_I64 ? payload_long(payload) : payload_word(payload));
    if (type == TKS_ARG_F32) {
        float real;
        memcpy(&real, &(uint32_t){(uint32_t)arg.value}, sizeof real);
        arg.real = real;
    }
    if (type == TKS_ARG_F32 || type == TKS_ARG_F64) {
        arg.type = ARG_REAL;
    } else if (site->pointer_args >> index & 1) {
        arg.type = ARG_POINTER;
    } else if ((type == TKS_ARG_I32 || type == TKS_ARG_I64) &&
               !(site->unsigned_args >> index & 1)) {
        arg.type = ARG_INT;
        arg.value = type == TKS_ARG_I32 ? (int32_t)arg.value : arg.value;
    }
    return arg;
}

const uint8_t *site_args(Decoder *decoder, const Site *site, unsigned first, Payload *payload,
                         Batch *batch) {
    if (arg_type(site, first) == TKS_ARG_NONE)
        return NULL;
    args_reset(decoder->args);
    for (unsigned index = first; arg_type(site, index) != TKS_ARG_NONE; index++) {
        Arg arg = site_arg(site, index, payload);
        if (arg.type == ARG_TEXT)
            args_add_text(decoder->args, arg.key, arg.text, -1);
        else if (arg.type == ARG_REAL)
            args_add_real(decoder->args, arg.key, arg.real);
        else
            args_add_integer(decoder->args, arg.key, arg.type, arg.value);
    }
    return batch_keep_args(batch, decoder->args->data);
}
