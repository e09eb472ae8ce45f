/* regularity.h: how nearly a signal repeats, by the measures of Tarraf and others (IPDPS 2024). */
#ifndef IOTIDE_ANALYSIS_PERIOD_REGULARITY_H
#define IOTIDE_ANALYSIS_PERIOD_REGULARITY_H

#include "analysis/period/period.h"

/* Leaves `regularity` alone if the phase has fewer than two cycles. -1 if memory ran out. */
int iotide_regularity_of(const struct iotide_signal *signal, const struct iotide_phase *phase,
                         struct iotide_regularity *regularity);

#endif
