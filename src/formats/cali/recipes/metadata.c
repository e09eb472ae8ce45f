/* metadata.c: builds a profile's globals. When keys collide the first wins, in this order: the
 * recipe's own, those in its `metadata(...)`, the job's. */
#include <stdlib.h>

#include "base/fixed_text.h"
#include "formats/cali/recipes/builder.h"
#include "model/facts.h"
#include "model/failure.h"
#include "schema/journal_regions.h"
#include "spool/cali_config/name_filter.h"

/* True for a key that describes the recipe of the input file, and would be wrong in the output. */
static bool is_of_old_recipe(const char *key)
{
    return iotide_starts_with(key, "spot.") || iotide_starts_with(key, "opts:") ||
           strcmp(key, "cali.channel") == 0;
}

/* True for a key that Caliper's readers would take for part of the format. */
static bool is_reserved(const char *key)
{
    static const char *const NAMES[] = {
        "path",       "data",           "columns",           "nodes",          "column_metadata",
        "adiak.type", "adiak.category", "adiak.subcategory", IOTIDE_CALI_RANK, NULL};
    return iotide_is_one_of(key, NAMES) || !*key || iotide_starts_with(key, "attribute.") ||
           iotide_starts_with(key, "cali.attribute.");
}

static void add(struct iotide_cali_profile *profile, struct iotide_metadata fact)
{
    static const enum iotide_cali_type TYPES[] = {[IOTIDE_VALUE_TEXT] = IOTIDE_CALI_STRING,
                                                  [IOTIDE_VALUE_INTEGER] = IOTIDE_CALI_INT,
                                                  [IOTIDE_VALUE_UNSIGNED] = IOTIDE_CALI_UINT,
                                                  [IOTIDE_VALUE_DOUBLE] = IOTIDE_CALI_DOUBLE,
                                                  [IOTIDE_VALUE_BOOLEAN] = IOTIDE_CALI_BOOL};
    uint32_t taken = iotide_cali_attribute_named(profile, fact.key);
    char *other_key = NULL;
    if (taken != IOTIDE_NONE && (profile->attributes.items[taken].properties & IOTIDE_CALI_GLOBAL))
        return;
    if (taken != IOTIDE_NONE || is_reserved(fact.key)) {
        if (asprintf(&other_key, "metadata.%s", fact.key) < 0) {
            profile->failed = true;
            return;
        }
        fact.key = other_key;
    }
    if (iotide_cali_attribute_named(profile, fact.key) == IOTIDE_NONE) {
        struct iotide_cali_cell cell = {.type = TYPES[iotide_metadata_class(&fact)]};
        const char *adiak_type = strcmp(fact.type, "uint") == 0 ? "unsigned long" : fact.type;
        cell.attribute = iotide_cali_attribute(
            profile, (struct iotide_cali_attribute){.name = fact.key,
                                                    .type = cell.type,
                                                    .properties = IOTIDE_CALI_METADATA,
                                                    .adiak_type = adiak_type});
        iotide_cali_parse_value(&cell, iotide_cali_text(profile, fact.value));
        iotide_cali_add_global(profile, cell);
    }
    free(other_key);
}

static void add_text(struct iotide_cali_profile *profile, const char *key, const char *value)
{
    add(profile, (struct iotide_metadata){key, value, "string"});
}

static void add_to_list(struct iotide_buffer *list, const char *item)
{
    iotide_buffer_add(list, ",", list->size > 0);
    iotide_buffer_add(list, item, strlen(item));
}

static void add_list(struct iotide_cali_profile *profile, const char *key,
                     struct iotide_buffer *list)
{
    iotide_buffer_u8(list, '\0');
    profile->failed |= list->failed;
    if (!list->failed)
        add_text(profile, key, (const char *)list->bytes);
    iotide_buffer_free(list);
}

/* Adds the globals that Spot reads. Time-series columns are told apart by their position: they are
 * defined after the channel attribute, and the others before it. */
static void add_spot_facts(struct iotide_cali_builder *builder)
{
    struct iotide_cali_profile *profile = builder->profile;
    struct iotide_buffer metrics = {0}, series = {0}, options = {0};
    uint32_t channel = iotide_cali_attribute_named(profile, IOTIDE_CALI_CHANNEL);
    for (uint32_t i = 0; i < profile->attributes.count; i++)
        if (profile->attributes.items[i].properties == IOTIDE_CALI_METRIC &&
            strchr(profile->attributes.items[i].name, '#'))
            add_to_list(i < channel ? &metrics : &series, profile->attributes.items[i].name);
    for (enum iotide_recipe_option option = 0; option < IOTIDE_CALI_OPTION_COUNT; option++)
        if (iotide_recipe_option_is_switch(option) && iotide_builder_wants(builder, option))
            add_to_list(&options, iotide_recipe_option_name(option));
    add(profile, (struct iotide_metadata){"spot.format.version", "2", "int"});
    add_text(profile, "spot.channels",
             series.size ? IOTIDE_CALI_PROFILE_CHANNEL ",timeseries" : IOTIDE_CALI_PROFILE_CHANNEL);
    add_list(profile, "spot.metrics", &metrics);
    add_list(profile, "spot.timeseries.metrics", &series);
    add_list(profile, "spot.options", &options);
}

static void add_recipe_facts(struct iotide_cali_builder *builder)
{
    const struct iotide_recipe *recipe = builder->order->recipe;
    struct iotide_cali_profile *profile = builder->profile;
    if (recipe->kind == IOTIDE_RECIPE_SPOT)
        add_spot_facts(builder);
    add_text(profile, "cali.channel",
             recipe->kind == IOTIDE_RECIPE_PER_RANK ? "runtime-profile"
                                                    : iotide_recipe_name(recipe->kind));
    for (enum iotide_recipe_option option = 0; option < IOTIDE_CALI_OPTION_COUNT; option++) {
        char key[64];
        iotide_join(key, sizeof key, "opts:", iotide_recipe_option_name(option));
        if (recipe->values[option])
            add_text(profile, key, recipe->values[option]);
    }
}

struct file_choice {
    struct iotide_cali_profile *profile;
    struct iotide_name_filter *keys; /* NULL for all */
};

static void add_member(void *context, const struct iotide_metadata *member)
{
    const struct file_choice *choice = context;
    if (!choice->keys || iotide_name_filter_matches(choice->keys, member->key))
        add(choice->profile, *member);
}

/* An unreadable metadata file is reported, and the profile is still written. */
static void add_file(const struct iotide_cali_builder *builder, const char *name, const char *keys)
{
    const struct iotide_recipe_order *order = builder->order;
    struct file_choice choice = {builder->profile, keys ? iotide_name_filter_new(keys) : NULL};
    struct iotide_error error;
    char path[2 * IOTIDE_LONGEST_CONFIG];
    bool is_relative = order->folder && *name != '/';
    iotide_join(path, sizeof path, is_relative ? order->folder : "", is_relative ? "/" : "", name);
    if (iotide_cali_read_metadata(path, add_member, &choice, &error) < 0 && order->tell) {
        iotide_join(path, sizeof path, "metadata is left out: ", error.message);
        order->tell(path);
    }
    iotide_name_filter_free(choice.keys);
}

static void add_users_pairs(const struct iotide_cali_builder *builder)
{
    const struct iotide_config_pair *pairs = builder->order->recipe->metadata.items;
    for (size_t i = builder->order->recipe->metadata.count; i-- > 0;) {
        const char *keys = NULL;
        if (i && !strcmp(pairs[i].key, "keys") && !strcmp(pairs[i - 1].key, "file"))
            keys = pairs[i--].value;
        if (strcmp(pairs[i].key, "file") == 0)
            add_file(builder, pairs[i].value, keys);
        else
            add(builder->profile, (struct iotide_metadata){pairs[i].key, pairs[i].value,
                                                           iotide_guess_type(pairs[i].value)});
    }
}

static void add_number(struct iotide_cali_profile *profile, const char *key, const char *type,
                       int64_t number)
{
    add(profile, (struct iotide_metadata){key, iotide_decimal(number), type});
}

/* A profile has no notes, so failures and lost data go into globals, where someone who compares
 * runs will see them. */
static void add_losses(struct iotide_cali_profile *profile, const struct iotide_job *job)
{
    struct iotide_job_failure failure;
    profile->failed |= iotide_job_failure(job, &failure) < 0;
    if (*failure.text)
        add_text(profile, IOTIDE_FAILURE_KEY, failure.text);
    struct iotide_buffer losses = {0};
    for (size_t i = 0; i < job->notes.count; i++) {
        if (iotide_starts_with(job->notes.items[i].text, IOTIDE_MISMATCH_STR))
            add_text(profile, "iotide.mismatch", job->notes.items[i].text);
        if (job->notes.items[i].kind != IOTIDE_NOTE_LOSS)
            continue;
        iotide_buffer_add(&losses, " ", losses.size > 0);
        iotide_buffer_add(&losses, job->notes.items[i].text, strlen(job->notes.items[i].text));
    }
    if (losses.size || losses.failed)
        add_list(profile, IOTIDE_CALI_LOSSES, &losses);
    else
        iotide_buffer_free(&losses);
}

int iotide_build_metadata(struct iotide_cali_builder *builder, const struct iotide_job *job,
                          bool is_as_read, struct iotide_error *error)
{
    struct iotide_cali_profile *profile = builder->profile;
    struct iotide_facts facts;
    if (!is_as_read)
        add_recipe_facts(builder);
    add_users_pairs(builder);
    add_losses(profile, job);
    profile->failed |= iotide_job_facts(job, &facts) < 0;
    for (size_t i = 0; i < facts.list.count; i++) {
        const char *key = facts.list.items[i].key;
        if (!iotide_is_source_key(key) && (is_as_read || !is_of_old_recipe(key)))
            add(profile, facts.list.items[i]);
    }
    iotide_facts_free(&facts);
    if (!job->ranks_are_processes && job->rank_count > 0 && !is_as_read)
        add_number(profile, "mpi.world.size", "int", job->rank_count);
    if (job->start_unix_ns >= 0) {
        add_number(profile, "starttime.sec", "uint", job->start_unix_ns / 1000000000);
        add_number(profile, "starttime.nsec", "uint", job->start_unix_ns % 1000000000);
    }
    return profile->failed ? iotide_fail_memory(error) : 0;
}
