/* A document as JSON that has its titles, types and tones, so the page can show any table. */
#ifndef SERVE_TYPED_JSON_H
#define SERVE_TYPED_JSON_H

#include "base/output.h"
#include "table/document.h"

/* An array of sections. A cell is null or [text, value, tone]; the value of a moment is relative
 * to `start`. */
void render_typed_json(const Document *document, int64_t start, Output *output);

#endif
