#include "read/native/elf_sites.h"

#include "base/error.h"
#include "base/input.h"

#include <gelf.h>
#include <tickscope/image.h>

#define MOST_HEADS 64

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
    const char *name;
    uint64_t address;
    const char *bytes;
    size_t size;
    bool is_loaded;
} Section;

static GArray *read_sections(Elf *elf) {
    GArray *sections = g_array_new(false, false, sizeof(Section));
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return sections;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));) {
        GElf_Shdr header;
        if (!gelf_getshdr(at, &header) || header.sh_type != SHT_PROGBITS)
            continue;
        const Elf_Data *data = elf_rawdata(at, NULL);
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (data && data->d_buf && name)
            g_array_append_val(sections, ((Section){name, header.sh_addr, data->d_buf, data->d_size,
                                                    header.sh_flags & SHF_ALLOC}));
    }
    return sections;
}

static Section section_named(const GArray *sections, const char *name) {
    for (guint i = 0; i < sections->len; i++)
        if (strcmp(g_array_index(sections, Section, i).name, name) == 0)
            return g_array_index(sections, Section, i);
    return (Section){0};
}

static const char *text_in(const Section *section, uint64_t address) {
    uint64_t offset = address - section->address;
    bool is_whole =
        offset < section->size && memchr(section->bytes + offset, 0, section->size - offset);
    return is_whole ? section->bytes + offset : NULL;
}

/* `texts` is the section that holds them out of flash, or null for the program's own memory. */
static const char *text_at(const GArray *sections, const Section *texts, uint64_t address) {
    const char *text = texts ? text_in(texts, address) : NULL;
    for (guint i = 0; !texts && !text && i < sections->len; i++)
        if (g_array_index(sections, Section, i).is_loaded)
            text = text_in(&g_array_index(sections, Section, i), address);
    return text ? text : "";
}

static uint32_t word_at(const Section *section, size_t offset) {
    uint32_t word;
    memcpy(&word, section->bytes + offset, sizeof word);
    return word;
}

/* The size of the entry at `at`, by its mark; 0 where the list has ended. */
static size_t entry_size(const Section *list, size_t at) {
    uint32_t mark = list->size - at >= 4 ? word_at(list, at) >> 16 : 0;
    size_t size = mark == TKS_SITE_MARK         ? sizeof(tks_site_entry)
                  : mark == TKS_SHORT_SITE_MARK ? TKS_SHORT_SITE_BYTES
                                                : 0;
    return list->size - at >= size ? size : 0;
}

/* As tks_start does it. */
static uint32_t hash_sites(const GArray *sections, const Section *list, uint32_t hash) {
    const size_t size = entry_size(list, 0);
    for (size_t at = 0; size && entry_size(list, at) == size; at += size) {
        for (size_t i = 0; i < size; i++)
            hash = TKS_BUILD_HASH(hash, (uint8_t)list->bytes[at + i]);
        uint32_t address = word_at(list, at + offsetof(tks_site_entry, name));
        for (const char *name = size == sizeof(tks_site_entry) ? text_at(sections, NULL, address)
                                                               : "";
             *name; name++)
            hash = TKS_BUILD_HASH(hash, (uint8_t)*name);
    }
    return hash;
}

/* Finds the list with this hash, from its first entry to the end of its section. The word that
 * heads it may also be among the program's constants. */
static bool find_list(const GArray *sections, uint32_t build, Section *list) {
    const Section own = section_named(sections, "tks_sites");
    for (guint i = 0, heads = 0; i < sections->len; i++) {
        const Section *section = &g_array_index(sections, Section, i);
        for (size_t at = 4 + -section->address % 4; section->is_loaded && at <= section->size;
             at += 4) {
            if (word_at(section, at - 4) != TKS_SITE_LIST_HEAD)
                continue;
            *list = own.size ? own
                             : (Section){.bytes = section->bytes + at, .size = section->size - at};
            if (hash_sites(sections, list, (uint32_t)(section->address + at)) == build)
                return true;
            if (++heads == MOST_HEADS)
                return false;
        }
    }
    return false;
}

static void add_sites(Decoder *decoder, const GArray *sections, Section sites,
                      const Section *texts) {
    for (size_t at = 0; sites.bytes && entry_size(&sites, at) == sizeof(tks_site_entry);
         at += sizeof(tks_site_entry)) {
        tks_site_entry entry;
        memcpy(&entry, sites.bytes + at, sizeof entry);
        decoder_add_site(decoder,
                         &(SiteInfo){.id = entry.id,
                                     .kind = entry.kind_and_line & 0xFF,
                                     .types = entry.types,
                                     .line = entry.kind_and_line >> 8,
                                     .name = text_at(sections, texts, entry.name),
                                     .file = text_at(sections, texts, entry.file),
                                     .category = text_at(sections, texts, entry.category)});
    }
}

static Elf *open_elf(const Input *input, GError **error) {
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_begin(input->descriptor, ELF_C_READ, NULL);
    if (elf && elf_kind(elf) == ELF_K_ELF)
        return g_steal_pointer(&elf);
    error_set(error, "%s is not an ELF file", input->name);
    return NULL;
}

/* Link-time optimisation may add a dot and more to a name. */
bool elf_find_symbol(const char *path, const char *name, ElfSymbol *symbol, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    g_autoptr(Elf) elf = input ? open_elf(input, error) : NULL;
    if (!elf)
        return false;
    symbol->pointer_size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
    for (Elf_Scn *at = NULL; (at = elf_nextscn(elf, at));) {
        GElf_Shdr header;
        GElf_Sym entry;
        if (!gelf_getshdr(at, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        for (int index = 0; gelf_getsym(elf_getdata(at, NULL), index, &entry); index++) {
            const char *text = elf_strptr(elf, header.sh_link, entry.st_name);
            symbol->address = entry.st_value;
            if (text && g_str_has_prefix(text, name) && strcspn(text, ".") == strlen(name))
                return true;
        }
    }
    return error_set(error, "%s has no symbol %s: it is stripped, or does not use that", path,
                     name);
}

bool elf_add_sites(Decoder *decoder, const char *path, uint32_t build, GError **error) {
    g_autoptr(Input) input = input_open(path, error);
    g_autoptr(Elf) elf = input ? open_elf(input, error) : NULL;
    if (!elf)
        return false;
    g_autoptr(GArray) sections = read_sections(elf);
    Section list;
    if (!find_list(sections, build, &list))
        return error_set(error, "%s " ELF_OF_ANOTHER_BUILD, path);
    Section texts = section_named(sections, ".tks_texts");
    if (entry_size(&list, 0) == TKS_SHORT_SITE_BYTES && !texts.size)
        return error_set(
            error, "%s has lost its names (the section .tks_texts); use the file as it was linked",
            path);
    decoder_use_symbols(decoder, path);
    add_sites(decoder, sections, list, NULL);
    add_sites(decoder, sections, section_named(sections, ".tks_sites"), &texts);
    return true;
}
