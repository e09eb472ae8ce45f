/* fleet.h: the output of the fleet commands. Functions that return an int return -1 if memory
 * ran out. */
#ifndef IOTIDE_FLEET_OUTPUT_FLEET_H
#define IOTIDE_FLEET_OUTPUT_FLEET_H

#include "fleet/analysis/clusters.h"
#include "fleet/analysis/index_tally.h"
#include "fleet/analysis/nearest_neighbours.h"
#include "fleet/analysis/ranking.h"
#include "output/screen.h"

/* One short line, not ended. */
void iotide_print_index_progress(FILE *out, const struct iotide_index_tally *tally);
void iotide_print_index_text(const struct iotide_screen *screen, const char *path,
                             const struct iotide_index_tally *tally);
void iotide_print_index_json(FILE *out, const struct iotide_index_tally *tally);

/* At least one ranking, all of the same jobs by the same measure. */
struct iotide_top {
    const struct iotide_job_filter *filter;
    struct iotide_ranking rankings[IOTIDE_SUBJECT_COUNT];
    size_t count;
};

int iotide_print_top_text(const struct iotide_screen *screen, const struct iotide_top *top);
void iotide_print_top_json(FILE *out, const struct iotide_top *top);
void iotide_print_top_csv(FILE *out, const struct iotide_top *top);

/* Clusters are numbered from 1 wherever they are shown. */
void iotide_print_clusters_text(const struct iotide_screen *screen,
                                const struct iotide_clusters *clusters);
void iotide_print_clusters_json(FILE *out, const struct iotide_clusters *clusters);
void iotide_print_clusters_csv(FILE *out, const struct iotide_clusters *clusters);
int iotide_print_members(const struct iotide_screen *screen, bool as_json, bool as_csv,
                         const struct iotide_clusters *clusters);

int iotide_print_nearest_neighbours_text(const struct iotide_screen *screen,
                                         const struct iotide_nearest_neighbours *nearest);
void iotide_print_nearest_neighbours_json(FILE *out,
                                          const struct iotide_nearest_neighbours *nearest);
void iotide_print_nearest_neighbours_csv(FILE *out,
                                         const struct iotide_nearest_neighbours *nearest);

#endif
