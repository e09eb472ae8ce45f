/* page.h: the centre's page, which `report` makes of a database. */
#ifndef IOTIDE_FLEET_OUTPUT_PAGE_H
#define IOTIDE_FLEET_OUTPUT_PAGE_H

#include "fleet/analysis/clusters.h"
#include "fleet/analysis/ranking.h"
#include "output/doc/chart.h"

struct iotide_centre {
    const char *input;
    const struct iotide_job_choice *choice;
    struct iotide_ranking by_bytes[IOTIDE_SUBJECT_COUNT];
    struct iotide_ranking users_by_time, users_by_metadata;
    struct iotide_clusters clusters;
};

/* NULL if memory ran out. */
struct iotide_doc *iotide_centre_doc(const struct iotide_centre *centre);

/* Its parts. */
void iotide_add_clusters(struct iotide_doc *doc, const struct iotide_clusters *clusters);
void iotide_add_cluster_details(struct iotide_doc *doc, const struct iotide_clusters *clusters);

#endif
