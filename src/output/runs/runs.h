/* runs.h: prints the runs of a sweep, and the comparison of a run set. */
#ifndef IOTIDE_OUTPUT_RUNS_RUNS_H
#define IOTIDE_OUTPUT_RUNS_RUNS_H

#include "analysis/runs/comparison.h"
#include "output/screen.h"

struct iotide_runs_page {
    const struct iotide_run *runs;
    size_t run_count;
    const struct iotide_comparison *comparison; /* NULL for a results file */
    bool with_io;
    size_t most_ranks; /* listed for an iteration in the text */
};

/* In cudf-polars' layout, with a column for the bytes written. */
void iotide_print_run(const struct iotide_screen *screen, const struct iotide_runs_page *page,
                      const struct iotide_run *run);
/* Returns -1 if memory ran out. */
int iotide_print_comparison(const struct iotide_screen *screen,
                            const struct iotide_comparison *comparison);

void iotide_print_runs_json(FILE *out, const struct iotide_runs_page *page);
/* A row for each rank of each iteration, or without I/O for each iteration. */
void iotide_print_runs_csv(FILE *out, const struct iotide_runs_page *page);

#endif
