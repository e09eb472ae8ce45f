/* options.c: looks up recipes and options, checks their values, and writes their manuals. */
#include "spool/cali_config/options.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/error.h"
#include "base/fixed_text.h"
#include "base/suggestion.h"
#include "spool/cali_config/name_filter.h"

enum option_type { SWITCH, TEXT, COUNT, SECONDS, FORMAT, LEVEL, FILTER, IO_METRICS };
enum { HELP_COLUMN = 24, LINE_WIDTH = 80 };

#define DESCRIBE(identifier, name, type, takers, on_in, meaning) \
    {name, takers, on_in, meaning, type},
static const struct {
    const char *name, *takers, *on_in, *meaning;
    enum option_type type;
} OPTIONS[] = {IOTIDE_RECIPE_OPTIONS(DESCRIBE)};

static const struct {
    const char *name, *purpose;
} RECIPES[] = {
    {"spot", "One .cali a run, reduced over ranks, for Thicket and TreeScape"},
    {"hatchet-region-profile", "A row for each region and rank, for Hatchet"},
    {"runtime-report", "The tree of regions with their times, on stderr"},
};

/* Each word has a blank on both sides. */
static const char OTHER_RECIPES[] =
    " event-trace loop-report mpi-report openmp-report sample-profile sample-report "
    "hatchet-sample-profile cuda-activity-profile cuda-activity-report rocm-activity-profile "
    "rocm-activity-report nvprof nvtx roctx ";
static const char OTHER_OPTIONS[] =
    " adiak.import_categories alloc.stats async_events comm.stats cuda.gputime cuda.memcpy "
    "io.read.bandwidth io.write.bandwidth main_thread_only mem.bandwidth mem.highwatermark "
    "mem.pages mem.read.bandwidth mem.write.bandwidth mpi.message.count mpi.message.size "
    "openmp.efficiency openmp.threads openmp.times order_by_time papi.counters papi.topdown.all "
    "papi.topdown.toplevel perf.topdown.all perf.topdown.toplevel topdown.all topdown.toplevel "
    "profile.cuda profile.hip profile.kokkos region.stats rocm.activity.stats rocm.alloc.stats "
    "rocm.counters rocm.gputime source.function source.location source.module umpire.allocators "
    "umpire.filter umpire.totals ";

const char *iotide_recipe_name(enum iotide_recipe_kind kind)
{
    return RECIPES[kind].name;
}

const char *iotide_recipe_purpose(enum iotide_recipe_kind kind)
{
    return RECIPES[kind].purpose;
}

enum iotide_recipe_kind iotide_recipe_named(const char *name)
{
    enum iotide_recipe_kind kind = 0;
    while (kind < IOTIDE_RECIPE_KIND_COUNT && strcmp(RECIPES[kind].name, name) != 0)
        kind++;
    return strcmp(name, "runtime-profile") == 0 ? IOTIDE_RECIPE_PER_RANK : kind;
}

enum iotide_recipe_option iotide_recipe_option_named(const char *name)
{
    enum iotide_recipe_option option = 0;
    while (option < IOTIDE_CALI_OPTION_COUNT && strcmp(OPTIONS[option].name, name) != 0)
        option++;
    return option;
}

const char *iotide_recipe_option_name(enum iotide_recipe_option option)
{
    return OPTIONS[option].name;
}

bool iotide_recipe_option_is_switch(enum iotide_recipe_option option)
{
    return OPTIONS[option].type == SWITCH;
}

bool iotide_recipe_takes(enum iotide_recipe_kind kind, enum iotide_recipe_option option)
{
    return strchr(OPTIONS[option].takers, *RECIPES[kind].name);
}

bool iotide_recipe_has_on(enum iotide_recipe_kind kind, enum iotide_recipe_option option)
{
    return strchr(OPTIONS[option].on_in, *RECIPES[kind].name);
}

static bool is_among(const char *word, size_t length, const char *words)
{
    for (const char *at = words; length && (at = strchr(at, ' ')) && *++at;)
        if (strcspn(at, " ") == length && strncmp(at, word, length) == 0)
            return true;
    return false;
}

int iotide_recipe_switch(const char *value)
{
    static const char *const WORDS[] = {"false", "true", "f", "t", "0", "1", "no", "yes"};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(WORDS); i++)
        if (strcasecmp(value, WORDS[i]) == 0)
            return (int)(i % 2);
    return -1;
}

static bool are_io_metrics(const char *list)
{
    for (size_t length; *(list += strspn(list, ", ")); list += length)
        if (!is_among(list, length = strcspn(list, ", "),
                      " io.bytes io.bytes.read io.bytes.written io.time "))
            return false;
    return true;
}

/* Avoids strtod(), because this code runs in programs that have set a locale. */
static bool is_positive_decimal(const char *text)
{
    size_t digits = strspn(text, "0123456789.");
    const char *rest = text + digits;
    if ((*rest | 0x20) == 'e' && isdigit((uint8_t)rest[1 + (rest[1] == '-')]))
        rest += 2 + strspn(rest + 2, "0123456789");
    return !*rest && strspn(text, "0.") < digits && strchr(text, '.') == strrchr(text, '.');
}

const char *iotide_recipe_option_fault(enum iotide_recipe_option option, const char *value)
{
    uint64_t count;
    const char *rest = iotide_parse_decimal(value, &count);
    switch (OPTIONS[option].type) {
    case SWITCH:
        return iotide_recipe_switch(value) < 0 ? "true or false" : NULL;
    case COUNT:
        return rest && !*rest && count <= INT32_MAX ? NULL : "a whole number";
    case SECONDS:
        return is_positive_decimal(value) ? NULL : "a number of seconds above 0";
    case FORMAT:
        return is_among(value, strlen(value), " cali hatchet json json-split ")
                   ? NULL
                   : "cali, hatchet, json or json-split";
    case LEVEL:
        return is_among(value, strlen(value), " phase 0 1 2 3 4 5 6 7 ") ? NULL
                                                                         : "phase, or 0 to 7";
    case FILTER:
        return iotide_name_filter_is_valid(value)
                   ? NULL
                   : "names, match(..), startswith(..) or regex(..) with a valid pattern";
    case IO_METRICS:
        return are_io_metrics(value) ? NULL : OPTIONS[option].meaning;
    default:
        return NULL;
    }
}

const char *iotide_recipe_unsupported(const char *word)
{
    return is_among(word, strlen(word), OTHER_RECIPES)   ? "recipe"
           : is_among(word, strlen(word), OTHER_OPTIONS) ? "option"
                                                         : NULL;
}

/* A word that was only shortened, as in "hatchet" or "maxrows", is a closer match than its edit
 * distance suggests. */
static void consider(const char *typed, const char *known, const char **nearest, size_t *least)
{
    size_t score = iotide_edit_distance(typed, known) * 16;
    if (strlen(typed) >= 3 && strstr(known, typed))
        score = 16 + score / 16;
    if (score < *least) {
        *least = score;
        *nearest = known;
    }
}

const char *iotide_recipe_nearest_word(const char *word, bool may_be_recipe)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; may_be_recipe && i < IOTIDE_RECIPE_KIND_COUNT; i++)
        consider(word, RECIPES[i].name, &nearest, &least);
    for (size_t i = 0; i < IOTIDE_CALI_OPTION_COUNT; i++)
        consider(word, OPTIONS[i].name, &nearest, &least);
    consider(word, "metadata", &nearest, &least);
    return nearest;
}

static void add_entry(struct iotide_buffer *out, const char *usage, const char *meaning)
{
    char line[256];
    int column = snprintf(line, sizeof line, "  %s", usage);
    iotide_buffer_add(out, line, (size_t)column);
    for (int length; *(meaning += strspn(meaning, " ")); meaning += length) {
        length = (int)strcspn(meaning, " ");
        bool is_in_the_way = *usage && column + 2 > HELP_COLUMN;
        if (is_in_the_way || column + 1 + length > LINE_WIDTH) {
            iotide_buffer_u8(out, '\n');
            column = 0;
        }
        usage = "";
        int added = snprintf(line, sizeof line, "%*s%.*s",
                             column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, meaning);
        iotide_buffer_add(out, line, (size_t)added);
        column += added;
    }
    iotide_buffer_u8(out, '\n');
}

void iotide_recipe_describe(enum iotide_recipe_kind kind, struct iotide_buffer *out)
{
    char usage[64], text[256];
    iotide_join(text, sizeof text, RECIPES[kind].name, "\n", RECIPES[kind].purpose,
                "\n\nOptions:\n");
    iotide_buffer_add(out, text, strlen(text));
    for (enum iotide_recipe_option option = 0; option < IOTIDE_CALI_OPTION_COUNT; option++) {
        enum option_type type = OPTIONS[option].type;
        iotide_join(usage, sizeof usage, OPTIONS[option].name,
                    type == SWITCH                     ? ""
                    : type == COUNT || type == SECONDS ? "=N"
                                                       : "=...");
        iotide_join(text, sizeof text, OPTIONS[option].meaning,
                    iotide_recipe_has_on(kind, option) ? " (on)" : "");
        if (iotide_recipe_takes(kind, option))
            add_entry(out, usage, text);
    }
    add_entry(out, "metadata(k=v,...)",
              "more metadata; file=x.json takes it from a JSON object, and keys=... chooses there");
}
