/* text.h: what the parts of the period's screen share. */
#ifndef IOTIDE_OUTPUT_PERIOD_TEXT_H
#define IOTIDE_OUTPUT_PERIOD_TEXT_H

#include "output/period/period.h"

/* One direction's part of the screen. */
struct iotide_period_page {
    const struct iotide_screen *screen;
    const struct iotide_period_report *report;
    const struct iotide_period *period;
};

/* What FTIO's methods and the extra measures add. The second returns -1 if memory ran out. */
void iotide_print_method_facts(const struct iotide_period_page *page);
int iotide_print_method_tables(const struct iotide_period_page *page);

#endif
