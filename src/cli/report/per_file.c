#include "cli/report/per_file.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/message.h"
#include "cli/report/output.h"
#include "model/merge.h"

enum { MOST_FILES = 2000, LONGEST_STEM = 100 };

struct iotide_job *iotide_job_narrowed(struct iotide_job *job, const struct iotide_filter *filter,
                                       struct iotide_error *error)
{
    struct iotide_merger *merger = iotide_merger_new(filter, true);
    struct iotide_job *part = NULL;
    if (!merger) {
        iotide_job_free(job);
        iotide_error_set(error, "out of memory");
    } else if (iotide_merger_add(merger, job, error) == 0) {
        part = iotide_merger_finish(merger, error);
    }
    iotide_merger_free(merger);
    return part;
}

/* The file's own name in harmless letters, and its id, as names in different folders may be alike.
 */
static int name_report(const struct iotide_object *file, const struct iotide_per_file *plan,
                       char path[PATH_MAX], struct iotide_error *error)
{
    char stem[LONGEST_STEM + 1] = "";
    const char *name = *basename(file->name) ? basename(file->name) : "unnamed";
    for (size_t i = 0; name[i] && i < LONGEST_STEM; i++)
        stem[i] =
            (char)(isalnum((unsigned char)name[i]) || (i && strchr(".-", name[i])) ? name[i] : '_');
    if (snprintf(path, PATH_MAX, "%s/%s-%016" PRIx64 "%s", plan->folder, stem, file->id,
                 plan->extension) >= PATH_MAX)
        return iotide_fail(error, "%.800s: the folder's path is too long", plan->folder);
    return iotide_doc_check_path(path, plan->force, error);
}

/* Chooses the file by its id, and its datasets by a pattern. */
static struct iotide_job *only_file(struct iotide_job *job, const struct iotide_object *file,
                                    struct iotide_error *error)
{
    char id[24], datasets[2 * PATH_MAX + 3] = "", *end = datasets;
    snprintf(id, sizeof id, "%" PRIu64, file->id);
    for (size_t i = 0; file->name[i] && i < PATH_MAX; i++) {
        *end++ = '\\';
        *end++ = file->name[i];
    }
    memcpy(end, ":*", sizeof ":*");
    struct iotide_filter filter = IOTIDE_NO_FILTER;
    filter.included.items = (const char *[]){id, datasets};
    filter.included.count = 2;
    return iotide_job_excerpt(job, &filter, error);
}

static int report_file(struct iotide_job *job, const struct iotide_object *file,
                       const struct iotide_per_file *plan)
{
    struct iotide_error error;
    char path[PATH_MAX], name[PATH_MAX];
    snprintf(name, sizeof name, "%s", file->name);
    struct iotide_job_story story = {.input = plan->input, .choice = name};
    struct iotide_job *part =
        name_report(file, plan, path, &error) == 0 ? only_file(job, file, &error) : NULL;
    int result = part ? iotide_deliver_job(part, story, path, true, &error) : -1;
    iotide_job_free(part);
    if (result < 0)
        return iotide_report(&error);
    puts(path);
    return fflush(stdout) == 0 ? IOTIDE_EXIT_DONE : IOTIDE_EXIT_FAILED;
}

static int report_listed(struct iotide_job *job, const struct iotide_inventory *inventory,
                         const struct iotide_per_file *plan)
{
    int64_t count = 0;
    for (size_t i = 0; i < inventory->files.count; i++)
        count += inventory->files.items[i].kind == IOTIDE_FILE_PLAIN;
    if (count == 0 || count > MOST_FILES) {
        iotide_say("%s: --per-file takes 1 to %d files, and this has %" PRId64 "%s", plan->input,
                   MOST_FILES, count, count ? "; choose some with --include" : "");
        return IOTIDE_EXIT_FAILED;
    }
    if (mkdir(plan->folder, 0777) != 0 && errno != EEXIST) {
        iotide_say("%s: cannot create: %s", plan->folder, strerror(errno));
        return IOTIDE_EXIT_FAILED;
    }
    int status = IOTIDE_EXIT_DONE;
    for (size_t i = 0; status == IOTIDE_EXIT_DONE && i < inventory->files.count; i++)
        if (inventory->files.items[i].kind == IOTIDE_FILE_PLAIN)
            status = report_file(job, &job->objects.items[inventory->files.items[i].object], plan);
    return status;
}

int iotide_report_each_file(struct iotide_job *job, const struct iotide_per_file *plan)
{
    struct iotide_summary summary;
    struct iotide_inventory inventory = {0};
    bool failed = iotide_summarise(job, &(struct iotide_summary_options){0}, &summary) < 0 ||
                  iotide_inventory_of(&summary, &inventory) < 0;
    iotide_summary_free(&summary);
    int status = failed ? iotide_report_memory() : report_listed(job, &inventory, plan);
    free(inventory.files.items);
    return status;
}
