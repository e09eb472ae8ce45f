/* per_rank.c: the recipe hatchet-region-profile, a row for each region and rank. */
#include "formats/cali/recipes/builder.h"

static const struct {
    const char *name, *alias, *unit;
    enum iotide_recipe_option option;
    enum iotide_measure measure;
    enum iotide_scope scope;
} COLUMNS[] = {
    {"sum#sum#time.duration", "time", "sec", IOTIDE_CALI_OPTION_EXCLUSIVE, IOTIDE_MEASURE_TIME,
     IOTIDE_EXCLUSIVE},
    {"iscale#sum#time.duration.ns", "time (inc)", "sec", IOTIDE_CALI_OPTION_INCLUSIVE,
     IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE},
    {"sum#rc.count", "Calls", "count", IOTIDE_CALI_OPTION_CALLS, IOTIDE_MEASURE_CALLS,
     IOTIDE_EXCLUSIVE},
    {"sum#ibw.bytes", "Bytes written", "Byte", IOTIDE_CALI_OPTION_WRITTEN,
     IOTIDE_MEASURE_BYTES_WRITTEN, IOTIDE_EXCLUSIVE},
    {"sum#ibr.bytes", "Bytes read", "Byte", IOTIDE_CALI_OPTION_READ, IOTIDE_MEASURE_BYTES_READ,
     IOTIDE_EXCLUSIVE},
    {"sum#io.operations", "I/O operations", "count", IOTIDE_CALI_OPTION_OPERATIONS,
     IOTIDE_MEASURE_OPERATIONS, IOTIDE_EXCLUSIVE},
    {"sum#io.time", "I/O time", "sec", IOTIDE_CALI_OPTION_IO_TIME, IOTIDE_MEASURE_IO_TIME,
     IOTIDE_EXCLUSIVE},
};

struct lister {
    struct iotide_cali_builder *builder;
    uint32_t rank, order, attributes[IOTIDE_COUNT_OF(COLUMNS)];
};

static int add_row(void *context, const struct iotide_region_sample *sample)
{
    struct lister *lister = context;
    struct iotide_cali_builder *builder = lister->builder;
    uint32_t path = builder->paths[sample->region];
    iotide_cali_add_row(builder->profile, path);
    if (builder->has_ranks)
        iotide_cali_add_cell(
            builder->profile,
            (struct iotide_cali_cell){lister->rank, IOTIDE_CALI_INT, .whole = sample->rank});
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COLUMNS); i++)
        if (lister->attributes[i] != IOTIDE_NONE)
            iotide_builder_add(
                builder, lister->attributes[i],
                sample->metrics[COLUMNS[i].measure]
                               [path == IOTIDE_NONE ? IOTIDE_EXCLUSIVE : COLUMNS[i].scope]);
    if (lister->order != IOTIDE_NONE)
        iotide_builder_add(builder, lister->order, path == IOTIDE_NONE ? 0 : path + 1);
    return builder->profile->failed || builder->profile->cells.count > UINT32_MAX / 2 ? -1 : 0;
}

int iotide_build_per_rank(struct iotide_cali_builder *builder)
{
    static const struct iotide_cali_attribute RANK = {
        .name = IOTIDE_CALI_RANK,
        .type = IOTIDE_CALI_INT,
        .properties = IOTIDE_CALI_INLINE | IOTIDE_CALI_PER_PROCESS | IOTIDE_CALI_NO_EVENTS};
    struct lister lister = {builder, .order = IOTIDE_NONE};
    /* First, as Hatchet takes the first column of json-split for it. */
    if (iotide_builder_wants(builder, IOTIDE_CALI_OPTION_ORDER))
        lister.order = iotide_builder_column(builder, "min#aggregate.slot", "Node order", NULL);
    if (builder->has_ranks)
        lister.rank = iotide_cali_attribute(builder->profile, RANK);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COLUMNS); i++)
        lister.attributes[i] =
            iotide_builder_wants(builder, COLUMNS[i].option)
                ? iotide_builder_column(builder, COLUMNS[i].name, COLUMNS[i].alias, COLUMNS[i].unit)
                : IOTIDE_NONE;
    return iotide_builder_visit(builder, add_row, &lister);
}
