/* Graphs of load, which are summed from other tracks when they are asked for. */
#ifndef SERVE_LOAD_H
#define SERVE_LOAD_H

#include "serve/picture.h"

/* Adds the track of one core, or for lane 0 of all: the mean number that were busy. */
void load_add(Index *index, Cursor *cursor, PictureQuery query, Id lane, Block *picture);

#endif
