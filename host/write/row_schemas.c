#include "write/rows.h"

#define COLUMNS(...) (const RowColumn[]){__VA_ARGS__}, G_N_ELEMENTS(((RowColumn[]){__VA_ARGS__}))

const RowSchema row_schemas[ROW_TABLES] = {
    [ROWS_SPANS] = {"spans", COLUMNS({"name", FIELD_NAME}, {"context", FIELD_CONTEXT},
                                     {"lane", FIELD_LANE}, {"start_ns", FIELD_START},
                                     {"end_ns", FIELD_END}, {"duration_ns", FIELD_DURATION},
                                     {"self_ns", FIELD_SELF}, {"cpu_ns", FIELD_CPU},
                                     {"depth", FIELD_DEPTH}, {"incomplete", FIELD_INCOMPLETE},
                                     {"args", FIELD_ARGS}, {"context_id", FIELD_CONTEXT_ID})},
    [ROWS_ASYNC_SPANS] = {"async_spans",
                          COLUMNS({"name", FIELD_NAME}, {"context", FIELD_CONTEXT},
                                  {"start_ns", FIELD_START}, {"end_ns", FIELD_END},
                                  {"duration_ns", FIELD_DURATION}, {"key", FIELD_VALUE},
                                  {"incomplete", FIELD_INCOMPLETE}, {"args", FIELD_ARGS},
                                  {"context_id", FIELD_CONTEXT_ID})},
    [ROWS_RUNS] = {"runs", COLUMNS({"context", FIELD_CONTEXT}, {"lane", FIELD_LANE},
                                   {"start_ns", FIELD_START}, {"end_ns", FIELD_END},
                                   {"duration_ns", FIELD_DURATION}, {"activity", FIELD_KIND},
                                   {"context_id", FIELD_CONTEXT_ID})},
    [ROWS_INTERRUPTS] = {"interrupts",
                         COLUMNS({"context", FIELD_CONTEXT}, {"lane", FIELD_LANE},
                                 {"start_ns", FIELD_START}, {"end_ns", FIELD_END},
                                 {"duration_ns", FIELD_DURATION}, {"cpu_ns", FIELD_CPU},
                                 {"depth", FIELD_DEPTH}, {"incomplete", FIELD_INCOMPLETE},
                                 {"context_id", FIELD_CONTEXT_ID})},
    [ROWS_WAITS] = {"waits",
                    COLUMNS({"context", FIELD_CONTEXT}, {"start_ns", FIELD_START},
                            {"end_ns", FIELD_END}, {"duration_ns", FIELD_DURATION},
                            {"state", FIELD_KIND}, {"object", FIELD_NAME}, {"waker", FIELD_DETAIL},
                            {"incomplete", FIELD_INCOMPLETE}, {"context_id", FIELD_CONTEXT_ID})},
    [ROWS_JOBS] = {"jobs",
                   COLUMNS({"name", FIELD_NAME}, {"context", FIELD_CONTEXT}, {"kind", FIELD_KIND},
                           {"number", FIELD_VALUE}, {"release_ns", FIELD_START},
                           {"begin_ns", FIELD_BEGIN}, {"end_ns", FIELD_END},
                           {"response_ns", FIELD_DURATION}, {"cpu_ns", FIELD_CPU},
                           {"deadline_ns", FIELD_DEADLINE}, {"missed", FIELD_MISSED},
                           {"incomplete", FIELD_INCOMPLETE}, {"context_id", FIELD_CONTEXT_ID})},
    [ROWS_EVENTS] = {"events",
                     COLUMNS({"time_ns", FIELD_START}, {"kind", FIELD_KIND}, {"name", FIELD_NAME},
                             {"context", FIELD_CONTEXT}, {"lane", FIELD_LANE},
                             {"value", FIELD_VALUE}, {"detail", FIELD_DETAIL}, {"args", FIELD_ARGS},
                             {"context_id", FIELD_CONTEXT_ID})},
    [ROWS_GAPS] = {"gaps", COLUMNS({"lane", FIELD_LANE}, {"start_ns", FIELD_START},
                                   {"end_ns", FIELD_END}, {"duration_ns", FIELD_DURATION},
                                   {"events", FIELD_VALUE}, {"cause", FIELD_KIND})},
    [ROWS_CONTEXTS] = {"contexts",
                       COLUMNS({"name", FIELD_NAME}, {"kind", FIELD_KIND},
                               {"priority", FIELD_VALUE}, {"process", FIELD_DETAIL},
                               {"context_id", FIELD_CONTEXT_ID}, {"handle", FIELD_HANDLE})},
    [ROWS_FACTS] = {"facts", COLUMNS({"name", FIELD_NAME}, {"value", FIELD_VALUE})},
};

unsigned row_schema_fields(const RowSchema *schema) {
    unsigned fields = 0;
    for (int i = 0; i < schema->column_count; i++)
        fields |= FIELD_BIT(schema->columns[i].field);
    return fields;
}
