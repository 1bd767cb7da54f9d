#include "sim/sim.h"

#include "write/tks.h"

bool sim_save(SimOptions options, const char *path, GError **error) {
    g_autoptr(Output) output = output_open(path, error);
    if (!output)
        return false;
    g_autoptr(Trace) trace = sim_trace(options, NULL);
    g_autoptr(TksWriter) writer = tks_writer_new(output, trace->catalog);
    const Event *events = NULL;
    for (size_t count; (count = trace_next(trace, &events));)
        tks_writer_write(writer, events, count);
    tks_writer_finish(writer);
    return output_commit(output, error);
}
