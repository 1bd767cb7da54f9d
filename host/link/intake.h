/* Turns what a port yields into events, whichever of the live formats it proves to be in. */
#ifndef LINK_INTAKE_H
#define LINK_INTAKE_H

#include "read/link/reader.h"

typedef enum {
    INTAKE_UNKNOWN, /* until a frame, or SystemView's sync, has been seen */
    INTAKE_STREAM,
    INTAKE_SYSTEMVIEW,
    INTAKE_COPIES /* of the recorder's buffer */
} IntakeFormat;

typedef struct Intake Intake;

/* The options must outlast it. */
Intake *intake_new(IntakeFormat format, Catalog *catalog, const ReadOptions *options,
                   GError **error);
void intake_free(Intake *intake);

/* Give more only once intake_next has left its batch empty. */
bool intake_feed(Intake *intake, const GByteArray *bytes, GError **error);
void intake_end(Intake *intake);

/* The next events, which hold until the next call: none when more bytes are needed. */
const Batch *intake_next(Intake *intake, GError **error);

IntakeFormat intake_format(const Intake *intake);
LinkFigures intake_figures(const Intake *intake);
uint32_t intake_systemview_modules(const Intake *intake);

#endif
