/* save.h: takes a loaded job through analysis and layout to an HTML or PDF file. */
#ifndef IOTIDE_OUTPUT_REPORT_SAVE_H
#define IOTIDE_OUTPUT_REPORT_SAVE_H

#include "formats/load.h"
#include "output/report/report.h"

/* Analyses the job, fills in `contents.report_data`, and saves the report. Refuses to replace the
 * input. */
int iotide_save_job_report(const struct iotide_job *job, struct iotide_report_contents contents,
                           const char *path, struct iotide_error *error);

struct iotide_per_file {
    const char *input, *directory, *extension;
    bool force;    /* replace files that are not earlier reports */
    FILE *listing; /* gets each report's path; a write error here ends the work early */
};

/* Saves a report for each regular file that the job used. */
int iotide_save_file_reports(struct iotide_job *job, const struct iotide_per_file *plan,
                             struct iotide_error *error);

/* A job does not keep TMIO's sync and async transfers apart, so this reads a TMIO trace again for
 * each mode. It leaves `modes` empty for any other input, and for one that cannot be read twice. */
int iotide_read_modes(const struct iotide_job *job, const char *input,
                      const struct iotide_load_options *options, struct iotide_modes *modes,
                      struct iotide_error *error);

#endif
