/* filter.h: a struct iotide_job_filter as an SQL condition, for statements in which `j` is
 * `jobs`. */
#ifndef IOTIDE_FLEET_QUERY_FILTER_H
#define IOTIDE_FLEET_QUERY_FILTER_H

#include "fleet/query/query.h"

/* A parameter that is not bound is NULL, and lets every job pass. */
#define IOTIDE_JOB_FILTER_SQL                                               \
    "(:since IS NULL OR j.start_time >= :since AND j.start_time < :until) " \
    "AND (:from IS NULL OR j.start_time < :to AND j.end_time > :from) "     \
    "AND (:user IS NULL OR j.user = :user OR CAST(j.uid AS TEXT) = :user "  \
    "OR :user = '" IOTIDE_UNKNOWN_NAME "' AND coalesce(j.user, '') = '') "  \
    "AND (:program IS NULL OR j.program = :program "                        \
    "OR :program = '" IOTIDE_UNKNOWN_NAME "' AND coalesce(j.program, '') = '') "

/* Binds those of the names above, and :mount, that the statement has. */
void iotide_bind_filter(sqlite3_stmt *statement, const struct iotide_job_filter *filter);

#endif
