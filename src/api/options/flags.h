/* flags.h: a command is a table of options, some help text and one function; this reads its words.
 * The subcommands and iotide/log.h take the same flags, and so share it. */
#ifndef IOTIDE_API_OPTIONS_FLAGS_H
#define IOTIDE_API_OPTIONS_FLAGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

enum { IOTIDE_EXIT_DONE = 0, IOTIDE_EXIT_FAILED = 1, IOTIDE_EXIT_USAGE = 2 };

/* A name may list other spellings after '|', and users may type '_' for '-'. A value named "N..."
 * is one or more numbers, "[N...]" any count of them, and "[this|that]" one such word or none. */
struct iotide_option {
    const char *name;       /* after two dashes; NULL ends a table */
    const char *short_name; /* after one dash, or NULL */
    const char *value;      /* its name in the help, or NULL for a plain flag */
    const char *help;
};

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
    const char *examples; /* likewise */
    const struct iotide_option *options;
    const struct iotide_command *const *verbs; /* the commands under it, then NULL; or NULL */
    size_t least_operands, most_operands;
    bool options_end_at_operand; /* the operands are another command line */
    bool is_program;             /* it is run by its own name, through a link */
    int (*run)(const struct iotide_arguments *arguments); /* returns the exit status */
    struct iotide_error *complaint; /* if set, bad usage goes here and nothing is printed */
};

enum { IOTIDE_PARSED = -1, IOTIDE_WANTS_HELP = -2 };

/* Reads the words after the command's name. Returns one of the above, or tells what is wrong and
 * returns the exit status. Free the items of the options in every case. */
int iotide_command_parse(const struct iotide_command *command, char **words,
                         struct iotide_arguments *arguments);

bool iotide_flag(const struct iotide_arguments *arguments, const char *name);
/* Whether it is the option that has this name among its spellings. */
bool iotide_given_is(const struct iotide_given *given, const char *name);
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
/* For an option that takes one of some words, which end with NULL: sets `index` to the word's. */
bool iotide_value_choice(const struct iotide_arguments *arguments, const char *name,
                         const char *const *words, int *index);

/* Prints the complaint and where to find help; returns IOTIDE_EXIT_USAGE. */
IOTIDE_PRINTF(2, 3)
int iotide_usage_error(const struct iotide_command *command, const char *format, ...);

#endif
