#include "read/symbols.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the C++ runtime. */
char *demangle(const char *name, char *out, size_t *size, int *status) __asm__("__cxa_demangle");

typedef struct {
    uint64_t address, size;
    const char *name;
    Id label;
    const char *file;
    int line;
} Symbol;

struct Symbols {
    int descriptor;
    Elf *elf;
    Dwarf *dwarf;
    GArray *functions, *variables; /* by address */
    GHashTable *read_units;        /* of the debugging information */
    uint64_t written_at;
    uint64_t thumb_bit;
};

/* Of several names for one function, the last is chosen: the one with the fewest underscores. */
static gint by_address(gconstpointer left, gconstpointer right) {
    const Symbol *a = left;
    const Symbol *b = right;
    if (a->address != b->address)
        return a->address > b->address ? 1 : -1;
    return (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
}

static void read_table(Symbols *symbols, Elf_Scn *section, const GElf_Shdr *header) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int index = 0; gelf_getsym(data, index, &entry); index++) {
        bool is_function = GELF_ST_TYPE(entry.st_info) == STT_FUNC;
        Symbol symbol = {entry.st_value & ~(is_function ? symbols->thumb_bit : 0),
                         MAX(entry.st_size, 1),
                         elf_strptr(symbols->elf, header->sh_link, entry.st_name), .label = 0};
        if ((is_function || GELF_ST_TYPE(entry.st_info) == STT_OBJECT) &&
            entry.st_shndx != SHN_UNDEF && symbol.name)
            g_array_append_val(is_function ? symbols->functions : symbols->variables, symbol);
    }
}

Symbols *symbols_open(const char *path) {
    Symbols *symbols = g_new0(Symbols, 1);
    symbols->functions = g_array_new(false, false, sizeof(Symbol));
    symbols->variables = g_array_new(false, false, sizeof(Symbol));
    symbols->read_units = g_hash_table_new(NULL, NULL);
    struct stat file;
    /* The path may come from a trace, and opening a device or a pipe can have effects. */
    bool is_file = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    symbols->descriptor = is_file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (symbols->descriptor < 0)
        return symbols;
    symbols->written_at = (uint64_t)file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec;
    elf_version(EV_CURRENT);
    symbols->elf = elf_begin(symbols->descriptor, ELF_C_READ_MMAP, NULL);
    GElf_Ehdr start;
    if (!gelf_getehdr(symbols->elf, &start))
        return symbols;
    symbols->thumb_bit = start.e_machine == EM_ARM;
    for (Elf_Scn *at = NULL; (at = elf_nextscn(symbols->elf, at));) {
        GElf_Shdr header;
        if (gelf_getshdr(at, &header) &&
            (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
            read_table(symbols, at, &header);
    }
    g_array_sort(symbols->functions, by_address);
    g_array_sort(symbols->variables, by_address);
    symbols->dwarf = dwarf_begin_elf(symbols->elf, DWARF_C_READ, NULL);
    return symbols;
}

void symbols_free(Symbols *symbols) {
    if (!symbols)
        return;
    dwarf_end(symbols->dwarf);
    elf_end(symbols->elf);
    if (symbols->descriptor >= 0)
        close(symbols->descriptor);
    g_array_unref(symbols->functions);
    g_array_unref(symbols->variables);
    g_hash_table_unref(symbols->read_units);
    g_free(symbols);
}

GHashTable *symbol_files_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)symbols_free);
}

Symbols *symbol_files_get(GHashTable *files, const char *path) {
    Symbols *symbols = g_hash_table_lookup(files, path);
    if (!symbols)
        g_hash_table_insert(files, g_strdup(path), symbols = symbols_open(path));
    return symbols;
}

uint64_t symbols_written_at(const Symbols *symbols) {
    return symbols->written_at;
}

uint64_t symbols_address_of(const Symbols *symbols, uint64_t offset) {
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(symbols->elf, index, &segment); index++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz)
            return offset - segment.p_offset + segment.p_vaddr;
    return offset;
}

static Symbol *symbol_at(const GArray *sorted, uint64_t address) {
    Symbol *all = (Symbol *)(void *)sorted->data;
    size_t after = 0;
    for (size_t end = sorted->len; after < end;) {
        size_t middle = (after + end) / 2;
        if (all[middle].address <= address)
            after = middle + 1;
        else
            end = middle;
    }
    Symbol *symbol = after ? &all[after - 1] : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

/* Clang numbers the unit's own file 0, which older versions of libdw take for none. */
static const char *file_of(Dwarf_Die *entry) {
    Dwarf_Die unit;
    const char *file = dwarf_decl_file(entry);
    return file ? file : dwarf_diename(dwarf_diecu(entry, &unit, NULL, NULL));
}

static int note_source(Dwarf_Die *entry, void *symbols) {
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(entry, at, &base, &start, &end)) > 0;) {
        Symbol *function = symbol_at(((Symbols *)symbols)->functions, start);
        if (function && function->address == start && dwarf_decl_line(entry, &function->line) == 0)
            function->file = file_of(entry);
    }
    return DWARF_CB_OK;
}

/* Not by the table of lines. There, code that the linker left out lies at address 0, over flash. */
static void find_source(Symbols *symbols, const Symbol *function) {
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         !function->file && dwarf_get_units(symbols->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        if (dwarf_haspc(&unit, function->address) > 0 && g_hash_table_add(symbols->read_units, at))
            dwarf_getfuncs(&unit, note_source, symbols, 0);
}

/* A compiler's copies of a function, such as "parse.part.0" and "parse.cold", count as itself. */
static char *source_name(const Symbol *symbol) {
    g_autofree char *name = g_strndup(symbol->name, MAX(strcspn(symbol->name, ".@"), 1));
    char *plain = g_str_has_prefix(name, "_Z") ? demangle(name, NULL, NULL, NULL) : NULL;
    return plain ? plain : g_steal_pointer(&name);
}

static Id make_label(Symbols *symbols, Catalog *catalog, const Symbol *function) {
    g_autofree char *name = source_name(function);
    find_source(symbols, function);
    return catalog_site(
        catalog, (Label){.name = name, .file = function->file, .line = (uint32_t)function->line});
}

char *symbols_variable(const Symbols *symbols, uint64_t address) {
    const Symbol *variable = symbol_at(symbols->variables, address);
    g_autofree char *name = variable ? source_name(variable) : NULL;
    if (!variable || address == variable->address)
        return g_steal_pointer(&name);
    return g_strdup_printf("%s+%" PRIu64, name, address - variable->address);
}

Id symbols_label(Symbols *symbols, Catalog *catalog, uint64_t address) {
    Symbol *function = symbol_at(symbols->functions, address & ~symbols->thumb_bit);
    if (function && !function->label)
        function->label = make_label(symbols, catalog, function);
    return function ? function->label : 0;
}
