/* tmio_modes.c: loads a TMIO trace once for each mode, because a loaded job does not keep modes
 * apart. */
#include "analysis/runs/tmio_modes.h"

int iotide_measure_tmio_modes(struct iotide_measurements *all, const char *path,
                              const struct iotide_load_options *inputs, struct iotide_error *error)
{
    static const struct {
        enum iotide_calls calls;
        const char *suffix;
    } MODES[] = {{IOTIDE_CALLS_SYNC, "_sync"},
                 {IOTIDE_CALLS_ASYNC, "_async_t"},
                 {IOTIDE_CALLS_ASYNC_REQUIRED, "_async_b"}};
    int result = 0;
    for (size_t i = 0; result == 0 && i < IOTIDE_COUNT_OF(MODES); i++) {
        struct iotide_load_options options = *inputs;
        struct iotide_error unused_mode;
        options.calls = MODES[i].calls;
        struct iotide_job *job = iotide_job_load_with(&path, 1, &options, &unused_mode);
        result = job ? iotide_measure_mode(all, job, MODES[i].suffix, error) : 0;
        iotide_job_free(job);
    }
    return result;
}
