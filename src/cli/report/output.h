/* output.h: where a report goes, and the making of one job's. */
#ifndef IOTIDE_CLI_REPORT_OUTPUT_H
#define IOTIDE_CLI_REPORT_OUTPUT_H

#include <limits.h>

#include "cli/command.h"
#include "formats/load.h"
#include "output/report/report.h"

/* Rows for a command's table of options: FTIO's ways to ask for plots. */
/* clang-format off */
#define IOTIDE_OPTIONS_ENGINE \
    {"engine", "e", "ENGINE", "plot to a file named after the input: plotly gives HTML, " \
                              "matplotlib PDF, and no nothing"}, \
    {"render", "r", "HOW", "likewise: dynamic gives HTML, and static PDF"}
/* clang-format on */

/* Sets `extension` to what those ask for: ".html", ".pdf", "" for no plot, or NULL if they are
 * absent. On a bad value it prints a usage error and returns false. */
bool iotide_engine_choose(const struct iotide_arguments *arguments, const char **extension);

/* A name in the working folder: the input's, with `ending` for its extension. */
void iotide_name_after(const char *input, const char *ending, char path[PATH_MAX]);
/* Prints a usage error and returns false unless the name says which format to write. */
bool iotide_report_name_is_good(const struct iotide_arguments *arguments, const char *path);

/* Saves and frees the document, and says where it is unless `quiet`. */
int iotide_deliver(struct iotide_doc *doc, const char *path, bool quiet,
                   struct iotide_error *error);
/* The story needs no portrait; that is made here. */
int iotide_deliver_job(const struct iotide_job *job, struct iotide_job_story story,
                       const char *path, bool quiet, struct iotide_error *error);

/* Reads a TMIO trace again for each of its modes. Any other input has none. */
int iotide_read_modes(const struct iotide_job *job, const char *input,
                      const struct iotide_load_options *options, struct iotide_modes *modes,
                      struct iotide_error *error);

#endif
