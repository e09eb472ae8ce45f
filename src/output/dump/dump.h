/* dump.h: a job as text, in the layouts of darshan-parser and darshan-dxt-parser. */
#ifndef IOTIDE_OUTPUT_DUMP_DUMP_H
#define IOTIDE_OUTPUT_DUMP_DUMP_H

#include <stdio.h>

#include "model/job.h"

enum iotide_dump_form {
    IOTIDE_DUMP_COUNTERS,
    IOTIDE_DUMP_TRACE,      /* reads and writes, by file and rank */
    IOTIDE_DUMP_OPERATIONS, /* every operation, as stored */
};

struct iotide_dump_options {
    enum iotide_dump_form form;
    bool base, total, file, perf, routers; /* parts of the first form */
    bool stop_at_incomplete;               /* a partial module is an error */
};

/* Call iotide_trace_describe() on the job's trace first. The caller checks the stream for errors.
 */
int iotide_dump(const struct iotide_job *job, const struct iotide_dump_options *options, FILE *out,
                struct iotide_error *error);

#endif
