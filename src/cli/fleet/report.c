/* report.c: `iotide report` on a fleet database: runs the rankings and the clustering, and saves
 * the page. */
#include "cli/fleet/fleet.h"
#include "cli/report/output.h"
#include "fleet/output/page.h"

enum { LISTED_ROWS = 200 };

static int gather(const struct iotide_fleet *fleet, struct iotide_centre *centre,
                  struct iotide_population *population, struct iotide_error *error)
{

    for (enum iotide_subject subject = 0; subject < IOTIDE_SUBJECT_COUNT; subject++)
        if (iotide_fleet_rank(fleet, centre->choice, subject, IOTIDE_RANK_BY_BYTES, LISTED_ROWS,
                              &centre->by_bytes[subject], error) < 0)
            return -1;
    if (iotide_fleet_rank(fleet, centre->choice, IOTIDE_SUBJECT_USERS, IOTIDE_RANK_BY_TIME,
                          LISTED_ROWS, &centre->users_by_time, error) < 0 ||
        iotide_fleet_rank(fleet, centre->choice, IOTIDE_SUBJECT_USERS, IOTIDE_RANK_BY_METADATA,
                          LISTED_ROWS, &centre->users_by_metadata, error) < 0)
        return -1;
    return iotide_fleet_members(fleet, centre->choice, population, error);
}

static int save(struct iotide_query_context *query, void *path, struct iotide_error *error)
{
    struct iotide_centre centre = {.input = query->fleet.path, .choice = &query->choice};
    struct iotide_population population = {0};
    int status = gather(&query->fleet, &centre, &population, error);
    iotide_fleet_close(&query->fleet);
    if (status == 0 &&
        iotide_clusters_of(&population, &(struct iotide_hdbscan_options){0}, &centre.clusters) < 0)
        status = iotide_fail_memory(error);
    if (status == 0)
        status = iotide_deliver(iotide_centre_doc(&centre), path, error);
    for (size_t i = 0; i < IOTIDE_SUBJECT_COUNT; i++)
        iotide_ranking_free(&centre.by_bytes[i]);
    iotide_ranking_free(&centre.users_by_time);
    iotide_ranking_free(&centre.users_by_metadata);
    iotide_clusters_free(&centre.clusters);
    iotide_population_free(&population);

    return status;
}

int iotide_report_fleet(const struct iotide_arguments *arguments, const char *path)
{
    return iotide_run_query(arguments, arguments->operands[0], save, (void *)path);
}
