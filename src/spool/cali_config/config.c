/* config.c: parses a configuration string into recipes, and writes recipes back as a string. */
#include "spool/cali_config/config.h"

#include <stdlib.h>

#include "base/fixed_text.h"
#include "spool/cali_config/name_filter.h"

struct parser {
    struct iotide_config *config;
    const char *at;
    size_t first;                 /* of the recipes that this string adds */
    struct iotide_recipe for_all; /* what stands outside parentheses */
    struct iotide_error *error;
    char word[IOTIDE_LONGEST_CONFIG + 1];
};

static int take_word(struct parser *parser, const char *stops, const char **word)
{
    const char *start = parser->at;
    if (!iotide_cali_take_word(&parser->at, stops, parser->word))
        return iotide_fail(parser->error, "a quote or a parenthesis is not closed in '%.200s'",
                           start);
    *word = iotide_arena_text(&parser->config->arena, parser->word, strlen(parser->word));
    return *word ? 0 : iotide_fail_memory(parser->error);
}

static bool skip(struct parser *parser, char mark)
{
    parser->at += strspn(parser->at, " \t\r\n");
    bool is_there = *parser->at == mark;
    parser->at += is_there;
    return is_there;
}

/* The value stays NULL if there is no equals sign. */
static int take_pair(struct parser *parser, struct iotide_config_pair *pair)
{
    pair->value = NULL;
    if (take_word(parser, ",=()", &pair->key) < 0)
        return -1;
    return skip(parser, '=') ? take_word(parser, ",)", &pair->value) : 0;
}

static int close_list(struct parser *parser, const char *name)
{
    if (skip(parser, ')'))
        return 0;
    return *parser->at
               ? iotide_fail(parser->error, "expected ',' or ')' before '%.200s'", parser->at)
               : iotide_fail(parser->error, "a ')' is missing after '%.200s('", name);
}

static void warn(struct parser *parser, const char *word, const char *why, const char *more)
{
    char *warning = parser->config->warning;
    iotide_join(warning, sizeof parser->config->warning, warning, *warning ? "; '" : "'", word,
                "' is ", why, more);
}

static int take_metadata(struct parser *parser, struct iotide_recipe *recipe)
{
    if (!skip(parser, '('))
        return iotide_fail(parser->error, "'metadata' takes a list, as in metadata(key=value)");
    do {
        struct iotide_config_pair pair;
        if (take_pair(parser, &pair) < 0)
            return -1;
        if (!*pair.key && !pair.value)
            continue;
        if (!*pair.key || !pair.value)
            return iotide_fail(parser->error, "metadata takes KEY=VALUE, not '%.200s'",
                               pair.value ? pair.value : pair.key);
        if (iotide_append(&recipe->metadata, pair) < 0)
            return iotide_fail_memory(parser->error);
    } while (skip(parser, ','));
    return close_list(parser, "metadata");
}

static int take_unknown(struct parser *parser, struct iotide_config_pair pair, bool is_outside)
{
    const char *known_as = iotide_recipe_unsupported(pair.key), *ignored;
    if (known_as) {
        warn(parser, pair.key, *known_as == 'r' ? "a recipe" : "an option",
             " of Caliper's that iotide does not support");
        return *parser->at == '(' ? take_word(parser, ",)", &ignored) : 0;
    }
    if (is_outside && pair.value && parser->config->takes_extras)
        return iotide_append(&parser->config->extras, pair) < 0 ? iotide_fail_memory(parser->error)
                                                                : 0;
    if (iotide_recipe_named(pair.key) != IOTIDE_RECIPE_KIND_COUNT)
        return iotide_fail(parser->error, "the recipe '%s' %s", pair.key,
                           is_outside ? "takes its options in parentheses, not after '='"
                                      : "cannot stand inside another");
    return iotide_fail(parser->error,
                       "there is no %s '%.200s'; did you mean '%s'? (see `iotide help spot`)",
                       is_outside && !pair.value ? "recipe or option" : "option", pair.key,
                       iotide_recipe_nearest_word(pair.key, is_outside && !pair.value));
}

static const char *a_taker_of(enum iotide_recipe_option option)
{
    enum iotide_recipe_kind kind = 0;
    while (!iotide_recipe_takes(kind, option))
        kind++;
    return iotide_recipe_name(kind);
}

static int take_option(struct parser *parser, struct iotide_recipe *recipe,
                       struct iotide_config_pair pair)
{
    bool is_outside = recipe == &parser->for_all;
    if (!*pair.key && !pair.value)
        return 0;
    if (strcmp(pair.key, "metadata") == 0)
        return take_metadata(parser, recipe);
    enum iotide_recipe_option option = iotide_recipe_option_named(pair.key);
    if (option == IOTIDE_CALI_OPTION_COUNT)
        return take_unknown(parser, pair, is_outside);
    if (!is_outside && !iotide_recipe_takes(recipe->kind, option))
        return iotide_fail(parser->error, "'%s' is an option of %s, not of %s", pair.key,
                           a_taker_of(option), iotide_recipe_name(recipe->kind));
    if (!pair.value && !iotide_recipe_option_is_switch(option))
        return iotide_fail(parser->error, "'%s' needs a value: %s=...", pair.key, pair.key);
    const char *value = pair.value ? pair.value : "true";
    const char *expected = iotide_recipe_option_fault(option, value);
    if (expected)
        return iotide_fail(parser->error, "'%s' takes %s, not '%.200s'", pair.key, expected, value);
    recipe->values[option] = value;
    return 0;
}

static int take_item(struct parser *parser)
{
    struct iotide_config_pair pair;
    if (take_pair(parser, &pair) < 0)
        return -1;
    enum iotide_recipe_kind kind = iotide_recipe_named(pair.key);
    if (kind == IOTIDE_RECIPE_KIND_COUNT || pair.value)
        return take_option(parser, &parser->for_all, pair);
    if (parser->config->recipes.count == IOTIDE_MOST_RECIPES)
        return iotide_fail(parser->error, "there are more than %d recipes", IOTIDE_MOST_RECIPES);
    struct iotide_recipe *recipe = iotide_push(&parser->config->recipes);
    if (!recipe)
        return iotide_fail_memory(parser->error);
    recipe->kind = kind;
    if (!skip(parser, '('))
        return 0;
    const char *name = pair.key;
    do {
        if (take_pair(parser, &pair) < 0 || take_option(parser, recipe, pair) < 0)
            return -1;
    } while (skip(parser, ','));
    return close_list(parser, name);
}

static int finish_recipe(struct parser *parser, struct iotide_recipe *recipe)
{
    for (size_t i = 0; i < parser->for_all.metadata.count; i++)
        if (iotide_append(&recipe->metadata, parser->for_all.metadata.items[i]) < 0)
            return iotide_fail_memory(parser->error);
    for (enum iotide_recipe_option option = IOTIDE_CALI_OPTION_SERIES_ITERATIONS;
         option <= IOTIDE_CALI_OPTION_SERIES_METRICS; option++)
        if (recipe->values[option] && !iotide_recipe_is_on(recipe, IOTIDE_CALI_OPTION_SERIES))
            return iotide_fail(parser->error, "'%s' needs the option 'timeseries' too",
                               iotide_recipe_option_name(option));
    return 0;
}

static int share_out(struct parser *parser)
{
    struct iotide_config *config = parser->config;
    if (config->recipes.count == parser->first && *config->warning)
        return iotide_fail(parser->error, "%s (see `iotide help spot`)", config->warning);
    for (enum iotide_recipe_option option = 0; option < IOTIDE_CALI_OPTION_COUNT; option++) {
        struct iotide_config_pair pair = {iotide_recipe_option_name(option),
                                          parser->for_all.values[option]};
        bool is_taken = !pair.value;
        for (size_t i = parser->first; i < config->recipes.count; i++)
            is_taken |= iotide_recipe_takes(config->recipes.items[i].kind, option);
        if (!is_taken && config->recipes.count == parser->first)
            return iotide_fail(parser->error, "'%s' is an option, and needs a recipe such as %s",
                               pair.key, a_taker_of(option));
        if (!is_taken)
            warn(parser, pair.key, "only an option of ", a_taker_of(option));
        if (pair.value)
            iotide_config_set_default(config, parser->first, NULL, pair);
    }
    for (size_t i = parser->first; i < config->recipes.count; i++)
        if (finish_recipe(parser, &config->recipes.items[i]) < 0)
            return -1;
    return 0;
}

static int take_items(struct parser *parser)
{
    do {
        if (take_item(parser) < 0)
            return -1;
    } while (skip(parser, ','));
    if (*parser->at)
        return iotide_fail(parser->error, "expected ',' before '%.200s'", parser->at);
    return share_out(parser);
}

static void drop_recipes(struct iotide_config *config, size_t first)
{
    while (config->recipes.count > first)
        free(config->recipes.items[--config->recipes.count].metadata.items);
}

int iotide_config_add(struct iotide_config *config, const char *text, struct iotide_error *error)
{
    *config->warning = '\0';
    if (strlen(text) > IOTIDE_LONGEST_CONFIG)
        return iotide_fail(error, "is longer than %d bytes", IOTIDE_LONGEST_CONFIG);
    struct parser *parser = calloc(1, sizeof *parser);
    if (!parser)
        return iotide_fail_memory(error);
    parser->config = config;
    parser->at = text;
    parser->first = config->recipes.count;
    parser->error = error;
    int result = take_items(parser);
    if (result < 0) {
        drop_recipes(config, parser->first);
        *config->warning = '\0';
    }
    free(parser->for_all.metadata.items);
    free(parser);
    return result;
}

void iotide_config_set_default(struct iotide_config *config, size_t first, const char *recipe,
                               struct iotide_config_pair pair)
{
    enum iotide_recipe_option option = iotide_recipe_option_named(pair.key);
    if (option == IOTIDE_CALI_OPTION_COUNT || iotide_recipe_option_fault(option, pair.value))
        return;
    for (size_t i = first; i < config->recipes.count; i++) {
        struct iotide_recipe *to = &config->recipes.items[i];
        if (!to->values[option] && iotide_recipe_takes(to->kind, option) &&
            (!recipe || iotide_recipe_named(recipe) == to->kind))
            to->values[option] = iotide_arena_text(&config->arena, pair.value, strlen(pair.value));
    }
}

static void add_word(struct iotide_buffer *out, const char *word, char after)
{
    bool needs_quotes = strpbrk(word, ",=()\" \t\r\n");
    iotide_buffer_add(out, "\"", needs_quotes);
    for (; *word; word++) {
        iotide_buffer_add(out, "\\", needs_quotes && (*word == '"' || *word == '\\'));
        iotide_buffer_u8(out, (uint8_t)*word);
    }
    iotide_buffer_add(out, "\"", needs_quotes);
    iotide_buffer_u8(out, (uint8_t)after);
}

char *iotide_config_text(const struct iotide_config *config)
{
    struct iotide_buffer out = {0};
    for (size_t i = 0; i < config->recipes.count; i++) {
        const struct iotide_recipe *recipe = &config->recipes.items[i];
        add_word(&out, iotide_recipe_name(recipe->kind), '(');
        for (enum iotide_recipe_option option = 0; option < IOTIDE_CALI_OPTION_COUNT; option++) {
            if (recipe->values[option]) {
                add_word(&out, iotide_recipe_option_name(option), '=');
                add_word(&out, recipe->values[option], ',');
            }
        }
        add_word(&out, "metadata", '(');
        for (size_t at = 0; at < recipe->metadata.count; at++) {
            add_word(&out, recipe->metadata.items[at].key, '=');
            add_word(&out, recipe->metadata.items[at].value, ',');
        }
        iotide_buffer_add(&out, ")),", strlen(")),"));
    }
    iotide_buffer_u8(&out, '\0');
    if (out.failed)
        iotide_buffer_free(&out);
    return (char *)out.bytes;
}

bool iotide_config_wants_mpi(const struct iotide_config *config)
{
    for (size_t i = 0; i < config->recipes.count; i++)
        if (iotide_recipe_is_on(&config->recipes.items[i], IOTIDE_CALI_OPTION_MPI))
            return true;
    return false;
}

void iotide_config_free(struct iotide_config *config)
{
    drop_recipes(config, 0);
    free(config->recipes.items);
    free(config->extras.items);
    iotide_arena_free(&config->arena);
    *config = (struct iotide_config){0};
}

bool iotide_recipe_is_on(const struct iotide_recipe *recipe, enum iotide_recipe_option option)
{
    if (!recipe->values[option] &&
        (option == IOTIDE_CALI_OPTION_READ || option == IOTIDE_CALI_OPTION_WRITTEN))
        option = IOTIDE_CALI_OPTION_BYTES;
    return recipe->values[option] ? iotide_recipe_switch(recipe->values[option]) == 1
                                  : iotide_recipe_has_on(recipe->kind, option);
}

bool iotide_recipe_joins_ranks(const struct iotide_recipe *recipe)
{
    return iotide_recipe_is_on(recipe, recipe->kind == IOTIDE_RECIPE_PER_RANK
                                           ? IOTIDE_CALI_OPTION_USE_MPI
                                           : IOTIDE_CALI_OPTION_AGGREGATE);
}
