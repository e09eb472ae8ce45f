/* fuzz_results.c: the results files of sweeps. */
#include "formats/results/results.h"
#include "harness.h"
#include "output/runs/runs.h"

static void ignore(const struct iotide_error *error)
{
    (void)error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *nowhere;
    nowhere = nowhere ? nowhere : fopen("/dev/null", "we");
    const struct iotide_input *input = fuzz_input(data, size);
    struct iotide_sweep sweep = {0};
    struct iotide_error error;
    if (iotide_may_be_results(input))
        iotide_results_read(input, &sweep, ignore, &error);
    struct iotide_runs_page page = {sweep.runs.items, sweep.runs.count, NULL, true, SIZE_MAX};
    for (size_t i = 0; i < page.run_count; i++)
        iotide_print_run(&(struct iotide_screen){.out = nowhere, .width = 80}, &page,
                         &page.runs[i]);
    iotide_print_runs_json(nowhere, &page);
    iotide_print_runs_csv(nowhere, &page);
    iotide_sweep_free(&sweep);
    return 0;
}
