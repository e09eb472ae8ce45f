/* facts.h: a run's metadata, with the usual facts under Adiak's names.
 *
 * The facts follow from the job's own fields. So they cost a process nothing, every format has
 * them, and they stay right when jobs are merged or anonymised.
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

/* IOTIDE_VALUE_TEXT also if the value is not what its type says. */
enum iotide_value_class iotide_metadata_class(const struct iotide_metadata *metadata);
/* "int", "double", "bool" or "string": the type of a value that a person typed. */
const char *iotide_guess_type(const char *value);

struct iotide_facts {
    IOTIDE_ARRAY(struct iotide_metadata) list;
    struct iotide_arena arena;
};

/* Each key once: the first value of each that the job stores, then whichever of these it does not
 * store but can tell: launchdate, launchday, user, uid, executable, cmdline, jobsize, numhosts,
 * hostname, hostlist, cluster and walltime. The job must outlast the result. Returns -1 if memory
 * ran out; the result must be freed either way. */
int iotide_job_facts(const struct iotide_job *job, struct iotide_facts *facts);
/* NULL if there is none. */
const struct iotide_metadata *iotide_fact(const struct iotide_facts *facts, const char *key);
void iotide_facts_free(struct iotide_facts *facts);

#endif
