/* fuzz_cali.c: .cali and both JSON forms, every recipe on what they hold, and reading that back. */
#include <stdlib.h>

#include "formats/cali/recipes/recipes.h"
#include "harness.h"

static const char RECIPES[] = "spot(time.variance,loop.stats,timeseries,exclude_regions=init),"
                              "hatchet-region-profile(time.inclusive,level=phase),"
                              "hatchet-region-profile(output.format=json),"
                              "runtime-report(print.metadata,max_column_width=5)";

static void check_round_trip(const struct iotide_recipe *recipe,
                             const struct iotide_cali_profile *profile)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct iotide_cali_profile *again = iotide_cali_profile_new();
    struct iotide_error error;
    if (!out || !again || iotide_recipe_print(out, recipe, profile) < 0 || fclose(out) != 0)
        abort();
    if (recipe->kind != IOTIDE_RECIPE_REPORT && !recipe->values[IOTIDE_CALI_OPTION_FORMAT] &&
        (iotide_cali_read_records(fuzz_input((const uint8_t *)text, size), again, &error) < 0 ||
         again->rows.count != profile->rows.count ||
         again->globals.count != profile->globals.count))
        abort();
    iotide_cali_profile_free(again);
    free(text);
}

static void use_recipes(const struct iotide_job *job)
{
    static struct iotide_config config;
    static FILE *nowhere;
    struct iotide_error error;
    if (!nowhere &&
        (!(nowhere = fopen("/dev/null", "we")) || iotide_config_add(&config, RECIPES, &error) < 0))
        abort();
    iotide_print_cali_query_tree(nowhere, job, &error);
    for (size_t i = 0; i < config.recipes.count; i++) {
        struct iotide_recipe_order order = {&config.recipes.items[i], .only_rank = IOTIDE_UNKNOWN};
        struct iotide_cali_profile *profile = iotide_recipe_apply(job, &order, &error);
        if (profile)
            check_round_trip(order.recipe, profile);
        iotide_cali_profile_free(profile);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct iotide_input *input = fuzz_input(data, size);
    if (!iotide_format_named("cali")->recognises(input) &&
        !iotide_format_named("json-split")->recognises(input) &&
        !iotide_format_named("cali-json")->recognises(input))
        return 0;
    struct iotide_error error = {""};
    struct iotide_job *job = iotide_job_load(input->path, &error);
    if (!job && !*error.message)
        abort();
    /* Skip huge rank counts: a few bytes can claim millions of ranks, and a summary has a row for
     * each. */
    if (job && job->rank_count <= 256) {
        fuzz_use_job(job);
        use_recipes(job);
    }
    iotide_job_free(job);
    return 0;
}
