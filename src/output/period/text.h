/* text.h: what the files of this directory share. */
#ifndef IOTIDE_OUTPUT_PERIOD_TEXT_H
#define IOTIDE_OUTPUT_PERIOD_TEXT_H

#include "output/period/period.h"
#include "output/table.h"

/* One direction's part of the screen. */
struct iotide_period_page {
    const struct iotide_screen *screen;
    const struct iotide_period_report *report;
    const struct iotide_period *period;
};

/* What FTIO's methods and the extra measures add. The second returns -1 if memory ran out. */
void iotide_print_method_facts(const struct iotide_period_page *page);
int iotide_print_method_tables(const struct iotide_period_page *page);

/* Unknown if the input's amounts are not bytes. */
static inline int64_t iotide_period_bytes(double amount, bool is_relative)
{
    return !is_relative && amount < 0x1p63 ? llround(amount) : IOTIDE_UNKNOWN;
}

/* tables.c. Each `_table` function ends its table, and returns -1 if memory ran out. */
void iotide_phase_columns(struct iotide_table_writer *table, const struct iotide_phase *phase,
                          bool is_relative);
int iotide_phases_table(struct iotide_table_writer table, const struct iotide_period *period,
                        bool is_relative);
int iotide_waves_table(struct iotide_table_writer table, const struct iotide_period *period,
                       bool of_candidates, bool is_relative);
int iotide_slices_table(struct iotide_table_writer table, const struct iotide_period *period,
                        bool of_windows);

#endif
