#include "cli/command.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/help.h"
#include "cli/message.h"

enum { KEEP_GOING = -1 };

int iotide_usage_error(const struct iotide_command *command, const char *format, ...)
{
    char complaint[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint, sizeof complaint, format, arguments);
    va_end(arguments);
    if (command->complaint)
        iotide_error_set(command->complaint, "%s", complaint);
    else
        iotide_say("%s (see `%s%s --help`)", complaint, command->is_program ? "" : "iotide ",
                   command->name);
    return IOTIDE_EXIT_USAGE;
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

static const struct iotide_option *option_for(const struct iotide_command *command,
                                              const char *word)
{
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = strcspn(name, "=");
    for (const struct iotide_option *option = command->options; option && option->name; option++)
        if (is_among(is_long ? option->name : option->short_name, name, length))
            return option;
    return NULL;
}

/* Whether an option that need not take the next word does take it. */
static bool takes_more(const struct iotide_option *option, const char *word)
{
    if (!word || !option->value || !strstr(option->value, "..."))
        return false;
    char *end;
    return isfinite(strtod(word, &end)) && end != word && !*end;
}

static bool takes_first(const struct iotide_option *option, const char *word)
{
    return option->value[0] != '[' || takes_more(option, word) ||
           (word && is_among(option->value + 1, word, strlen(word)));
}

/* Takes the option at **words, and moves on to its value if that is the next word. */
static int take_option(struct iotide_arguments *arguments, char ***words)
{
    const struct iotide_command *command = arguments->command;
    const char *word = **words;
    const struct iotide_option *option = option_for(command, word);
    if (!option && !command->complaint &&
        (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)) {
        iotide_print_help(command);
        return IOTIDE_EXIT_DONE;
    }
    if (!option)
        return iotide_usage_error(command, "%s has no option %s", command->name, word);
    const char *value = strchr(word, '=');
    if (value && !option->value)
        return iotide_usage_error(command, "%.*s takes no value", (int)(value - word), word);
    if (value)
        value++;
    else if (option->value && takes_first(option, (*words)[1]) && !(value = *++*words))
        return iotide_usage_error(command, "%s needs a value: %s", word, option->value);
    for (;; value = *++*words) {
        struct iotide_given *given = iotide_push(&arguments->options);
        if (!given)
            return command->complaint ? iotide_usage_error(command, "out of memory")
                                      : iotide_report_memory();
        *given = (struct iotide_given){option, value};
        if (!takes_more(option, (*words)[1]))
            return KEEP_GOING;
    }
}

/* Operands are gathered at the front of `words`, over the words already read. */
static int parse(struct iotide_arguments *arguments, char **words)
{
    const struct iotide_command *command = arguments->command;
    bool options_ended = false;
    for (; *words; words++) {
        if (options_ended || (*words)[0] != '-' || !(*words)[1]) {
            arguments->operands[arguments->operand_count++] = *words;
            options_ended = options_ended || command->options_end_at_operand;
        } else if (strcmp(*words, "--") == 0) {
            options_ended = true;
        } else {
            int status = take_option(arguments, &words);
            if (status != KEEP_GOING)
                return status;
        }
    }
    arguments->operands[arguments->operand_count] = NULL;
    if (arguments->operand_count < command->least_operands)
        return iotide_usage_error(command, "%s needs %s", command->name, command->operands);
    if (arguments->operand_count > command->most_operands)
        return iotide_usage_error(command, "one argument too many: %s",
                                  arguments->operands[command->most_operands]);
    return KEEP_GOING;
}

bool iotide_command_parse(const struct iotide_command *command, char **words,
                          struct iotide_arguments *arguments)
{
    *arguments = (struct iotide_arguments){.command = command, .operands = words};
    return parse(arguments, words) == KEEP_GOING;
}

int iotide_command_execute(const struct iotide_command *command, char **words)
{
    struct iotide_arguments arguments = {.command = command, .operands = words};
    int status = parse(&arguments, words);
    if (status == KEEP_GOING)
        status = command->run(&arguments);
    free(arguments.options.items);
    return status;
}

static const struct iotide_given *last_given(const struct iotide_arguments *arguments,
                                             const char *name)
{
    for (size_t i = arguments->options.count; i-- > 0;)
        if (is_among(arguments->options.items[i].option->name, name, strlen(name)))
            return &arguments->options.items[i];
    return NULL;
}

bool iotide_flag(const struct iotide_arguments *arguments, const char *name)
{
    return last_given(arguments, name) != NULL;
}

const char *iotide_value(const struct iotide_arguments *arguments, const char *name)
{
    const struct iotide_given *given = last_given(arguments, name);
    return given ? given->value : NULL;
}

bool iotide_value_whole(const struct iotide_arguments *arguments, const char *name, int64_t least,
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
    iotide_usage_error(arguments->command,
                       "--%s takes a whole number from %" PRId64 " %s, not '%s'", name, least,
                       limit, text);
    return false;
}

bool iotide_value_real(const struct iotide_arguments *arguments, const char *name, double *result)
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
    iotide_usage_error(arguments->command, "--%s takes a number, not '%s'", name, text);
    return false;
}
