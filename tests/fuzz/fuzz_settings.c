/* fuzz_settings.c: the configuration file, and what its patterns are then used for. */
#include <stdlib.h>

#include "base/fixed_text.h"
#include "collect/journal/mask.h"
#include "harness.h"
#include "spool/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char variable[256], shown[64];
    iotide_join(variable, sizeof variable, "IOTIDE_CONFIG=", fuzz_input(data, size)->path);
    struct iotide_settings *settings = calloc(1, sizeof *settings);
    char *line = strndup((const char *)data, size < 300 ? size : 300);
    struct iotide_job *job = iotide_job_new();
    if (!settings || !line || !job)
        abort();
    iotide_settings_resolve(settings, (char *[]){variable, "HOME=/nowhere", "USER=me", NULL});
    if (settings->pool_used > sizeof settings->pool)
        abort();
    for (enum iotide_setting setting = 0; setting < IOTIDE_SETTING_COUNT; setting++)
        iotide_setting_shown(settings, setting, shown, sizeof shown);
    iotide_records_path(settings, "/data/run/a.h5");
    iotide_system_directory(settings, "/usr/lib/a.so", "/data");
    iotide_records_program(settings, "/bin/cat");
    iotide_traces_rank(settings, 3);
    iotide_launcher_reason(settings, "/bin/sh", (char *[]){"sh", line, NULL}, false);
    iotide_mask_secrets(job, iotide_setting_text(settings, IOTIDE_SETTING_MASK), line);
    iotide_job_free(job);
    free(line);
    free(settings);
    return 0;
}
