/* input_options.h: the options that say how to parse other tools' traces, shared by the commands
 * and iotide/log.h. */
#ifndef IOTIDE_API_OPTIONS_INPUT_OPTIONS_H
#define IOTIDE_API_OPTIONS_INPUT_OPTIONS_H

#include "api/options/flags.h"
#include "formats/load.h"

/* Rows for a command's table of options. */
/* clang-format off */
#define IOTIDE_OPTIONS_INPUT                                                                      \
    {"column", NULL, "FIELD=NAME", "a table's column, by name or number, for time, end, "         \
                                   "duration, bytes, rate, direction, rank or path"},             \
    {"pattern", NULL, "FIELD=REGEX", "read any text: the pattern's group holds that field"},      \
    {"time-unit", NULL, "UNIT", "of the input's times: ns, us, ms, s, min, h or d"},              \
    {"size-unit", NULL, "UNIT", "of the input's sizes and rates: B, kB, KiB, MB, MiB and so on"}, \
    {"decimal", NULL, "MARK", "point or comma, where the input's numbers do not show it"},        \
    {"rows", NULL, "KIND", "rows with one time are events, or samples that last to the next"},    \
    {"metric", NULL, "GLOB", "the metrics to read from a Metric Proxy export"},                   \
    {"merge", NULL, NULL, "read all inputs as one job"}
/* clang-format on */

/* Reads those options, and `mode` and `limit` if the command has them. On a bad value it prints a
 * usage error and returns false. */
bool iotide_input_options_read(const struct iotide_arguments *arguments,
                               struct iotide_load_options *options);

#endif
