#include "link/intake.h"

#include "read/native/image.h"
#include "read/systemview/decoder.h"
#include "read/systemview/protocol.h"

/* SystemView's bytes are decoded this many at a time, which keeps a batch in the nearest cache. */
#define SYSTEMVIEW_PIECE 2048

struct Intake {
    IntakeFormat format;
    Catalog *catalog;
    const ReadOptions *options;
    LinkReader *link;
    SysviewDecoder *systemview;
    Source *image;
    History history;
    GByteArray *kept; /* a copy of the buffer, or bytes that are or may be SystemView's */
    size_t taken;     /* of those */
    bool must_finish, must_restart;
    Batch batch, borrowed;
};

static bool settle(Intake *intake, IntakeFormat format, GError **error) {
    static const char *const titles[] = {[INTAKE_STREAM] = "a drained stream",
                                         [INTAKE_SYSTEMVIEW] = "SystemView",
                                         [INTAKE_COPIES] = "the recorder's buffer"};
    intake->format = format;
    catalog_set_fact(intake->catalog, "format", titles[format]);
    if (format == INTAKE_SYSTEMVIEW)
        intake->systemview = sysview_decoder_new(intake->catalog, intake->options, error);
    return format != INTAKE_SYSTEMVIEW || intake->systemview;
}

Intake *intake_new(IntakeFormat format, Catalog *catalog, const ReadOptions *options,
                   GError **error) {
    Intake *intake = g_new(Intake, 1);
    *intake = (Intake){.catalog = catalog,
                       .options = options,
                       .link = link_reader_new(catalog, options, true),
                       .kept = g_byte_array_sized_new(1)};
    if (format != INTAKE_UNKNOWN && !settle(intake, format, error))
        g_clear_pointer(&intake, intake_free);
    return intake;
}

static void close_image(Source *image) {
    image->close(image);
}

void intake_free(Intake *intake) {
    if (!intake)
        return;
    link_reader_free(intake->link);
    sysview_decoder_free(intake->systemview);
    g_clear_pointer(&intake->image, close_image);
    g_byte_array_unref(intake->kept);
    batch_clear(&intake->batch);
    g_free(intake);
}

static bool feed_copy(Intake *intake, GError **error) {
    const GByteArray *copy = intake->kept;
    if (intake->image && image_renew(intake->image, copy->data, copy->len, intake->catalog))
        return true;
    intake->must_restart = intake->image != NULL;
    g_clear_pointer(&intake->image, close_image);
    intake->image = image_follow(copy->data, copy->len, intake->catalog, intake->options,
                                 &intake->history, error);
    return intake->image != NULL;
}

bool intake_feed(Intake *intake, const GByteArray *bytes, GError **error) {
    if (intake->format <= INTAKE_STREAM) {
        link_reader_set_time(intake->link, g_get_monotonic_time());
        link_reader_feed(intake->link, bytes->data, bytes->len);
    }
    if (intake->format == INTAKE_STREAM)
        return true;
    g_byte_array_remove_range(intake->kept, 0, (guint)intake->taken);
    g_byte_array_append(intake->kept, bytes->data, bytes->len);
    intake->taken = intake->format == INTAKE_COPIES ? intake->kept->len : 0;
    return intake->format != INTAKE_COPIES || feed_copy(intake, error);
}

void intake_end(Intake *intake) {
    intake->must_finish = true;
    if (intake->format <= INTAKE_STREAM)
        link_reader_end(intake->link);
}

/* Frames have a check, so they are tried first. */
static bool recognise(Intake *intake, GError **error) {
    static const uint8_t sync[] = {[SYSVIEW_SYNC_ZEROS] = SYSVIEW_TRACE_START};
    const GByteArray *kept = intake->kept;
    if (link_reader_figures(intake->link).frames > 0)
        return settle(intake, INTAKE_STREAM, error);
    if (memmem(kept->data, kept->len, sync, sizeof sync))
        return settle(intake, INTAKE_SYSTEMVIEW, error);
    intake->taken = kept->len - MIN(kept->len, sizeof sync);
    return true;
}

static void next_of_systemview(Intake *intake) {
    while (intake->batch.count == 0 && intake->taken < intake->kept->len) {
        size_t size = MIN(intake->kept->len - intake->taken, SYSTEMVIEW_PIECE);
        sysview_decoder_feed(intake->systemview, intake->kept->data + intake->taken, size,
                             &intake->batch);
        intake->taken += size;
    }
    if (intake->batch.count == 0 && intake->must_finish) {
        sysview_decoder_finish(intake->systemview, &intake->batch);
        intake->must_finish = false;
    }
}

static const Batch *next_of_copy(Intake *intake) {
    if (intake->must_restart)
        history_restart(&intake->history, false, &intake->batch);
    intake->must_restart = false;
    if (intake->batch.count || !intake->image)
        return &intake->batch;
    intake->borrowed.count = intake->image->next(intake->image, &intake->borrowed.events);
    return &intake->borrowed;
}

const Batch *intake_next(Intake *intake, GError **error) {
    batch_empty(&intake->batch);
    if (intake->format == INTAKE_COPIES)
        return next_of_copy(intake);
    if (intake->format <= INTAKE_STREAM && !link_reader_next(intake->link, &intake->batch, error))
        return NULL;
    if (intake->format == INTAKE_UNKNOWN && !recognise(intake, error))
        return NULL;
    if (intake->format == INTAKE_SYSTEMVIEW)
        next_of_systemview(intake);
    return &intake->batch;
}

IntakeFormat intake_format(const Intake *intake) {
    return intake->format;
}

LinkFigures intake_figures(const Intake *intake) {
    return intake->format <= INTAKE_STREAM ? link_reader_figures(intake->link) : (LinkFigures){0};
}

uint32_t intake_systemview_modules(const Intake *intake) {
    return intake->systemview ? sysview_decoder_modules(intake->systemview) : 0;
}
