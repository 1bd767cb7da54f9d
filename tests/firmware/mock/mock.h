/* For tests built with tickscope_mock_test(): the firmware recorder on the mock processor. */
#ifndef MOCK_MOCK_H
#define MOCK_MOCK_H

#include "firmware/decoded.h"

#include <tickscope.h>

/* The test program itself, which is the ELF file for what it records. */
const char *mock_elf(void);

/* Resets the processor, all but its clock, and starts recording in a new buffer of random bytes. */
void mock_start(size_t size, tks_mode mode, uint32_t clock_hz);

extern uint8_t *mock_buffer;
extern size_t mock_size;

/* Decodes a raw copy of the buffer as it is now. */
Decoded *mock_decode(void);

#endif
