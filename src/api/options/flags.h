/* flags.h: parses a command's arguments against its table of options, and converts their values.
 *
 * The subcommands and iotide/log.h take the same flags, so both use this parser. A usage error
 * goes to stderr, or into `command->complaint` where that is set, as it always is in the
 * library.
 */
#ifndef IOTIDE_API_OPTIONS_FLAGS_H
#define IOTIDE_API_OPTIONS_FLAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

enum { IOTIDE_EXIT_DONE = 0, IOTIDE_EXIT_FAILED = 1, IOTIDE_EXIT_USAGE = 2 };

/* `name` may list other spellings after '|', and users may type '_' for '-'. A `value` of "N..."
 * takes one or more numbers, "[N...]" zero or more, and "[this|that]" one of those words or
 * none. "WORD?" takes the next argument unless it looks like a flag or a path. */
struct iotide_option {
    const char *name;       /* after two dashes; NULL ends a table */
    const char *short_name; /* after one dash, or NULL */
    const char *value;      /* its name in the help, or NULL for a plain flag */
    const char *help;
};

/* One occurrence of an option on the command line. */
struct iotide_given {
    const struct iotide_option *option;
    const char *value;
};

struct iotide_arguments {
    const struct iotide_command *command;
    IOTIDE_ARRAY(struct iotide_given) options; /* in the order given, repeats included */
    char **operands;                           /* ends with NULL */
    size_t operand_count;
};

struct iotide_command {
    const char *name;
    const char *operands; /* for the usage line: "INPUT..." */
    const char *purpose;  /* one line */
    const char *details;  /* lines of at most 80 columns, or NULL */
    const char *examples; /* lines of at most 80 columns, or NULL */
    const struct iotide_option *options;
    const struct iotide_command *const *subcommands; /* ends with NULL; may be NULL */
    size_t least_operands, most_operands;
    bool options_end_at_operand; /* the operands are another command line */
    bool is_program;             /* run through a link that has another tool's name */
    int (*run)(const struct iotide_arguments *arguments); /* returns the exit status */
    struct iotide_error *complaint; /* if set, receives the message in place of stderr */
};

enum { IOTIDE_PARSED = -1, IOTIDE_WANTS_HELP = -2 };

/* Parses the arguments after the command's name. Returns one of the two values above, or reports
 * a usage error and returns the exit status. The caller frees `arguments->options.items` in
 * every case. */
int iotide_command_parse(const struct iotide_command *command, char **argv,
                         struct iotide_arguments *arguments);

bool iotide_flag(const struct iotide_arguments *arguments, const char *name);
/* True if `name` was given, and `negation` was not given after it. */
bool iotide_flag_unless(const struct iotide_arguments *arguments, const char *name,
                        const char *negation);
/* The first of `names`, which end with NULL, that was given; or NULL. */
const char *iotide_any_flag(const struct iotide_arguments *arguments, const char *const *names);
/* Iterates over the values of a repeated option. Start with `*at` 0; NULL ends the iteration. */
const char *iotide_next_value(const struct iotide_arguments *arguments, const char *name,
                              size_t *at);
/* The last value given, or NULL. */
const char *iotide_value(const struct iotide_arguments *arguments, const char *name);
/* These leave `result` alone if the option is absent. On a bad value they print a usage error and
 * return false. */
bool iotide_value_int(const struct iotide_arguments *arguments, const char *name, int64_t least,
                      int64_t most, int64_t *result);
bool iotide_value_double(const struct iotide_arguments *arguments, const char *name,
                         double *result);
/* A number of seconds, or of another unit if that follows it, as in 90ms or 5min. */
bool iotide_value_seconds(const struct iotide_arguments *arguments, const char *name,
                          double *result);
/* For an option that takes one of `choices`, which end with NULL. Sets `index` to its position. */
bool iotide_value_choice(const struct iotide_arguments *arguments, const char *name,
                         const char *const *choices, int *index);

/* Reports the message, and where to find help. Returns IOTIDE_EXIT_USAGE. */
IOTIDE_PRINTF(2, 3)
int iotide_usage_error(const struct iotide_command *command, const char *format, ...);

/* The same, for functions that return false after a usage error. */
#define iotide_reject(arguments, ...) (iotide_usage_error((arguments)->command, __VA_ARGS__), false)
/* Rejects the option's value with "--NAME takes EXPECTED, not 'VALUE'". Returns false. */
bool iotide_reject_value(const struct iotide_arguments *arguments, const char *name,
                         const char *expected);

#endif
