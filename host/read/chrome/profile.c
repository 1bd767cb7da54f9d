#include "read/chrome/profile.h"

#include <math.h>

#define NODES "data.cpuProfile.nodes["

typedef struct {
    int64_t index, id, parent;
    Label site;
} Node;

static void add_node(Profile *profile, Catalog *catalog, Node node) {
    if (!node.site.name || strcmp(node.site.name, "(root)") == 0)
        return;
    node.site.name = *node.site.name ? node.site.name : "(anonymous)";
    Id call = catalog_call(catalog, catalog_site(catalog, node.site),
                           id_map_get(&profile->calls, (uint64_t)node.parent));
    id_map_set(&profile->calls, (uint64_t)node.id, call);
}

static void add_nodes(Profile *profile, const uint8_t *args, Catalog *catalog) {
    Node node = {0};
    Arg arg;
    for (ArgCursor at = args_first(args); args_next(&at, &arg);) {
        if (!g_str_has_prefix(arg.key, NODES))
            continue;
        char *member = NULL;
        int64_t index = g_ascii_strtoll(arg.key + strlen(NODES), &member, 10);
        if (index != node.index) {
            add_node(profile, catalog, node);
            node = (Node){.index = index};
        }
        if (arg.type == ARG_INT && strcmp(member, "].id") == 0)
            node.id = arg.value;
        else if (arg.type == ARG_INT && strcmp(member, "].parent") == 0)
            node.parent = arg.value;
        else if (arg.type == ARG_INT && strcmp(member, "].callFrame.lineNumber") == 0)
            node.site.line = (uint32_t)arg.value + 1;
        else if (arg.type == ARG_TEXT && strcmp(member, "].callFrame.functionName") == 0)
            node.site.name = arg.text;
        else if (arg.type == ARG_TEXT && strcmp(member, "].callFrame.url") == 0)
            node.site.file = arg.text;
    }
    add_node(profile, catalog, node);
}

static bool next_number(ArgCursor *cursor, const char *array, double *number) {
    Arg arg;
    while (args_next(cursor, &arg)) {
        if ((arg.type == ARG_INT || arg.type == ARG_REAL) && g_str_has_prefix(arg.key, array)) {
            *number = arg.type == ARG_INT ? (double)arg.value : arg.real;
            return fabs(*number) < 1e12;
        }
    }
    return false;
}

void profile_add_chunk(Profile *profile, const uint8_t *args, Catalog *catalog, Sorter *sorter) {
    add_nodes(profile, args, catalog);
    ArgCursor nodes = args_first(args), steps = nodes;
    for (double node, step; next_number(&nodes, "data.cpuProfile.samples[", &node) &&
                            next_number(&steps, "data.timeDeltas[", &step);) {
        int64_t time = profile->time + llround(step * 1000);
        profile->time = CLAMP(time, profile->start, TIME_LIMIT);
        Id call = id_map_get(&profile->calls, (uint64_t)(int64_t)node);
        if (call)
            sorter_add(sorter, &(Event){.time = profile->time,
                                        .id = call,
                                        .lane = profile->lane,
                                        .kind = EVENT_SAMPLE,
                                        .flags = EVENT_DERIVED});
    }
}
