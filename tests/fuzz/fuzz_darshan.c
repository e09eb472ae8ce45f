/* fuzz_darshan.c: the .darshan reader, and all that dump and convert do with what it read. Most
 * seeds are uncompressed logs, so mutations reach the records. */
#include <stdlib.h>

#include "harness.h"
#include "model/anonymise.h"
#include "model/combine.h"
#include "model/merge.h"

/* Also returns NULL for a huge rank count: a few bytes can claim millions of ranks, and a summary
 * has a row for each. */
static struct iotide_job *load(const struct iotide_input *input)
{
    struct iotide_error error = {""};
    struct iotide_job *job = iotide_job_new();
    int result = iotide_format_named("darshan")->read(input, job, &error);
    if (result < 0 && !*error.message)
        abort();
    if (result == 0 && job->rank_count <= 256 && iotide_trace_describe(&job->trace, &error) == 0)
        return job;
    iotide_job_free(job);
    return NULL;
}

static void merge_with_itself(struct iotide_job *job, const struct iotide_input *input)
{
    struct iotide_error error;
    struct iotide_merger *merger = iotide_merger_new(NULL, input->size % 2);
    if (iotide_merger_add(merger, job, &error) < 0 ||
        iotide_merger_add(merger, load(input), &error) < 0 ||
        !(job = iotide_merger_finish(merger, &error)) || iotide_job_fold_shared(job) < 0 ||
        iotide_job_anonymise(job, "key", 3) < 0)
        abort();
    fuzz_use_job(job);
    iotide_job_free(job);
    iotide_merger_free(merger);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct iotide_input *input = fuzz_input(data, size);
    struct iotide_job *job = iotide_format_named("darshan")->recognises(input) ? load(input) : NULL;
    if (job) {
        fuzz_use_job(job);
        merge_with_itself(job, input);
    }
    return 0;
}
