#include "read/symbols.h"

#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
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
} Function;

struct Symbols {
    int descriptor;
    Elf *elf;
    Dwarf *dwarf;
    GArray *functions;      /* by address */
    GHashTable *read_units; /* of the debugging information */
    uint64_t written_at;
    uint64_t thumb_bit;
};

/* Of several names for one function, the last is chosen: the one with the fewest underscores. */
static gint by_address(gconstpointer left, gconstpointer right) {
    const Function *a = left;
    const Function *b = right;
    if (a->address != b->address)
        return a->address > b->address ? 1 : -1;
    return (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
}

static void read_table(Symbols *symbols, Elf_Scn *section, const GElf_Shdr *header) {
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym entry;
    for (int index = 0; gelf_getsym(data, index, &entry); index++) {
        Function function = {entry.st_value & ~symbols->thumb_bit, MAX(entry.st_size, 1),
                             elf_strptr(symbols->elf, header->sh_link, entry.st_name), .label = 0};
        if (GELF_ST_TYPE(entry.st_info) == STT_FUNC && entry.st_shndx != SHN_UNDEF && function.name)
            g_array_append_val(symbols->functions, function);
    }
}

Symbols *symbols_open(const char *path) {
    Symbols *symbols = g_new0(Symbols, 1);
    symbols->functions = g_array_new(false, false, sizeof(Function));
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

static Function *function_at(const Symbols *symbols, uint64_t address) {
    Function *functions = (Function *)(void *)symbols->functions->data;
    size_t after = 0;
    for (size_t end = symbols->functions->len; after < end;) {
        size_t middle = (after + end) / 2;
        if (functions[middle].address <= address)
            after = middle + 1;
        else
            end = middle;
    }
    Function *function = after ? &functions[after - 1] : NULL;
    return function && address - function->address < function->size ? function : NULL;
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
        Function *function = function_at(symbols, start);
        if (function && function->address == start && dwarf_decl_line(entry, &function->line) == 0)
            function->file = file_of(entry);
    }
    return DWARF_CB_OK;
}

/* Not by the table of lines. There, code that the linker left out lies at address 0, over flash. */
static void find_source(Symbols *symbols, const Function *function) {
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         !function->file && dwarf_get_units(symbols->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        if (dwarf_haspc(&unit, function->address) > 0 && g_hash_table_add(symbols->read_units, at))
            dwarf_getfuncs(&unit, note_source, symbols, 0);
}

/* A compiler's copies of a function, such as "parse.part.0" and "parse.cold", count as itself. */
static Id make_label(Symbols *symbols, Catalog *catalog, const Function *function) {
    g_autofree char *name = g_strndup(function->name, MAX(strcspn(function->name, "."), 1));
    g_autofree char *plain = g_str_has_prefix(name, "_Z") ? demangle(name, NULL, NULL, NULL) : NULL;
    find_source(symbols, function);
    return catalog_site(catalog, (Label){.name = plain ? plain : name,
                                         .file = function->file,
                                         .line = (uint32_t)function->line});
}

Id symbols_label(Symbols *symbols, Catalog *catalog, uint64_t address) {
    Function *function = function_at(symbols, address & ~symbols->thumb_bit);
    if (function && !function->label)
        function->label = make_label(symbols, catalog, function);
    return function ? function->label : 0;
}
