/* per_rank.c: the recipe hatchet-region-profile, a row for each region and rank. */
#include "formats/cali/recipes/builder.h"

/* clang-format off */
#define COLUMN(name, alias, unit, option, measure, scope) \
    {{name, alias, unit, IOTIDE_CALI_OPTION_##option}, IOTIDE_MEASURE_##measure, IOTIDE_##scope}
/* clang-format on */

static const struct {
    struct iotide_recipe_column column;
    enum iotide_measure measure;
    enum iotide_scope scope;
} COLUMNS[] = {
    COLUMN("sum#sum#time.duration", "time", "sec", EXCLUSIVE, TIME, EXCLUSIVE),
    COLUMN("iscale#sum#time.duration.ns", "time (inc)", "sec", INCLUSIVE, TIME, INCLUSIVE),
    COLUMN("sum#rc.count", "Calls", "count", CALLS, CALLS, EXCLUSIVE),
    COLUMN("sum#ibw.bytes", "Bytes written", "Byte", WRITTEN, BYTES_WRITTEN, EXCLUSIVE),
    COLUMN("sum#ibr.bytes", "Bytes read", "Byte", READ, BYTES_READ, EXCLUSIVE),
    COLUMN("sum#io.operations", "I/O operations", "count", OPERATIONS, OPERATIONS, EXCLUSIVE),
    COLUMN("sum#io.time", "I/O time", "sec", IO_TIME, IO_TIME, EXCLUSIVE),
};

struct per_rank_rows {
    struct iotide_cali_builder *builder;
    uint32_t rank, order, attributes[IOTIDE_COUNT_OF(COLUMNS)];
};

static int add_row(void *context, const struct iotide_region_sample *sample)
{
    struct per_rank_rows *rows = context;
    struct iotide_cali_builder *builder = rows->builder;
    uint32_t path = builder->paths[sample->region];
    iotide_cali_add_row(builder->profile, path);
    if (builder->has_ranks)
        iotide_cali_add_cell(
            builder->profile,
            (struct iotide_cali_cell){rows->rank, IOTIDE_CALI_INT, .as_int = sample->rank});
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COLUMNS); i++)

        iotide_builder_add(
            builder, rows->attributes[i],
            sample->metrics[COLUMNS[i].measure]
                           [path == IOTIDE_NONE ? IOTIDE_EXCLUSIVE : COLUMNS[i].scope]);

    iotide_builder_add(builder, rows->order, path == IOTIDE_NONE ? 0 : path + 1);
    return builder->profile->failed || builder->profile->cells.count > UINT32_MAX / 2 ? -1 : 0;
}

int iotide_build_per_rank(struct iotide_cali_builder *builder)
{
    static const struct iotide_cali_attribute RANK = {
        .name = IOTIDE_CALI_RANK,
        .type = IOTIDE_CALI_INT,
        .properties = IOTIDE_CALI_INLINE | IOTIDE_CALI_PER_PROCESS | IOTIDE_CALI_NO_EVENTS};
    static const struct iotide_recipe_column ORDER = {"min#aggregate.slot", "Node order", NULL,
                                                      IOTIDE_CALI_OPTION_ORDER};
    /* The order column is defined first, because Hatchet expects it first in json-split. */
    struct per_rank_rows rows = {builder, .order = iotide_builder_column(builder, ORDER)};
    if (builder->has_ranks)
        rows.rank = iotide_cali_attribute(builder->profile, RANK);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COLUMNS); i++)
        rows.attributes[i] = iotide_builder_column(builder, COLUMNS[i].column);
    return iotide_builder_visit(builder, add_row, &rows);
}
