/* save.c: saves one job's report; see save.h. */
#include "output/report/save.h"

#include <sys/stat.h>

static bool would_replace(const char *path, const char *input)
{
    struct stat old, source;
    return input && strcmp(path, "-") != 0 && lstat(path, &old) == 0 && stat(input, &source) == 0 &&
           old.st_dev == source.st_dev && old.st_ino == source.st_ino;
}

int iotide_save_job_report(const struct iotide_job *job, struct iotide_report_contents contents,
                           const char *path, struct iotide_error *error)
{
    if (would_replace(path, contents.input))
        return iotide_fail(error, "%.800s: is the log itself; give the report another name", path);
    struct iotide_report_data report_data;
    contents.report_data = &report_data;
    int result = iotide_report_data_of(job, &report_data, error);
    if (result == 0) {
        struct iotide_doc *doc = iotide_job_doc(&contents);
        result = iotide_doc_save(doc, path, error);
        iotide_doc_free(doc);
    }
    iotide_report_data_free(&report_data);
    return result;
}

int iotide_read_modes(const struct iotide_job *job, const char *input,
                      const struct iotide_load_options *options, struct iotide_modes *modes,
                      struct iotide_error *error)
{
    static const enum iotide_calls CALLS[IOTIDE_MODE_COUNT] = {
        IOTIDE_CALLS_SYNC, IOTIDE_CALLS_ASYNC, IOTIDE_CALLS_ASYNC_REQUIRED};
    struct stat file;
    if (strcmp(job->format, "tmio") != 0 || options->merge || options->calls != IOTIDE_CALLS_ALL ||
        strcmp(input, "-") == 0 || stat(input, &file) != 0 || !S_ISREG(file.st_mode))
        return 0;
    int status = 0;
    for (enum iotide_mode mode = 0; status == 0 && mode < IOTIDE_MODE_COUNT; mode++) {
        struct iotide_load_options chosen = *options;
        chosen.calls = CALLS[mode];
        struct iotide_job *part = iotide_job_load_with(&input, 1, &chosen, error);
        if (part)
            status = iotide_modes_add(modes, mode, part, error);
        else if (!strstr(error->message, IOTIDE_HOLDS_NO_IO))
            status = -1;
        iotide_job_free(part);
    }
    return status;
}
