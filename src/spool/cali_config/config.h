/* config.h: the string in CALI_CONFIG or IOTIDE_PROFILE, such as `spot(outdir=d),runtime-report`.
 *
 * The Caliper interface links this too, so it needs only libc and a little of base/.
 */
#ifndef IOTIDE_SPOOL_CALI_CONFIG_CONFIG_H
#define IOTIDE_SPOOL_CALI_CONFIG_CONFIG_H

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"
#include "spool/cali_config/options.h"

enum { IOTIDE_LONGEST_CONFIG = 8192, IOTIDE_MOST_RECIPES = 32 };

struct iotide_config_pair {
    const char *key, *value;
};

struct iotide_recipe {
    enum iotide_recipe_kind kind;
    const char *values[IOTIDE_CALI_OPTION_COUNT]; /* NULL where none was given */
    IOTIDE_ARRAY(struct iotide_config_pair) metadata;
};

/* A zeroed one is empty. */
struct iotide_config {
    IOTIDE_ARRAY(struct iotide_recipe) recipes;
    /* If set, an unknown KEY=VALUE outside parentheses is no mistake, and is kept in `extras`. */
    bool takes_extras;
    IOTIDE_ARRAY(struct iotide_config_pair) extras;
    char warning[512]; /* about what the latest string asked for that is left out; may be empty */
    struct iotide_arena arena;
};

/* Adds the recipes of a string. After a mistake it has added none. */
int iotide_config_add(struct iotide_config *config, const char *text, struct iotide_error *error);
/* Sets an option in the recipes from `first` on that take it, lack it, and have this name unless
 * that is NULL. What is unknown or not valid is ignored. */
void iotide_config_set_default(struct iotide_config *config, size_t first, const char *recipe,
                               struct iotide_config_pair pair);
/* A string that gives the same recipes, which the caller frees; NULL if memory ran out. */
char *iotide_config_text(const struct iotide_config *config);
bool iotide_config_wants_mpi(const struct iotide_config *config);
void iotide_config_free(struct iotide_config *config);

bool iotide_recipe_is_on(const struct iotide_recipe *recipe, enum iotide_recipe_option option);
/* False if each rank gets its own output. */
bool iotide_recipe_joins_ranks(const struct iotide_recipe *recipe);

#endif
