/* phrases.h: phrases and JSON objects about jobs and clusters, shared by the commands and the
 * fleet report. */
#ifndef IOTIDE_FLEET_OUTPUT_PHRASES_H
#define IOTIDE_FLEET_OUTPUT_PHRASES_H

#include "base/json.h"
#include "fleet/analysis/clusters.h"
#include "fleet/analysis/ranking.h"

/* Returned by value, like the texts of base/units.h. */
struct iotide_phrase {
    char text[1024];
};

/* "unknown" for a name that is empty. */
const char *iotide_name_or_unknown(const char *name);
/* "1 job", "1,200 jobs" */
struct iotide_phrase iotide_amount_phrase(int64_t count, const char *noun);
/* " of ada on /scratch, begun from ..."; empty if all jobs are selected. */
struct iotide_phrase iotide_filter_phrase(const struct iotide_job_filter *filter);
/* "many files (12k against 40)" */
struct iotide_phrase iotide_trait_phrase(const struct iotide_trait *trait);
/* "many files, random access" */
struct iotide_phrase iotide_traits_phrase(const struct iotide_traits *traits, size_t most);
/* "ada (600), bo (310) and 4 more" */
struct iotide_phrase iotide_names_phrase(const struct iotide_names_tally *names, size_t most);
/* "median 2 GB/s; 80 % in ..." */
struct iotide_phrase iotide_throughput_phrase(const struct iotide_quantiles *spread);
/* Why there are no clusters. */
struct iotide_phrase iotide_no_clusters_phrase(const struct iotide_clusters *clusters);
struct iotide_number iotide_time_text(double unix_s);

void iotide_json_traits(struct iotide_json *json, const char *key,
                        const struct iotide_traits *traits);
void iotide_json_quantiles(struct iotide_json *json, const char *key,
                           const struct iotide_quantiles *spread);

#endif
