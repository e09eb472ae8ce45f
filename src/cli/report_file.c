/* report_file.c: names a report's file, and saves it; see output.h. */
#include "cli/report_file.h"

#include <strings.h>

#include "cli/message.h"

enum { LONGEST_STEM = 200 };

bool iotide_engine_extension(const struct iotide_arguments *arguments, const char **extension)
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

void iotide_derive_path(const char *input, const char *ending, char path[PATH_MAX])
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

bool iotide_check_report_name(const struct iotide_arguments *arguments, const char *path)
{
    const char *dot = strrchr(path, '.');
    if (dot && (!strcasecmp(dot, ".html") || !strcasecmp(dot, ".htm") || !strcasecmp(dot, ".pdf")))
        return true;
    return iotide_reject(arguments, "the name '%s' must end in .html or .pdf", path);
}

static int announce(int result, const char *path, bool quiet)
{
    if (result == 0 && !quiet && strcmp(path, "-") != 0)
        iotide_notify("the report is %s", path);
    return result;
}

int iotide_save_report(struct iotide_doc *doc, const char *path, struct iotide_error *error)
{
    int result = iotide_doc_save(doc, path, error);
    iotide_doc_free(doc);
    return announce(result, path, false);
}

int iotide_write_job_report(const struct iotide_job *job, struct iotide_report_contents contents,
                            const char *path, bool quiet, struct iotide_error *error)
{
    return announce(iotide_save_job_report(job, contents, path, error), path, quiet);
}
