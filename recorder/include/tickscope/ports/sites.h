/* Firmware sites, made by the assembler and linker: no registration and no linker script.
 *
 * Each site adds one byte to .tks_ids. That section is not loaded, so it lies at address 0 and the
 * byte's address is a small, dense number. A tks_site_entry (image.h) describes the site. Being
 * assembly, neither conflicts with the sections of C++ inline functions and templates; the "?" flag
 * puts both in the function's own group, so that they are dropped with a duplicate. */
#ifndef TICKSCOPE_PORTS_SITES_H
#define TICKSCOPE_PORTS_SITES_H

#include "../category.h"
#include "../image.h"

#define TKS_ASM_ARG_(n) TKS_CPU_ASM_CONSTANT(n)
#define TKS_ASM_SITE_ID_ "5b + 2048"

/* `offset` is that of this word in an entry of `size` bytes. */
#define TKS_ASM_LIMIT_(section, size, offset)        \
    ".weak __start_" section "\n" TKS_CPU_ASM_LIMIT( \
        "__start_" section, "((1 << " TKS_STRING_(TKS_ID_BITS) ") - 2049) * " #size " + " #offset)

#define TKS_ASM_NEW_ID_ ".pushsection .tks_ids, \"?\", %%progbits\n5: .byte 0\n .popsection\n"
#define TKS_ASM_ENTRY_START_ \
    " .long " TKS_ASM_SITE_ID_ ", " TKS_ASM_ARG_(1) ", " TKS_ASM_ARG_(2) "\n"
#define TKS_ASM_USE_SITE_ TKS_CPU_ASM_KEEP("6b") TKS_CPU_ASM_LOAD_ID(TKS_ASM_SITE_ID_)

#if TKS_NAMES_IN_FLASH

#define TKS_PORT_SITE(id, kind, name, types)                                                  \
    __asm__(TKS_ASM_NEW_ID_                                                                   \
            ".pushsection tks_sites, \"a?\", %%progbits\n .balign 4\n6:" TKS_ASM_ENTRY_START_ \
            " .long " TKS_ASM_ARG_(3) ", " TKS_ASM_ARG_(4) ", " TKS_ASM_ARG_(                 \
                5) "\n" TKS_ASM_LIMIT_("tks_sites", 28, 24) ".popsection\n" TKS_ASM_USE_SITE_ \
            : "=" TKS_CPU_ASM_REGISTER(id)                                                    \
            : "i"(__LINE__ << 8 | (kind)), "i"(types), "i"(name), "i"(__FILE__),              \
              "i"(TKS_CATEGORY_NAME_))

#else

/* All that stays in flash is a check word for the build's hash, which samples the name. */
#if defined(__OPTIMIZE__) || defined(__clang__)
#define TKS_SAMPLE_1_(name, at) (1U + (unsigned char)(name)[(at) * sizeof(name) / 32])
#else /* GCC at -O0 cannot read a literal at compile time */
#define TKS_SAMPLE_1_(name, at) sizeof(name)
#endif
#define TKS_SAMPLE_2_(name, at) (TKS_SAMPLE_1_(name, at) * 31U + TKS_SAMPLE_1_(name, (at) + 1))
#define TKS_SAMPLE_4_(name, at) (TKS_SAMPLE_2_(name, at) * 1021U + TKS_SAMPLE_2_(name, (at) + 2))
#define TKS_SAMPLE_8_(name, at) (TKS_SAMPLE_4_(name, at) * 65599U + TKS_SAMPLE_4_(name, (at) + 4))
#define TKS_SAMPLE_16_(name, at) (TKS_SAMPLE_8_(name, at) * 131U + TKS_SAMPLE_8_(name, (at) + 8))
#define TKS_SITE_CHECK_(kind, name, types)                                                     \
    (int)((TKS_SAMPLE_16_(name, 0) * 8191U + TKS_SAMPLE_16_(name, 16) + (unsigned)(types)*7U + \
           (__LINE__ << 8 | (kind))) &                                                         \
          0x7FFFFFFFU)

/* The texts go in a statement without operands, where a % needs no escape. */
#define TKS_PORT_SITE(id, kind, name, types) \
    TKS_SITE_OUT_OF_FLASH_(id, kind, name, types, "9" TKS_STRING_(__COUNTER__))
#define TKS_SITE_OUT_OF_FLASH_(id, kind, name, types, label)                                       \
    __asm__ volatile(".pushsection .tks_texts, \"?\", %progbits\n" label                           \
                     "1: .ascii " TKS_STRING_(name) "\n .byte 0\n" label "2: .asciz " TKS_STRING_( \
                         __FILE__) "\n" label "3: .asciz \"" TKS_CATEGORY_NAME_                    \
                                   "\"\n .popsection");                                            \
    __asm__ volatile(                                                                              \
        TKS_ASM_NEW_ID_                                                                            \
        ".pushsection .tks_sites, \"?\", %%progbits\n4:" TKS_ASM_ENTRY_START_ " .long " label      \
        "1b, " label "2b, " label "3b, 0\n .popsection\n"                                          \
        ".pushsection tks_checks, \"a?\", %%progbits\n .balign 4\n"                                \
        "6:" TKS_CPU_ASM_KEEP(                                                                     \
            "4b") " .long " TKS_ASM_SITE_ID_                                                       \
                  " + (" TKS_ASM_ARG_(3) " << 16 & 0x7FFF0000 ^ " TKS_ASM_ARG_(                    \
                      3) " & 0x7FFF0000)\n" TKS_ASM_LIMIT_("tks_checks", 8,                        \
                                                           4) ".popsection\n" TKS_ASM_USE_SITE_    \
        : "=" TKS_CPU_ASM_REGISTER(id)                                                             \
        : "i"(__LINE__ << 8 | (kind)), "i"(types), "i"(TKS_SITE_CHECK_(kind, name, types)))

#endif

/* A category's switch is a byte that every file with such a site defines, and the linker merges.
 * It is 0 for on, so that it is right before the program's data is initialised. */
#define TKS_MUTED_NAME_ "tks_muted_" TKS_STRING_(TKS_CATEGORY)
#define TKS_CATEGORY_IS_ON_()                                                                   \
    __extension__({                                                                             \
        extern volatile uint8_t TKS_JOIN_(tks_muted_, TKS_CATEGORY) __asm__(TKS_MUTED_NAME_);   \
        __asm__(".ifndef " TKS_MUTED_NAME_ "\n"                                                 \
                ".pushsection .bss." TKS_MUTED_NAME_ ", \"awG\", %nobits, " TKS_MUTED_NAME_     \
                ", comdat\n"                                                                    \
                ".weak " TKS_MUTED_NAME_ "\n" TKS_MUTED_NAME_ ": .zero 1\n .popsection\n"       \
                ".pushsection .rodata." TKS_MUTED_NAME_ ", \"aG\", %progbits, " TKS_MUTED_NAME_ \
                ", comdat\n"                                                                    \
                "5: .asciz \"" TKS_STRING_(                                                     \
                    TKS_CATEGORY) "\"\n .popsection\n"                                          \
                                  ".pushsection tks_sites, \"aG\", %progbits, " TKS_MUTED_NAME_ \
                                  ", comdat\n"                                                  \
                                  ".balign 4\n .long 0, 45, 0, 5b, " TKS_MUTED_NAME_            \
                                  ", 5b, 0\n .popsection\n"                                     \
                                  ".endif");                                                    \
        !TKS_JOIN_(tks_muted_, TKS_CATEGORY);                                                   \
    })
#define TKS_NO_CATEGORY_() 1
#define TKS_PORT_ON() TKS_IF_CATEGORY_(TKS_CATEGORY_IS_ON_, TKS_NO_CATEGORY_)()

#endif
