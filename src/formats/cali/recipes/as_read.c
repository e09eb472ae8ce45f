/* as_read.c: rebuilds the rows and columns of a job that was read from a Caliper file, unchanged.
 */
#include <stdlib.h>

#include "formats/cali/recipes/builder.h"

static enum iotide_cali_type type_of(const struct iotide_region_metric *metric)
{
    static const enum iotide_cali_type TYPES[] = {[IOTIDE_CELL_DOUBLE] = IOTIDE_CALI_DOUBLE,
                                                  [IOTIDE_CELL_INTEGER] = IOTIDE_CALI_INT,
                                                  [IOTIDE_CELL_UNSIGNED] = IOTIDE_CALI_UINT,
                                                  [IOTIDE_CELL_ADDRESS] = IOTIDE_CALI_ADDRESS,
                                                  [IOTIDE_CELL_TEXT] = IOTIDE_CALI_STRING};
    return metric->type == IOTIDE_CELL_INTEGER && (metric->source_flags & IOTIDE_CALI_WAS_BOOL)
               ? IOTIDE_CALI_BOOL
               : TYPES[metric->type];
}

static uint32_t define(struct iotide_cali_profile *profile,
                       const struct iotide_region_metric *metric)
{
    if (!(metric->source_flags & IOTIDE_CALI_FROM_FILE) ||
        iotide_cali_attribute_named(profile, metric->name) != IOTIDE_NONE)
        return IOTIDE_NONE;
    return iotide_cali_attribute(
        profile, (struct iotide_cali_attribute){
                     .name = metric->name,
                     .type = type_of(metric),
                     .properties = metric->source_flags & (IOTIDE_CALI_WAS_BOOL - 1) &
                                   ~(uint32_t)(IOTIDE_CALI_NESTED | IOTIDE_CALI_GLOBAL),
                     .alias = *metric->alias ? metric->alias : NULL,
                     .unit = *metric->unit ? metric->unit : NULL});
}

static void add_cell(struct iotide_cali_builder *builder, const struct iotide_region_column *column,
                     uint32_t attribute, size_t row)
{
    struct iotide_cali_cell cell = {attribute, type_of(&column->metric),
                                    .as_int = iotide_column_get(&column->cells, row)};
    if (cell.type == IOTIDE_CALI_STRING) {
        struct iotide_blob text = iotide_job_blob(builder->job, &column->cells, row);
        cell.text =
            iotide_arena_text(&builder->profile->arena, text.size ? text.bytes : "", text.size);
        builder->profile->failed |= !cell.text;
    }
    iotide_cali_add_cell(builder->profile, cell);
}

int iotide_build_as_read(struct iotide_cali_builder *builder)
{
    const struct iotide_regions *regions = &builder->job->regions;
    uint32_t *attributes = calloc(regions->columns.count + 1, sizeof *attributes);
    if (!attributes)
        return -1;
    for (size_t i = 0; i < regions->columns.count; i++)
        attributes[i] = define(builder->profile, &regions->columns.items[i].metric);
    for (size_t row = 0; row < regions->rows.count; row++) {
        uint32_t region = regions->rows.items[row].region;
        if (region != IOTIDE_ROOT_REGION && builder->paths[region] == IOTIDE_NONE)
            continue;
        iotide_cali_add_row(builder->profile, builder->paths[region]);
        for (size_t i = 0; i < regions->columns.count; i++)
            if (attributes[i] != IOTIDE_NONE &&
                iotide_region_cell_exists(&regions->columns.items[i], row))
                add_cell(builder, &regions->columns.items[i], attributes[i], row);
    }
    free(attributes);
    return 0;
}
