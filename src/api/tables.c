#include "api/tables.h"

static const struct iotide_sheet_type *const TABLES[] = {
    &iotide_sheet_processes,       &iotide_sheet_files,    &iotide_sheet_counters,
    &iotide_sheet_timeline,        &iotide_sheet_trace,    &iotide_sheet_regions,
    &iotide_sheet_regions_by_rank, &iotide_sheet_metadata, &iotide_sheet_notes};

static const struct iotide_option OPTIONS[] = {
    {.name = "layer", .value = "LAYER"}, {.name = "batch-rows", .value = "N"}, {0}};

enum { MOST_BATCH_ROWS = 1 << 24 };

static const struct iotide_sheet_type *table_named(struct iotide_api_call *call, const char *name)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(TABLES); i++)
        if (strcmp(TABLES[i]->name, name) == 0)
            return TABLES[i];
    iotide_usage_error(&call->command, "there is no table '%s'", name);
    return NULL;
}

static bool choose_layer(struct iotide_api_call *call, const struct iotide_sheet_type *type,
                         enum iotide_layer *layer)
{
    const char *name = iotide_value(&call->arguments, "layer");
    *layer = name ? iotide_layer_named(name) : IOTIDE_LAYER_COUNT;
    if (name && !type->has_layers)
        iotide_usage_error(&call->command, "the table %s has no layers", type->name);
    else if (name && *layer == IOTIDE_LAYER_COUNT)
        iotide_usage_error(&call->command,
                           "--layer takes a layer such as POSIX, STDIO or MPI-IO, not '%s'", name);
    else
        return true;
    return false;
}

int iotide_log_table(struct iotide_log *log, const char *name, const char *const *options,
                     struct ArrowArrayStream *stream, struct iotide_log_error *error)
{
    struct iotide_api_call call;
    const struct iotide_sheet_type *type;
    enum iotide_layer layer;
    int64_t rows = 0;
    bool done = iotide_api_begin(&call, "a table", OPTIONS, options) &&
                (type = table_named(&call, name)) && choose_layer(&call, type, &layer) &&
                iotide_value_int(&call.arguments, "batch-rows", 1, MOST_BATCH_ROWS, &rows) &&
                iotide_stream_export(log, type, layer, (size_t)rows, stream, &call.error) == 0;
    iotide_api_end(&call, done, error);
    return done ? 0 : -1;
}
