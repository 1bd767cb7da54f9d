#include "cli/manual/manual.h"
#include "write/export.h"

/* The words that an option takes, with a space before each; none unless it names a format. */
static void put_choices(Output *output, const GOptionEntry *option) {
    if (g_str_equal(option->long_name, "from"))
        for (const ReadFormat *const *format = read_formats; *format; format++)
            output_printf(output, " %s", (*format)->name);
    if (g_str_equal(option->long_name, "format"))
        for (const WriteFormat *const *format = write_formats; *format; format++)
            output_printf(output, " %s", (*format)->name);
}

static bool takes(const GOptionEntry *option, const char *value) {
    return option->arg_description && g_str_has_prefix(option->arg_description, value);
}

static void put_bash_command(Output *output, const Command *command) {
    g_autoptr(GArray) options = command_options(command);
    const GOptionEntry *first = (const void *)options->data;
    for (const GOptionEntry *option = first; option->long_name; option++) {
        if (!takes(option, "FORMAT"))
            continue;
        output_printf(output, "    '%s --%s '*) words='", command->name, option->long_name);
        put_choices(output, option);
        output_text(output, "' ;;\n");
    }
    output_printf(output, "    '%s '*' -'*) words='", command->name);
    for (const GOptionEntry *option = first; option->long_name; option++)
        output_printf(output, " --%s", option->long_name);
    output_text(output, "' ;;\n");
}

/* Where it offers no word, bash offers files. */
void write_bash_completion(Output *output) {
    output_text(output, "_tickscope() {\n    local words= before=$3\n"
                        "    [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}\n"
                        "    [[ ' '${COMP_WORDS[*]:0:COMP_CWORD}' ' == *' -- '* ]] && return\n"
                        "    case \"${COMP_WORDS[1]} $before $2\" in\n");
    for (const Command *const *command = commands; *command; command++)
        put_bash_command(output, *command);
    output_text(output, "    esac\n    ((COMP_CWORD == 1)) && words='--help --version");
    for (const Command *const *command = commands; *command; command++)
        output_printf(output, " %s", (*command)->name);
    output_text(output, "'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                        "complete -o default -F _tickscope tickscope\n");
}

/* Within single quotes, and zsh's own syntax for a completion. */
static void put_zsh_text(Output *output, const char *text) {
    for (; *text; text++) {
        if (strchr("[]:\\", *text))
            output_char(output, '\\');
        else if (*text == '\'')
            output_text(output, "'\\'");
        output_char(output, *text);
    }
}

static void put_zsh_option(Output *output, const GOptionEntry *option) {
    const char *value = option->arg_description;
    output_text(output, option->arg == G_OPTION_ARG_FILENAME_ARRAY ? " \\\n    '*'" : " \\\n    ");
    if (option->short_name)
        output_printf(output, "{-%c,", option->short_name);
    output_printf(output, "--%s%s%s'[", option->long_name, value ? "=" : "",
                  option->short_name ? "}" : "");
    put_zsh_text(output, option->description);
    output_text(output, value ? "]:" : "]");
    put_zsh_text(output, value ? value : "");
    if (takes(option, "FORMAT")) {
        output_text(output, ":(");
        put_choices(output, option);
        output_char(output, ')');
    } else if (value) {
        output_text(output, takes(option, "FILE") ? ":_files" : ": ");
    }
    output_char(output, '\'');
}

void write_zsh_completion(Output *output) {
    output_text(output, "#compdef tickscope\nif ((CURRENT == 2)); then\n  local -a known=(\n");
    for (const Command *const *command = commands; *command; command++) {
        output_printf(output, "    '%s:", (*command)->name);
        put_zsh_text(output, (*command)->summary);
        output_text(output, "'\n");
    }
    output_text(output, "  )\n  _describe command known\n  return\nfi\n"
                        "shift words\n((CURRENT--))\ncase $words[1] in\n");
    for (const Command *const *command = commands; *command; command++) {
        output_printf(output, "%s)\n  _arguments -S", (*command)->name);
        g_autoptr(GArray) options = command_options(*command);
        for (guint i = 0; i < options->len; i++)
            put_zsh_option(output, &g_array_index(options, GOptionEntry, i));
        output_text(output, (*command)->runs_a_program ? " \\\n    '*::program:_normal' ;;\n"
                                                       : " \\\n    '*:file:_files' ;;\n");
    }
    output_text(output, "esac\n");
}
