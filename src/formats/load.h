/* load.h: reads inputs of any format, found by content: files, directories, pipes, gzip. */
#ifndef IOTIDE_FORMATS_LOAD_H
#define IOTIDE_FORMATS_LOAD_H

#include "formats/format.h"
#include "formats/load_options.h"

/* Takes over the job. `name` says which input it is. Returns 0 to go on. */
typedef int iotide_job_visitor(void *context, struct iotide_job *job, const char *name,
                               struct iotide_error *error);

/* Visits each job that the paths hold. Directories are searched. Files that a tool writes for each
 * process make one job for each directory, or for the list; each metric of an export makes its own.
 */
int iotide_jobs_load(const char *const *paths, size_t count,
                     const struct iotide_load_options *options, iotide_job_visitor *visit,
                     void *context, struct iotide_error *error);

/* The same for paths that hold a single job. */
struct iotide_job *iotide_job_load_with(const char *const *paths, size_t count,
                                        const struct iotide_load_options *options,
                                        struct iotide_error *error);

/* True for a directory, a log, or a trace whose parser yields nothing before the end: what cannot
 * be read piece by piece while it grows. A file that is absent or empty is judged by its name. */
bool iotide_is_read_whole(const char *path, const struct iotide_load_options *options);

/* The format of an input whose head is decoded text or plain bytes, among those that have a parser.
 * With `guess`, one that would at least explain what is wrong will do. NULL if there is none. */
const struct iotide_format *iotide_stream_format(const struct iotide_input *input, bool guess);

/* The same among the formats that are read whole. */
const struct iotide_format *iotide_job_format(const struct iotide_input *input);

#endif
