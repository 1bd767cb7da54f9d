/* Firmware sites, made by the assembler and linker: no registration and no linker script.
 *
 * Each site adds one byte to .tks_ids. That section is not loaded, so it lies at address 0 and the
 * byte's address is a small, dense number. A tks_site_entry (image.h) describes the site.
 *
 * The entries must form one list in flash, but a new section there collides with .data in the many
 * scripts that say AT(_etext). So they go among the program's own read-only data, as link-order
 * sections, which linkers gather and sort by the address of what each is tied to. The list's head
 * is tied to code, and every entry to an empty piece of .data, so the head comes first. That piece
 * also lets --gc-sections drop a site, with its id and name, along with its function.
 *
 * Being assembly, none of this conflicts with the sections of C++ inline functions and templates.
 * The "?" flag joins the function's own group, which drops the site along with a duplicate. */
#ifndef TICKSCOPE_PORTS_SITES_H
#define TICKSCOPE_PORTS_SITES_H

#include "../category.h"
#include "../image.h"

/* 1 lists the sites in a section of their own, tks_sites. That is for linkers older than binutils
 * 2.36 or LLD 13, and for scripts that spread read-only data over several places. */
#ifndef TKS_SITES_SECTION
#if defined(__clang__) ? __clang_major__ < 13 : __GNUC__ < 11
#define TKS_SITES_SECTION 1
#else
#define TKS_SITES_SECTION 0
#endif
#endif

#if TKS_NAMES_IN_FLASH
#define TKS_SITE_BYTES_ 28
#define TKS_SITE_MARK_ TKS_SITE_MARK
#else
#define TKS_SITE_BYTES_ TKS_SHORT_SITE_BYTES
#define TKS_SITE_MARK_ TKS_SHORT_SITE_MARK
#endif

/* clang-format off */
#if TKS_SITES_SECTION
#define TKS_LIST_SYMBOL_ "__start_tks_sites"
#define TKS_ASM_LIST_ "tks_sites"
#define TKS_ASM_TIE_
#define TKS_ASM_TIED_(section, flags) ".pushsection " section ", \"" flags "?\", %%progbits\n"
#define TKS_ASM_KEEP_TIE_
#define TKS_ASM_CATEGORY_SECTION_(group) ".pushsection tks_sites, \"aG\", %progbits, " group ", comdat\n"
#else
#define TKS_LIST_SYMBOL_ "tks_site_list"
#define TKS_ASM_LIST_ ".rodata.tks_sites"
#define TKS_ASM_TIE_ ".pushsection .data.tks_site.%=, \"aw?\", %%progbits\n.Ltks_site%=:\n.popsection\n"
#define TKS_ASM_TIED_(section, flags) ".pushsection " section ", \"" flags "o?\", %%progbits, .Ltks_site%=\n"
#define TKS_ASM_KEEP_TIE_ TKS_CPU_ASM_KEEP(".Ltks_site%=")
#define TKS_ASM_CATEGORY_SECTION_(group)                                                     \
    ".pushsection .data." group ", \"awG\", %progbits, " group ", comdat\n.L" group ":\n"    \
    ".section .rodata.tks_sites, \"ao?\", %progbits, .L" group "\n"
#endif

#define TKS_ASM_ARG_(n) TKS_CPU_ASM_CONSTANT(n)
#define TKS_ASM_ID_ "5b + 2048"
#define TKS_ASM_MARKED_ID_(mark) ".long " TKS_ASM_ID_ " + (" TKS_STRING_(mark) " << 16)"

/* An entry's last word. The last site that has an id ends this far into the list. */
#ifdef TKS_CPU_ASM_LIMIT
#define TKS_ASM_LIMIT_                                                                       \
    ".weak " TKS_LIST_SYMBOL_ "\n"                                                           \
    TKS_CPU_ASM_LIMIT(TKS_LIST_SYMBOL_,                                                      \
        "((1 << " TKS_STRING_(TKS_ID_BITS) ") - 2048) * " TKS_STRING_(TKS_SITE_BYTES_) " - 4")
#else
#define TKS_ASM_LIMIT_ ".long 0\n"
#endif

/* A short record's size goes above its id. The site loads the two as one number and takes the size
 * off, so that the compiler cancels both steps. Load instructions have room for 15 bits. The later
 * kinds hand their ids to a function. */
#define TKS_SITE_WORDS_(first, rest)                                                         \
    ((first) == TKS_ARG_NONE || (first) == TKS_ARG_TEXT ? 0                                  \
     : (first) >= TKS_ARG_I64                           ? ((rest) == 0 ? 2 : 0)              \
     : (rest) <= TKS_ARG_F32                            ? ((rest) == 0 ? 1 : 2) : 0)
#define TKS_SITE_SIZE_(kind, types)                                                          \
    (TKS_ID_BITS > 13 || (int)(kind) > (int)TKS_KIND_FLOW_END ? 0                            \
     : TKS_SITE_WORDS_((types) & TKS_ARG_MASK, (types) >> TKS_ARG_BITS) << TKS_ID_BITS)

#define TKS_ASM_SITE_(unlisted, words, size)                                                 \
    TKS_ASM_TIE_                                                                             \
    TKS_ASM_TIED_(".tks_ids", "") "5: .byte 0\n.popsection\n"                                \
    unlisted                                                                                 \
    TKS_ASM_TIED_(TKS_ASM_LIST_, "a") ".balign 4\n"                                          \
    "6:" TKS_ASM_MARKED_ID_(TKS_SITE_MARK_) ", " words "\n" TKS_ASM_LIMIT_ ".popsection\n"   \
    TKS_ASM_KEEP_TIE_ TKS_CPU_ASM_KEEP("6b") TKS_CPU_ASM_LOAD_ID(TKS_ASM_ID_ " + " size)

#if TKS_NAMES_IN_FLASH

#define TKS_PORT_SITE(id, kind, name, types)                                                 \
    __asm__ __inline__(                                                                      \
        TKS_ASM_SITE_("", TKS_ASM_ARG_(1) ", " TKS_ASM_ARG_(2) ", " TKS_ASM_ARG_(3) ", "     \
                          TKS_ASM_ARG_(4) ", " TKS_ASM_ARG_(5), TKS_ASM_ARG_(6))             \
        : "=" TKS_CPU_ASM_REGISTER(id)                                                       \
        : "i"(name), "i"(__FILE__), "i"(__LINE__ << 8 | (kind)), "i"(types),                 \
          "i"(TKS_CATEGORY_NAME_), "i"(TKS_SITE_SIZE_(kind, types)));                        \
    (id) -= TKS_SITE_SIZE_(kind, types)
#define TKS_ASM_CATEGORY_REST_ ", 45, 0, 5b, 0\n"

#else

/* What stays in flash is a check word for the build's hash, which samples the name. */
#if defined(__OPTIMIZE__) || defined(__clang__)
#define TKS_SAMPLE_1_(name, at) (1U + (unsigned char)(name)[(at) * sizeof(name) / 32])
#else /* GCC at -O0 cannot read a literal at compile time */
#define TKS_SAMPLE_1_(name, at) sizeof(name)
#endif
#define TKS_SAMPLE_2_(name, at) (TKS_SAMPLE_1_(name, at) * 31U + TKS_SAMPLE_1_(name, (at) + 1))
#define TKS_SAMPLE_4_(name, at) (TKS_SAMPLE_2_(name, at) * 1021U + TKS_SAMPLE_2_(name, (at) + 2))
#define TKS_SAMPLE_8_(name, at) (TKS_SAMPLE_4_(name, at) * 65599U + TKS_SAMPLE_4_(name, (at) + 4))
#define TKS_SAMPLE_16_(name, at) (TKS_SAMPLE_8_(name, at) * 131U + TKS_SAMPLE_8_(name, (at) + 8))
#define TKS_SITE_CHECK_(kind, name, types)                                                   \
    (int)((TKS_SAMPLE_16_(name, 0) * 8191U + TKS_SAMPLE_16_(name, 16) +                      \
           (unsigned)(types) * 7U + (__LINE__ << 8 | (kind))) & 0x7FFFFFFFU)

/* The texts go in a statement without operands, where a % needs no escape. */
#define TKS_PORT_SITE(id, kind, name, types) \
    TKS_SITE_OUT_OF_FLASH_(id, kind, name, types, "9" TKS_STRING_(__COUNTER__))
#define TKS_SITE_OUT_OF_FLASH_(id, kind, name, types, label)                                 \
    __asm__ volatile(".pushsection .tks_texts, \"\", %progbits\n"                            \
                     label "1: .ascii " TKS_STRING_(name) "\n.byte 0\n"                      \
                     label "2: .asciz " TKS_STRING_(__FILE__) "\n"                           \
                     label "3: .asciz \"" TKS_CATEGORY_NAME_ "\"\n.popsection");             \
    __asm__ volatile __inline__(                                                             \
        TKS_ASM_SITE_(TKS_ASM_TIED_(".tks_sites", "")                                        \
                      "4:" TKS_ASM_MARKED_ID_(TKS_SITE_MARK) ", " label "1b, " label "2b, "  \
                      TKS_ASM_ARG_(1) ", " TKS_ASM_ARG_(2) ", " label "3b, 0\n.popsection\n" \
                      TKS_CPU_ASM_KEEP("4b"),                                                \
                      TKS_ASM_ARG_(3), TKS_ASM_ARG_(4))                                      \
        : "=" TKS_CPU_ASM_REGISTER(id)                                                       \
        : "i"(__LINE__ << 8 | (kind)), "i"(types), "i"(TKS_SITE_CHECK_(kind, name, types)),  \
          "i"(TKS_SITE_SIZE_(kind, types)));                                                 \
    (id) -= TKS_SITE_SIZE_(kind, types)
#define TKS_ASM_CATEGORY_REST_ "\n"

#endif

/* A category's switch is a byte that every file with such a site defines, and the linker merges.
 * It is 0 for on, so that it is right before the program's data is initialised. */
#define TKS_MUTED_ "tks_muted_" TKS_STRING_(TKS_CATEGORY)
#define TKS_CATEGORY_IS_ON_()                                                                \
    __extension__({                                                                          \
        extern volatile uint8_t TKS_JOIN_(tks_muted_, TKS_CATEGORY) __asm__(TKS_MUTED_);     \
        __asm__ __inline__(                                                                  \
            ".ifndef " TKS_MUTED_ "\n"                                                       \
            ".pushsection .bss." TKS_MUTED_ ", \"awG\", %nobits, " TKS_MUTED_ ", comdat\n"   \
            ".weak " TKS_MUTED_ "\n" TKS_MUTED_ ": .zero 1\n"                                \
            ".section .rodata." TKS_MUTED_ ", \"a?\", %progbits\n"                           \
            "5: .asciz \"" TKS_STRING_(TKS_CATEGORY) "\"\n.popsection\n"                     \
            TKS_ASM_CATEGORY_SECTION_(TKS_MUTED_) ".balign 4\n"                              \
            ".long " TKS_STRING_(TKS_SITE_MARK_) " << 16, 5b, " TKS_MUTED_                   \
            TKS_ASM_CATEGORY_REST_ ".popsection\n.endif");                                   \
        !TKS_JOIN_(tks_muted_, TKS_CATEGORY);                                                \
    })
/* clang-format on */
#define TKS_NO_CATEGORY_() 1
#define TKS_PORT_ON() TKS_IF_CATEGORY_(TKS_CATEGORY_IS_ON_, TKS_NO_CATEGORY_)()

/* The list ends at the first entry without the mark. With names out of flash, entries are cut
 * short, and only a category's has a name and file. */
TKS_EXTERN_ const tks_site_entry tks_first_site[] __asm__(TKS_LIST_SYMBOL_) __attribute__((weak));

TKS_INLINE_ int tks_is_site(const tks_site_entry *site) {
    return (!TKS_SITES_SECTION || site) && site->mark == TKS_SITE_MARK_;
}

TKS_INLINE_ const tks_site_entry *tks_next_site(const tks_site_entry *site) {
    return (const tks_site_entry *)((uintptr_t)site + TKS_SITE_BYTES_);
}

#endif
