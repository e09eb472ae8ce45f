#include "cli/report/output.h"

#include <strings.h>
#include <sys/stat.h>

#include "cli/message.h"
#include "cli/view.h"

enum { LONGEST_STEM = 200 };

bool iotide_engine_choose(const struct iotide_arguments *arguments, const char **extension)
{
    static const char *const ENGINES[] = {"plotly", "dash", "matplotlib", "mat", "no", NULL};
    static const char *const BY_ENGINE[] = {".html", ".html", ".pdf", ".pdf", ""};
    static const char *const RENDERINGS[] = {"dynamic", "static", NULL};
    int engine = -1, rendering = -1;
    if (!iotide_value_choice(arguments, "engine", ENGINES, &engine) ||
        !iotide_value_choice(arguments, "render", RENDERINGS, &rendering))
        return false;
    *extension = engine >= 0 ? BY_ENGINE[engine] : rendering >= 0 ? ".html" : NULL;
    if (rendering == 1 && **extension)
        *extension = ".pdf";
    return true;
}

void iotide_name_after(const char *input, const char *ending, char path[PATH_MAX])
{
    size_t end = strlen(input);
    while (end && input[end - 1] == '/')
        end--;
    const char *slash = memrchr(input, '/', end), *name = slash ? slash + 1 : input;
    size_t length = end - (size_t)(name - input);
    if (length > 3 && strncmp(name + length - 3, ".gz", 3) == 0)
        length -= 3;
    const char *dot = memrchr(name, '.', length);
    length = dot ? (size_t)(dot - name) : length;
    if (strspn(name, ".-") >= length)
        length = strlen(name = "report");
    snprintf(path, PATH_MAX, "%.*s%s", length < LONGEST_STEM ? (int)length : LONGEST_STEM, name,
             ending);
}

bool iotide_report_name_is_good(const struct iotide_arguments *arguments, const char *path)
{
    const char *dot = strrchr(path, '.');
    if (dot && (!strcasecmp(dot, ".html") || !strcasecmp(dot, ".htm") || !strcasecmp(dot, ".pdf")))
        return true;
    iotide_usage_error(arguments->command, "the name '%s' must end in .html or .pdf", path);
    return false;
}

int iotide_deliver(struct iotide_doc *doc, const char *path, bool quiet, struct iotide_error *error)
{
    int status = iotide_doc_save(doc, path, error);
    iotide_doc_free(doc);
    if (status == 0 && !quiet && strcmp(path, "-") != 0)
        iotide_say("the report is %s", path);
    return status;
}

static bool would_replace(const char *path, const char *input)
{
    struct stat old, source;
    return input && strcmp(path, "-") != 0 && lstat(path, &old) == 0 && stat(input, &source) == 0 &&
           old.st_dev == source.st_dev && old.st_ino == source.st_ino;
}

int iotide_deliver_job(const struct iotide_job *job, struct iotide_job_story story,
                       const char *path, bool quiet, struct iotide_error *error)
{
    if (would_replace(path, story.input))
        return iotide_fail(error, "%.800s: is the log itself; give the report another name", path);
    struct iotide_report_data report_data;
    story.report_data = &report_data;
    int status = iotide_report_data_of(job, &report_data, error);
    if (status == 0)
        status = iotide_deliver(iotide_job_doc(&story), path, quiet, error);
    iotide_report_data_free(&report_data);
    return status;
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
