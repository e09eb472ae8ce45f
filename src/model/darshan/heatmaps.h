/* heatmaps.h: timelines as Darshan's heatmaps: one a rank and layer, all on one grid from 0. */
#ifndef IOTIDE_MODEL_DARSHAN_HEATMAPS_H
#define IOTIDE_MODEL_DARSHAN_HEATMAPS_H

#include "model/darshan/view.h"

/* Returns 0 to go on. */
typedef int iotide_heatmap_visitor(void *context, const struct iotide_timeline *heatmap);

/* False if the timelines have that shape already. */
bool iotide_heatmaps_need_rebinning(const struct iotide_darshan_view *view);
/* Visits the timelines as they are, or rebinned with their totals kept. Returns -1 if the visitor
 * did, or with the error set. */
int iotide_heatmaps_visit(const struct iotide_darshan_view *view, bool rebin,
                          iotide_heatmap_visitor *visit, void *context, struct iotide_error *error);

#endif
