/* builder.c: adds numeric columns and cells to the profile that a recipe is building. */
#include "formats/cali/recipes/builder.h"

#include <math.h>
#include <stdlib.h>

uint32_t iotide_builder_column(struct iotide_cali_builder *builder,
                               struct iotide_recipe_column column)
{
    if (!iotide_builder_wants(builder, column.option))
        return IOTIDE_NONE;
    bool is_int = !column.unit || !strcmp(column.unit, "count") || !strcmp(column.unit, "Byte");
    return iotide_cali_attribute(
        builder->profile,
        (struct iotide_cali_attribute){.name = column.name,
                                       .type = is_int ? IOTIDE_CALI_UINT : IOTIDE_CALI_DOUBLE,
                                       .properties = IOTIDE_CALI_METRIC,
                                       .alias = column.alias,
                                       .unit = column.unit});
}

void iotide_builder_add(struct iotide_cali_builder *builder, uint32_t column, double value)
{
    struct iotide_cali_profile *profile = builder->profile;
    if (column == IOTIDE_NONE || !isfinite(value) || profile->failed)
        return;
    if (value != floor(value) || value < 0 || value >= 0x1p64)
        profile->attributes.items[column].type = IOTIDE_CALI_DOUBLE;
    if (value != floor(value)) { /* digits past the 15th are rounding error from summing */
        char digits[32];
        snprintf(digits, sizeof digits, "%.15g", value);
        value = strtod(digits, NULL);
    }
    iotide_cali_add_cell(profile,
                         (struct iotide_cali_cell){column, IOTIDE_CALI_DOUBLE, .as_double = value});
}

void iotide_builder_fix_types(struct iotide_cali_profile *profile)
{
    for (size_t i = 0; i < profile->cells.count; i++) {
        struct iotide_cali_cell *cell = &profile->cells.items[i];
        if (cell->type == IOTIDE_CALI_DOUBLE &&
            profile->attributes.items[cell->attribute].type == IOTIDE_CALI_UINT)
            *cell = (struct iotide_cali_cell){cell->attribute, IOTIDE_CALI_UINT,
                                              .as_uint = (uint64_t)cell->as_double};
    }
}

void iotide_builder_add_channel(struct iotide_cali_builder *builder, const char *channel)
{
    static const struct iotide_cali_attribute CHANNEL = {.name = IOTIDE_CALI_CHANNEL,
                                                         .type = IOTIDE_CALI_STRING,
                                                         .properties = IOTIDE_CALI_NO_EVENTS};
    iotide_cali_add_cell(builder->profile,
                         (struct iotide_cali_cell){iotide_cali_attribute(builder->profile, CHANNEL),
                                                   IOTIDE_CALI_STRING, .text = channel});
}
