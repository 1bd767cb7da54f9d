/* Build options and their defaults. Set them with -D, or in a tickscope_config.h on the include
 * path, alike for every file. The clock options are in ports/clocks.h. */
#ifndef TICKSCOPE_OPTIONS_H
#define TICKSCOPE_OPTIONS_H

#if defined(__has_include)
#if __has_include("tickscope_config.h")
#include "tickscope_config.h"
#endif
#endif

/* 0 compiles every call away. */
#ifndef TKS_ENABLED
#define TKS_ENABLED 1
#endif

/* 1 writes short records in place, with no call: more flash, fewer instructions. */
#ifndef TKS_INLINE
#define TKS_INLINE 0
#endif

/* 0 saves each record the check for a caller that masking does not stop: unprivileged code on
 * Cortex-M, or an NMI on RV32. Only for a program in which no such code records. */
#ifndef TKS_GUARDED
#define TKS_GUARDED 1
#endif

/* 1 feeds spans to a running stopwatch too. It may differ from file to file. */
#ifndef TKS_STOPWATCH
#define TKS_STOPWATCH 0
#endif

/* 1 puts plain spans in the frame history too, as zones are. It may differ from file to file. */
#ifndef TKS_HISTORY_SPANS
#define TKS_HISTORY_SPANS 0
#endif

/* Weighted scopes that are lighter than this are compiled away. */
#ifndef TKS_MIN_WEIGHT
#define TKS_MIN_WEIGHT 0
#endif

/* Firmware has room for 2^TKS_ID_BITS - 2048 sites; one more fails the link. Each further bit
 * halves the silence after which a record needs two extra words for its time. */
#ifndef TKS_ID_BITS
#define TKS_ID_BITS 12
#endif
#if TKS_ID_BITS < 12 || TKS_ID_BITS > 15
#error "TKS_ID_BITS must be 12 to 15"
#endif

/* 0 leaves the names, formats and files of sites in the ELF alone. Streams then need --elf too. */
#ifndef TKS_NAMES_IN_FLASH
#define TKS_NAMES_IN_FLASH 1
#endif

/* Static RAM that keeps task and object names from before tks_start, and from one start to the
 * next. A name takes 17 bytes plus its length, rounded up to 16. Linked only if names are given. */
#ifndef TKS_NAME_BYTES
#define TKS_NAME_BYTES 1024
#endif

/* The buffer is reused a block at a time. A block is an eighth of it, up to this many bytes. */
#ifndef TKS_BLOCK_BYTES
#define TKS_BLOCK_BYTES 1024
#endif
#if TKS_BLOCK_BYTES < 128 || TKS_BLOCK_BYTES > 8192 || (TKS_BLOCK_BYTES & (TKS_BLOCK_BYTES - 1))
#error "TKS_BLOCK_BYTES must be a power of two from 128 to 8192"
#endif

/* Cores that share the program and the buffer. Each gets its own stream. */
#ifndef TKS_CORES
#define TKS_CORES 1
#endif

/* TKS_CACHE_CLEAN(address, bytes), if defined, writes those bytes from the data cache to memory.
 * It is called after every change to the buffer, so that a debug probe sees the change. */
#ifdef TKS_CACHE_CLEAN
#define TKS_HAS_CACHE_ 1
#else
#define TKS_HAS_CACHE_ 0
#define TKS_CACHE_CLEAN(address, bytes) ((void)0)
#endif

#ifdef __cplusplus
#define TKS_EXTERN_ extern "C"
#else
#define TKS_EXTERN_ extern
#endif

/* Recorder code must not be traced by -finstrument-functions. */
#define TKS_UNTRACED_ __attribute__((no_instrument_function))

/* Without optimisation, every inlined call would keep its own room in the caller's stack frame. */
#ifdef __OPTIMIZE__
#define TKS_INLINE_ static inline __attribute__((always_inline, unused)) TKS_UNTRACED_
#else
#define TKS_INLINE_ static inline __attribute__((unused)) TKS_UNTRACED_
#endif

#define TKS_PASTE_(a, b) a##b
#define TKS_JOIN_(a, b) TKS_PASTE_(a, b)
#define TKS_QUOTE_(...) #__VA_ARGS__
#define TKS_STRING_(...) TKS_QUOTE_(__VA_ARGS__)

#define TKS_DECLARE_(declaration, empty_body) TKS_EXTERN_ TKS_UNTRACED_ declaration;
#define TKS_DEFINE_EMPTY_(declaration, empty_body) \
    TKS_INLINE_ declaration {                      \
        empty_body;                                \
    }

/* Declares a function of the recorder or, when disabled, defines it as `empty_body`. */
#if TKS_ENABLED
#define TKS_API_ TKS_DECLARE_
#else
#define TKS_API_ TKS_DEFINE_EMPTY_
#endif

/* The same for one that does nothing on Linux, so that one source builds for both. */
#if defined(__linux__) && !defined(TKS_PROCESSOR_HEADER)
#define TKS_FIRMWARE_API_ TKS_DEFINE_EMPTY_
#else
#define TKS_FIRMWARE_API_ TKS_API_
#endif

#endif
