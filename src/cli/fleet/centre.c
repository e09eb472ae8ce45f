/* centre.c: `iotide report` on a database. */
#include "cli/fleet/verbs.h"
#include "cli/message.h"
#include "cli/report/output.h"
#include "fleet/output/page.h"

enum { LISTED_ROWS = 200 };

static int gather(const struct iotide_inquiry *inquiry, struct iotide_centre *centre,
                  struct iotide_population *population, struct iotide_error *error)
{
    const struct iotide_fleet *fleet = &inquiry->fleet;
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

int iotide_report_centre(const struct iotide_arguments *arguments, const char *path)
{
    struct iotide_inquiry inquiry;
    struct iotide_centre centre = {.input = arguments->operands[0], .choice = &inquiry.choice};
    struct iotide_population population = {0};
    struct iotide_error error;
    int status = iotide_inquiry_open(arguments, centre.input, &inquiry);
    if (status == IOTIDE_EXIT_DONE && gather(&inquiry, &centre, &population, &error) < 0)
        status = iotide_report(&error);
    /* An indexer need not wait for the clustering. */
    iotide_fleet_close(&inquiry.fleet);
    if (status == IOTIDE_EXIT_DONE &&
        iotide_clusters_of(&population, &(struct iotide_hdbscan_options){0}, &centre.clusters) < 0)
        status = iotide_report_memory();
    if (status == IOTIDE_EXIT_DONE &&
        iotide_deliver(iotide_centre_doc(&centre), path, false, &error) < 0)
        status = iotide_report(&error);
    for (size_t i = 0; i < IOTIDE_SUBJECT_COUNT; i++)
        iotide_ranking_free(&centre.by_bytes[i]);
    iotide_ranking_free(&centre.users_by_time);
    iotide_ranking_free(&centre.users_by_metadata);
    iotide_clusters_free(&centre.clusters);
    iotide_population_free(&population);
    iotide_inquiry_close(&inquiry);
    return status;
}
