/* output_options.h: the options that select text, JSON or CSV, and colour. */
#ifndef IOTIDE_CLI_OUTPUT_OPTIONS_H
#define IOTIDE_CLI_OUTPUT_OPTIONS_H

#include "cli/command.h"
#include "output/table.h"

/* Rows for a command's table of options. */
/* clang-format off */
#define IOTIDE_OPTION_JSON {"json", NULL, NULL, "print JSON"}
#define IOTIDE_OPTION_CSV {"csv", NULL, NULL, "print CSV"}
#define IOTIDE_OPTION_COLOR \
    {"color", NULL, "WHEN", "auto (on a terminal, unless NO_COLOR is set), always or never"}
/* clang-format on */

struct iotide_output_options {
    enum iotide_table_form form;
    struct iotide_screen screen;
};

/* Reads those of the three options that the command has. `stream` is where the output will go,
 * which decides its colour and width. On a bad value it prints a usage error and returns false. */
bool iotide_output_options_read(const struct iotide_arguments *arguments, FILE *stream,
                                struct iotide_output_options *out);

#endif
