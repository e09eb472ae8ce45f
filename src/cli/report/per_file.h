/* per_file.h: a job cut down to some of its files, and a report for each file. */
#ifndef IOTIDE_CLI_REPORT_PER_FILE_H
#define IOTIDE_CLI_REPORT_PER_FILE_H

#include "model/filter.h"

/* Takes over the job, and returns the part of it that the filter wants, or NULL. */
struct iotide_job *iotide_job_narrowed(struct iotide_job *job, const struct iotide_filter *filter,
                                       struct iotide_error *error);

struct iotide_per_file {
    const char *input, *folder, *extension;
    bool force;
};

/* Prints each report's path and what went wrong, and returns the exit status. */
int iotide_report_each_file(struct iotide_job *job, const struct iotide_per_file *plan);

#endif
