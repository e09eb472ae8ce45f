/* text.h: the parts of the summary's screen. Each begins with an empty line, and prints
 * nothing if the job lacks what it shows. They return -1 if memory ran out. */
#ifndef IOTIDE_OUTPUT_SUMMARY_TEXT_H
#define IOTIDE_OUTPUT_SUMMARY_TEXT_H

#include "base/units.h"
#include "output/summary/summary.h"
#include "output/usage_cells.h"

struct iotide_summary_page {
    const struct iotide_screen *screen;
    const struct iotide_summary *summary;
    bool all;
};

int iotide_print_summary_tables(const struct iotide_summary_page *page);
int iotide_print_summary_ranks(const struct iotide_summary_page *page);
int iotide_print_summary_shared_files(const struct iotide_summary_page *page);
/* This one goes on from the table of layers. */
void iotide_print_summary_amplifications(const struct iotide_summary_page *page);

/* "exit 1", "SIGKILL", "running", or empty for a success and for what is not known. */
struct iotide_number iotide_ending_text(const struct iotide_process *process);
/* Without the program's folder, which would fill the line. */
const char *iotide_short_command(const char *command);
/* Prints that `count` rows were cut, if any were. */
void iotide_print_rows_cut(const struct iotide_screen *screen, size_t count, const char *advice);

/* routes.c */
void iotide_print_summary_route_facts(const struct iotide_screen *screen,
                                      const struct iotide_summary *summary);
int iotide_print_summary_mapped_files(const struct iotide_summary_page *page);

#endif
