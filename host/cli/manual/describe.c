/* tickscope-describe MAN BASH ZSH: run by the build, to write those three files. */
#include "cli/manual/manual.h"

int main(int count, char **paths) {
    static void (*const writers[])(Output *) = {write_man_page, write_bash_completion,
                                                write_zsh_completion};
    if (count != 1 + G_N_ELEMENTS(writers))
        return STATUS_ERROR;
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Output) output = output_open(paths[1 + i], &error);
        if (output)
            writers[i](output);
        if (!output || !output_commit(output, &error))
            return cli_fail(error);
    }
    return STATUS_OK;
}
