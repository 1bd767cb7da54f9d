/* Messages: finished text, a format with 32-bit arguments, or a format left in the ELF file. */
#include "base/error.h"
#include "read/systemview/system.h"

#include <gelf.h>
#include <string.h>

enum {
    LEVEL_MASK = 3
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

bool load_formats(System *system, const char *elf_path, GError **error) {
    g_autoptr(Input) input = input_open(elf_path, error);
    if (!input)
        return false;
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_begin(input->descriptor, ELF_C_READ, NULL);
    size_t names = 0;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return error_set(error, "%s is not an ELF file", elf_path);
    for (Elf_Scn *section = NULL; !system->formats && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            g_strcmp0(elf_strptr(elf, names, header.sh_name), ".sv-data") != 0)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf)
            system->formats = g_bytes_new(data->d_buf, data->d_size);
        system->formats_address = header.sh_addr;
    }
    return true;
}

static Text without_line_end(Text text) {
    while (text.size && (text.text[text.size - 1] == '\n' || text.text[text.size - 1] == '\r'))
        text.size--;
    return text;
}

/* Passes the next conversion that takes an argument, and returns its letter; 0 if there is none. */
static char take_conversion(const char **format) {
    for (const char *at = *format; (at = strchr(at, '%')) && at[1]; at++) {
        at += 1 + strspn(at + 1, "-+ #.0123456789hlzt");
        *format = at;
        if (*at != '%')
            return *at;
    }
    return 0;
}

static void add_word(System *system, char letter, uint32_t word) {
    bool is_signed = letter == 'd' || letter == 'i';
    args_add_integer(system->args, "", is_signed ? ARG_INT : ARG_UINT,
                     is_signed ? (int64_t)(int32_t)word : (int64_t)word);
}

static void add_log(System *system, const Core *core, const Packet *packet, Id label,
                    uint32_t options) {
    Event *event = system_add(system, core, packet, EVENT_LOG, label);
    event->detail = MIN(options & LEVEL_MASK, LOG_LEVEL_ERROR);
    event->args = batch_keep_args(system->batch, system->args->data);
}

void take_message(System *system, const Core *core, const Packet *packet) {
    Fields fields = packet->fields;
    Text text = without_line_end(fields_text(&fields));
    uint32_t options = fields_number(&fields);
    uint32_t count = fields_number(&fields);
    args_reset(system->args);
    if (!count) {
        if (!system->plain_text)
            system->plain_text = catalog_label(system->catalog, "%s", -1);
        args_add_text(system->args, "", text.text, (gssize)text.size);
        add_log(system, core, packet, system->plain_text, options);
        return;
    }
    Id label = catalog_label(system->catalog, text.text, (gssize)text.size);
    const char *format = system->catalog->labels[label].name;
    /* The target sends a word for each percent sign, so "%%" leaves junk at the end. */
    for (char letter; count-- && (letter = take_conversion(&format));)
        add_word(system, letter, fields_number(&fields));
    add_log(system, core, packet, label, options);
}

static Id format_at(System *system, uint32_t address) {
    size_t size = 0;
    const char *formats = system->formats ? g_bytes_get_data(system->formats, &size) : NULL;
    uint64_t offset = address - system->formats_address;
    if (offset < size && !system_known_label(system, SPACE_FORMAT, address))
        name_label(
            system, SPACE_FORMAT, address,
            without_line_end((Text){formats + offset, strnlen(formats + offset, size - offset)}));
    if (!system_known_label(system, SPACE_FORMAT, address))
        catalog_warn(system->catalog, "the text of message 0x%08x is in the firmware: %s", address,
                     system->formats ? "--elf is of another build" : "name it with --elf");
    return system_label(system, SPACE_FORMAT, address);
}

void take_elf_message(System *system, const Core *core, const Packet *packet, Fields fields) {
    Id label = format_at(system, fields_number(&fields));
    uint32_t options = fields_number(&fields);
    const char *format = system->catalog->labels[label].name, *ahead = format;
    Fields strings = fields; /* they follow all the integers */
    for (char letter; fields_left(&strings) && (letter = take_conversion(&ahead));)
        if (letter != 's')
            fields_number(&strings);
    fields.end = strings.at;
    args_reset(system->args);
    for (char letter;
         (fields_left(&fields) || fields_left(&strings)) && (letter = take_conversion(&format));) {
        if (letter == 's') {
            Text text = fields_text(&strings);
            args_add_text(system->args, "", text.text, (gssize)text.size);
        } else {
            add_word(system, letter, fields_number(&fields));
        }
    }
    add_log(system, core, packet, label, options);
}
