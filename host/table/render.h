/* The ways to show a document. */
#ifndef TABLE_RENDER_H
#define TABLE_RENDER_H

#include "base/output.h"
#include "table/document.h"

typedef struct {
    size_t width;     /* in columns; long names are shortened to fit */
    size_t row_limit; /* for each table; 0 shows all */
    bool has_colour;
    bool keeps_names_whole;
    bool hides_hints; /* about options */
} TextStyle;

void render_text(const Document *document, Output *output, TextStyle style);
/* GitHub's flavour. A row limit of 0 shows all. */
void render_markdown(const Document *document, Output *output, size_t row_limit);
void render_json(const Document *document, Output *output);

#endif
