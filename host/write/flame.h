/* A flame graph in SVG: of the samples if there are any, else of the spans. */
#ifndef WRITE_FLAME_H
#define WRITE_FLAME_H

#include "analyse/call_tree.h"
#include "base/output.h"

void flame_write(const CallTree *tree, const Catalog *catalog, const char *title, Output *output);

#endif
