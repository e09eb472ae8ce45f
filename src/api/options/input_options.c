/* input_options.c: converts the rows of IOTIDE_OPTIONS_INPUT to a struct iotide_load_options. */
#include "api/options/input_options.h"

#include "formats/stream/number.h"

#define FIELD_IN_LIST(identifier, name) ", " name

static bool take_field(const struct iotide_arguments *arguments, const struct iotide_given *given,
                       const char **values)
{
    char name[32];
    size_t length = strcspn(given->value, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, given->value);
    enum iotide_field field = iotide_field_named(name);
    if (field < IOTIDE_FIELD_COUNT && given->value[length]) {
        values[field] = given->value + length + 1;
        return true;
    }
    return iotide_reject(
        arguments, "--%s takes %s, not '%s'; the fields are time" IOTIDE_FIELDS(FIELD_IN_LIST),
        given->option->name, given->option->value, given->value);
}

static bool take_unit(const struct iotide_arguments *arguments, const char *option,
                      double (*size_of)(const char *), const char *expected, double *unit)
{
    const char *name = iotide_value(arguments, option);
    return !name || (*unit = size_of(name)) > 0 || iotide_reject_value(arguments, option, expected);
}

/* Which of TMIO's transfers --mode selects. It matches substrings, as FTIO does. */
static enum iotide_calls calls_of(const char *mode)
{
    if (!mode || !strcasestr(mode, "sync"))
        return IOTIDE_CALLS_ALL;
    if (!strcasestr(mode, "async"))
        return IOTIDE_CALLS_SYNC;
    return strcasestr(mode, "_b") ? IOTIDE_CALLS_ASYNC_REQUIRED : IOTIDE_CALLS_ASYNC;
}

static enum iotide_assumed direction_of(const char *mode)
{
    if (mode && (*mode == 'r' || *mode == 'R'))
        return IOTIDE_ASSUME_READS;
    return mode && (*mode == 'w' || *mode == 'W') ? IOTIDE_ASSUME_WRITES : IOTIDE_ASSUME_USUAL;
}

bool iotide_input_options_read(const struct iotide_arguments *arguments,
                               struct iotide_load_options *options)
{
    static const char *const MARKS[] = {"auto", "point", "comma", NULL};
    static const char *const ROWS[] = {"auto", "events", "samples", NULL};
    *options =
        (struct iotide_load_options){.metric = iotide_value(arguments, "metric"),
                                     .calls = calls_of(iotide_value(arguments, "mode")),
                                     .direction = direction_of(iotide_value(arguments, "mode")),
                                     .merge = iotide_flag(arguments, "merge")};
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct iotide_given *given = &arguments->options.items[i];
        const char **values = strcmp(given->option->name, "column") == 0    ? options->columns
                              : strcmp(given->option->name, "pattern") == 0 ? options->patterns
                                                                            : NULL;
        if (values && !take_field(arguments, given, values))
            return false;
    }
    int mark = 0, rows = 0;
    if (!iotide_value_choice(arguments, "decimal", MARKS, &mark) ||
        !iotide_value_choice(arguments, "rows", ROWS, &rows))
        return false;
    options->decimal_mark = "\0.,"[mark];
    options->rows = rows;
    return take_unit(arguments, "time-unit", iotide_time_unit, "a unit such as us, ms or s",
                     &options->seconds_per_unit) &&
           take_unit(arguments, "size-unit", iotide_size_unit, "a unit such as B, kB or MiB",
                     &options->bytes_per_unit) &&
           iotide_value_int(arguments, "limit", -1, INT64_MAX, &options->rank_limit);
}
