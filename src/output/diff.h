/* diff.h: prints what changed between two jobs. */
#ifndef IOTIDE_OUTPUT_DIFF_H
#define IOTIDE_OUTPUT_DIFF_H

#include "analysis/diff.h"
#include "base/units.h"
#include "output/screen.h"

struct iotide_diff_page {
    const struct iotide_diff *diff;
    const char *paths[2];
    size_t most_files;
    /* By the order of iotide_diff_metrics: whether each is past its threshold. */
    bool regressed[IOTIDE_DIFF_METRIC_COUNT];
};

/* Returns -1 if memory ran out. */
int iotide_print_diff_text(const struct iotide_screen *screen, const struct iotide_diff_page *page);
void iotide_print_diff_json(FILE *out, const struct iotide_diff_page *page);

struct iotide_number iotide_metric_text(enum iotide_diff_unit unit, long double value);
/* +12.50 %, -3.00 %, 40.0x, or "new" */
struct iotide_number iotide_growth_text(double growth);

#endif
