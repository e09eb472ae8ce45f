/* builder.h: the state and helpers that all recipes use to build a profile from a job. */
#ifndef IOTIDE_FORMATS_CALI_RECIPES_BUILDER_H
#define IOTIDE_FORMATS_CALI_RECIPES_BUILDER_H

#include "formats/cali/cali.h"
#include "formats/cali/recipes/recipes.h"
#include "model/region_samples.h"

struct iotide_cali_builder {
    const struct iotide_recipe_order *order;
    const struct iotide_job *job; /* the input, or a stand-in with its layers as regions */
    struct iotide_cali_profile *profile;
    uint32_t *paths; /* of each region; IOTIDE_NONE for the root, and for one that is left out */
    bool has_ranks;  /* the job has several ranks, or a launcher gave it ranks */
};

static inline bool iotide_builder_wants(const struct iotide_cali_builder *builder,
                                        enum iotide_recipe_option option)
{
    return option == IOTIDE_CALI_OPTION_COUNT ||
           iotide_recipe_is_on(builder->order->recipe, option);
}

/* ranks.c: gives a path to each region that the recipe's filters keep. */
int iotide_builder_choose_regions(struct iotide_cali_builder *builder);
/* Like iotide_regions_by_rank(), but only for the kept regions. A dropped region's metrics are
 * added to its parent, and an I/O count that a sample omits is 0. */
int iotide_builder_visit(const struct iotide_cali_builder *builder, iotide_region_visitor *visit,
                         void *context);

struct iotide_recipe_column {
    const char *name, *alias, *unit;
    enum iotide_recipe_option option; /* that asks for it; IOTIDE_CALI_OPTION_COUNT for always */
};

/* Defines a numeric column and returns its attribute, or IOTIDE_NONE if the recipe does not ask for
 * it. A column of counts or bytes holds integers until a fraction is added to it. */
uint32_t iotide_builder_column(struct iotide_cali_builder *builder,
                               struct iotide_recipe_column column);
/* Adds a cell to the newest row, unless the value is NaN or the column is IOTIDE_NONE. */
void iotide_builder_add(struct iotide_cali_builder *builder, uint32_t column, double value);
void iotide_builder_add_channel(struct iotide_cali_builder *builder, const char *channel);
/* Call after the last row: converts the cells of columns that held only integers. */
void iotide_builder_fix_types(struct iotide_cali_profile *profile);

/* These add the rows, and return -1 if memory ran out. */
int iotide_build_spot(struct iotide_cali_builder *builder);
int iotide_build_report(struct iotide_cali_builder *builder);
int iotide_build_per_rank(struct iotide_cali_builder *builder);
/* All rows and columns of a job that was read from a Caliper file. */
int iotide_build_as_read(struct iotide_cali_builder *builder);
/* series.c: `add_more` is called for each row. */
int iotide_build_series(struct iotide_cali_builder *builder,
                        void (*add_more)(void *context, uint32_t region), void *context);

/* metadata.c: adds the recipe's own globals, unless `is_as_read`, and then the job's metadata. */
int iotide_build_metadata(struct iotide_cali_builder *builder, const struct iotide_job *job,
                          bool is_as_read, struct iotide_error *error);

struct iotide_cali_table_style {
    size_t widest_column;
    bool first_visit_first; /* order siblings as first visited; cali-query reverses them */
    bool with_metadata;
};

enum { IOTIDE_CALI_WIDEST_COLUMN = 48 };

/* These return -1 if memory ran out. */
int iotide_print_cali_table(FILE *out, const struct iotide_cali_profile *profile,
                            const struct iotide_cali_table_style *style);
int iotide_print_cali_split(FILE *out, const struct iotide_cali_profile *profile);
int iotide_print_cali_json(FILE *out, const struct iotide_cali_profile *profile);

#endif
