/* facts.h: a job's metadata, with the standard keys of Adiak (Caliper's metadata library) added.
 *
 * The standard keys are derived from the job's own fields when asked for. They therefore cost a
 * recorded process nothing, every format has them, and they stay right after a merge or
 * anonymising.
 */
#ifndef IOTIDE_MODEL_FACTS_H
#define IOTIDE_MODEL_FACTS_H

#include "model/job.h"

/* How to read a value, given its type. Dates are seconds since 1970, and so unsigned. */
enum iotide_value_class {
    IOTIDE_VALUE_TEXT,
    IOTIDE_VALUE_INTEGER,
    IOTIDE_VALUE_UNSIGNED,
    IOTIDE_VALUE_DOUBLE,
    IOTIDE_VALUE_BOOLEAN,
};

/* Gives IOTIDE_VALUE_TEXT for a value that does not parse as its declared type. */
enum iotide_value_class iotide_metadata_class(const struct iotide_metadata *metadata);
/* "int", "double", "bool" or "string": the type of a value that a person typed. */
const char *iotide_guess_type(const char *value);

struct iotide_facts {
    IOTIDE_ARRAY(struct iotide_metadata) list;
    struct iotide_arena arena;
};

/* Lists each key once: the first value of each that the job stores, then whichever of these it does
 * not store but can derive: launchdate, launchday, user, uid, executable, cmdline, jobsize,
 * numhosts, hostname, hostlist, cluster and walltime. The job must outlast the result. Returns -1
 * if memory ran out; the result must be freed either way. */
int iotide_job_facts(const struct iotide_job *job, struct iotide_facts *facts);
/* NULL if there is none. */
const struct iotide_metadata *iotide_fact(const struct iotide_facts *facts, const char *key);
void iotide_facts_free(struct iotide_facts *facts);

/* Removes the metadata that describes the file that the job was read from. */
void iotide_job_drop_source_keys(struct iotide_job *job);

#endif
