/* flags.c: the option parser and the conversions of values that flags.h declares. */
#include "api/options/flags.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/notify.h"
#include "base/suggestion.h"
#include "formats/stream/number.h"

int iotide_usage_error(const struct iotide_command *command, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (command->complaint)
        iotide_error_set(command->complaint, "%s", message);
    else
        iotide_notify("%s (see `%s%s --help`)", message, command->is_program ? "" : "iotide ",
                      command->name);
    return IOTIDE_EXIT_USAGE;
}

bool iotide_reject_value(const struct iotide_arguments *arguments, const char *name,
                         const char *expected)
{
    return iotide_reject(arguments, "--%s takes %s, not '%s'", name, expected,
                         iotide_value(arguments, name));
}

/* Whether the first `length` bytes of `word` are one of the spellings in "this|that". */
static bool is_among(const char *spellings, const char *word, size_t length)
{
    while (spellings && *spellings) {
        size_t size = strcspn(spellings, "|]"), same = 0;
        while (same < size && same < length &&
               (word[same] == spellings[same] || (word[same] == '_' && spellings[same] == '-')))
            same++;
        if (same == size && same == length)
            return true;
        spellings += size + (spellings[size] != '\0');
    }
    return false;
}

static const struct iotide_option *option_for(const struct iotide_command *command, bool is_long,
                                              const char *name, size_t length)
{
    for (const struct iotide_option *option = command->options; option && option->name; option++)
        if (is_among(is_long ? option->name : option->short_name, name, length))
            return option;
    return NULL;
}

/* Whether `word` is a further number for an option that takes a list ("N..."). */
static bool takes_more(const struct iotide_option *option, const char *word)
{
    if (!word || !option->value || !strstr(option->value, "..."))
        return false;
    char *end;
    return isfinite(strtod(word, &end)) && end != word && !*end;
}

static bool takes_first(const struct iotide_option *option, const char *word)
{
    if (strchr(option->value, '?'))
        return word && *word != '-' && !strpbrk(word, "./");
    return option->value[0] != '[' || takes_more(option, word) ||
           (word && is_among(option->value + 1, word, strlen(word)));
}

static int out_of_memory(const struct iotide_command *command)
{
    if (command->complaint)
        return iotide_usage_error(command, "out of memory");
    iotide_notify("out of memory");
    return IOTIDE_EXIT_FAILED;
}

static int refuse_option(const struct iotide_command *command, const char *word)
{
    char typed[64], known[64];
    const char *name = word + strspn(word, "-");
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(name, "="), name);
    struct iotide_suggestion guess = {.typed = typed, .before = "--"};
    for (const struct iotide_option *option = command->options; option && option->name; option++) {
        snprintf(known, sizeof known, "%.*s", (int)strcspn(option->name, "|"), option->name);
        iotide_suggestion_consider(&guess, known);
    }
    return iotide_usage_error(command, "%s has no option %s%s", command->name, word,
                              guess.question);
}

/* Records an option, and advances past the arguments that are its values. `value` is the one that
 * was in the option's own argument, or NULL. */
static int add_option(struct iotide_arguments *arguments, const struct iotide_option *option,
                      const char *value, char ***argv)
{
    const struct iotide_command *command = arguments->command;
    const char *word = **argv;
    if (value && !option->value)
        return iotide_usage_error(command, "%.*s takes no value", (int)strcspn(word, "="), word);
    if (!value && option->value && takes_first(option, (*argv)[1]) && !(value = *++*argv))
        return iotide_usage_error(command, "%s needs a value: %s", word, option->value);
    for (;; value = *++*argv) {
        if (iotide_append(&arguments->options, {option, value}) < 0)
            return out_of_memory(command);
        if (!takes_more(option, (*argv)[1]))
            return IOTIDE_PARSED;
    }
}

/* Reads one-letter options that share a dash, as getopt() does: the first that takes a value gets
 * the rest of the argument, or else the next one. */
static int take_bundle(struct iotide_arguments *arguments, char ***argv)
{
    const struct iotide_command *command = arguments->command;
    const char *word = **argv;
    int status = IOTIDE_PARSED;
    for (const char *letter = word + 1; *letter && status == IOTIDE_PARSED; letter++) {
        const struct iotide_option *option = option_for(command, false, letter, 1);
        if (!option)
            return *letter == 'h' && !letter[1] && !command->complaint
                       ? IOTIDE_WANTS_HELP
                       : refuse_option(command, word);
        if (letter[1] == '=' || (option->value && letter[1]))
            return add_option(arguments, option, letter + 1 + (letter[1] == '='), argv);
        status = add_option(arguments, option, NULL, argv);
    }
    return status;
}

/* Consumes the argument at **argv, which begins with a dash. A whole name wins over a bundle, since
 * FTIO has flags such as -ts and -np. */
static int take_option(struct iotide_arguments *arguments, char ***argv)
{
    const struct iotide_command *command = arguments->command;
    const char *word = **argv;
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = strcspn(name, "=");
    const struct iotide_option *option = option_for(command, is_long, name, length);
    if (option)
        return add_option(arguments, option, name[length] ? name + length + 1 : NULL, argv);
    if (!command->complaint && strcmp(word, "--help") == 0)
        return IOTIDE_WANTS_HELP;
    /* -output is --output with a dash missing, and must not write a file named "utput". */
    if (is_long || option_for(command, true, name, length))
        return refuse_option(command, word);
    return take_bundle(arguments, argv);
}

/* Operands are moved to the front of `argv`, overwriting arguments that are already parsed. */
int iotide_command_parse(const struct iotide_command *command, char **argv,
                         struct iotide_arguments *arguments)
{
    *arguments = (struct iotide_arguments){.command = command, .operands = argv};
    bool options_ended = false;
    for (; *argv; argv++) {
        if (options_ended || (*argv)[0] != '-' || !(*argv)[1]) {
            arguments->operands[arguments->operand_count++] = *argv;
            options_ended = options_ended || command->options_end_at_operand;
        } else if (strcmp(*argv, "--") == 0) {
            options_ended = true;
        } else {
            int status = take_option(arguments, &argv);
            if (status != IOTIDE_PARSED)
                return status;
        }
    }
    arguments->operands[arguments->operand_count] = NULL;
    if (arguments->operand_count < command->least_operands)
        return iotide_usage_error(command, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->most_operands)
        return iotide_usage_error(command, "one argument too many: %s",
                                  arguments->operands[command->most_operands]);
    return IOTIDE_PARSED;
}

/* Whether `name` is one of the option's spellings. */
static bool given_is(const struct iotide_given *given, const char *name)
{
    return is_among(given->option->name, name, strlen(name));
}

static const struct iotide_given *last_given(const struct iotide_arguments *arguments,
                                             const char *name)
{
    for (size_t i = arguments->options.count; i-- > 0;)
        if (given_is(&arguments->options.items[i], name))
            return &arguments->options.items[i];
    return NULL;
}

bool iotide_flag(const struct iotide_arguments *arguments, const char *name)
{
    return last_given(arguments, name) != NULL;
}

bool iotide_flag_unless(const struct iotide_arguments *arguments, const char *name,
                        const char *negation)
{
    const struct iotide_given *on = last_given(arguments, name),
                              *off = last_given(arguments, negation);
    return on && (!off || off < on);
}

const char *iotide_any_flag(const struct iotide_arguments *arguments, const char *const *names)
{
    while (*names && !iotide_flag(arguments, *names))
        names++;
    return *names;
}

const char *iotide_next_value(const struct iotide_arguments *arguments, const char *name,
                              size_t *at)
{
    while (*at < arguments->options.count) {
        const struct iotide_given *given = &arguments->options.items[(*at)++];
        if (given->value && given_is(given, name))
            return given->value;
    }
    return NULL;
}

const char *iotide_value(const struct iotide_arguments *arguments, const char *name)
{
    const struct iotide_given *given = last_given(arguments, name);
    return given ? given->value : NULL;
}

bool iotide_value_int(const struct iotide_arguments *arguments, const char *name, int64_t least,
                      int64_t most, int64_t *result)
{
    const char *text = iotide_value(arguments, name);
    if (!text)
        return true;
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (end != text && !*end && !errno && least <= value && value <= most) {
        *result = value;
        return true;
    }
    char limit[32] = "up";
    if (most < INT64_MAX)
        snprintf(limit, sizeof limit, "to %" PRId64, most);
    return iotide_reject(arguments, "--%s takes a whole number from %" PRId64 " %s, not '%s'", name,
                         least, limit, text);
}

bool iotide_value_double(const struct iotide_arguments *arguments, const char *name, double *result)
{
    const char *text = iotide_value(arguments, name);
    if (!text)
        return true;
    char *end;
    double value = strtod(text, &end);
    if (end != text && !*end && isfinite(value)) {
        *result = value;
        return true;
    }
    return iotide_reject_value(arguments, name, "a number");
}

bool iotide_value_seconds(const struct iotide_arguments *arguments, const char *name,
                          double *result)
{
    const char *text = iotide_value(arguments, name);
    if (!text)
        return true;
    char *unit;
    double number = strtod(text, &unit), scale = *unit ? iotide_time_unit(unit) : 1;
    if (unit != text && scale > 0 && isfinite(number * scale)) {
        *result = number * scale;
        return true;
    }
    return iotide_reject_value(arguments, name,
                               "a number of seconds, or a time such as 90ms or 5min");
}

bool iotide_value_choice(const struct iotide_arguments *arguments, const char *name,
                         const char *const *choices, int *index)
{
    const char *given = iotide_value(arguments, name);
    if (!given)
        return true;
    char list[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcmp(choices[i], given) == 0) {
            *index = i;
            return true;
        }
        size_t used = strlen(list);
        const char *joint = choices[i + 1] ? ", " : " or ";
        snprintf(list + used, sizeof list - used, "%s%s", i ? joint : "", choices[i]);
    }
    return iotide_reject_value(arguments, name, list);
}
