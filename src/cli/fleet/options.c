/* options.c: reads --db and the job filter, and opens the database for a query. */
#include <math.h>
#include <stdlib.h>

#include "cli/fleet/fleet.h"

static bool take_time(const struct iotide_arguments *arguments, const char *name,
                      struct iotide_span *span)
{
    const char *text = iotide_value(arguments, name);
    return !text || iotide_parse_time_span(text, span) ||
           iotide_reject_value(arguments, name,
                               "a time such as 2026-03-01, '2026-03-01 14:05', 14:05 or 7d");
}

static bool take_times(const struct iotide_arguments *arguments, struct iotide_job_filter *filter)
{
    struct iotide_span since = {-INFINITY, -INFINITY}, until = {INFINITY, INFINITY};
    if (!take_time(arguments, "since", &since) || !take_time(arguments, "until", &until) ||
        !take_time(arguments, "at", &filter->moment))
        return false;
    if (isfinite(since.start_s) || isfinite(until.end_s))
        filter->started = (struct iotide_span){since.start_s, until.end_s};
    return since.start_s < until.end_s || iotide_reject(arguments, "--since is later than --until");
}

const char *iotide_database_named(const struct iotide_arguments *arguments)
{
    const char *path = iotide_value(arguments, "db");
    if (!path)
        iotide_usage_error(arguments->command, "%s needs --db FILE", arguments->command->name);
    return path;
}

int iotide_run_query(const struct iotide_arguments *arguments, const char *path,
                     iotide_query_action *action, void *options)
{
    struct iotide_fleet_query query = {.arguments = arguments,
                                       .filter = {.user = iotide_value(arguments, "user"),
                                                  .program = iotide_value(arguments, "program")}};
    if (!path || !take_times(arguments, &query.filter))
        return IOTIDE_EXIT_USAGE;
    const char *place = iotide_value(arguments, "file-system");
    struct iotide_error error;
    bool done =
        iotide_fleet_open(&query.fleet, path, false, &error) == 0 &&
        (!place || (query.filter.mount = iotide_fleet_mount_of(&query.fleet, place, &error))) &&
        action(&query, options, &error) == 0;
    free((char *)query.filter.mount);
    iotide_fleet_close(&query.fleet);
    return done ? IOTIDE_EXIT_DONE : iotide_report(&error);
}
