#include "collect/recording/log_place.h"

#include <ctype.h>
#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/output_file.h"
#include "cli/message.h"
#include "formats/format.h"

struct name_part {
    char text[64];
};

/* A program may be called anything; a log's name should be easy to type. */
static struct name_part plain(const char *text)
{
    struct name_part part = {0};
    for (size_t i = 0; text[i] && i < sizeof part.text - 1; i++)
        part.text[i] =
            (char)(isalnum((unsigned char)text[i]) || strchr("+-.", text[i]) ? text[i] : '-');
    return part;
}

/* A new folder takes the mode of the one above, so under a site's 1777 folder every user can write.
 */
int iotide_make_directories(char *path, struct iotide_error *error)
{
    struct stat above = {.st_mode = 0700};
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int result = 0;
        if (access(path, F_OK) < 0) {
            if (mkdir(path, above.st_mode & 0777) == 0)
                (void)chmod(path, above.st_mode & 07777);
            else if (errno != EEXIST)
                result = iotide_fail_errno(error, path, "make the folder");
        }
        (void)stat(path, &above);
        *slash = '/';
        if (result < 0)
            return -1;
    }
    return 0;
}

int iotide_default_log_path(const struct iotide_recording *tree, const char *folder, char *path,
                            size_t size, struct iotide_error *error)
{
    time_t start = (time_t)(tree->start_unix_ns / 1000000000);
    struct tm local = {0};
    localtime_r(&start, &local);
    char days[32] = "", moment[32];
    if (iotide_setting_number(&tree->settings, IOTIDE_SETTING_DATE_FOLDERS))
        strftime(days, sizeof days, "%Y/%m/%d/", &local);
    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", &local);
    const struct passwd *account = getpwuid(tree->uid);
    struct name_part user = plain(account ? account->pw_name : iotide_decimal(tree->uid));
    /* The same pid can come up in the same second on another node, or in another container. */
    for (unsigned serial = 1;; serial++) {
        int length = snprintf(path, size, "%s/%s%s_%s%s%s_%s_%" PRId64 "%s%s.iotide", folder, days,
                              user.text, plain(tree->program).text, *tree->batch_id ? "_job" : "",
                              plain(tree->batch_id).text, moment, tree->first_pid,
                              serial > 1 ? "-" : "", serial > 1 ? iotide_decimal(serial) : "");
        if (length < 0 || (size_t)length >= size)
            return iotide_fail(error, "%.800s: the log's path would be too long", folder);
        if (access(path, F_OK) < 0)
            return iotide_make_directories(path, error);
    }
}

int iotide_check_log_path(const char *path, bool replace, struct iotide_error *error)
{
    struct iotide_output_file trial;
    if (iotide_output_open(&trial, path, 0600, replace, error) < 0)
        return -1;
    int result = fputc(0, trial.stream) == EOF || fflush(trial.stream) != 0
                     ? iotide_fail_errno(error, path, "write")
                     : 0;
    iotide_output_discard(&trial);
    return result;
}

static void share_with_group(const char *path, const char *name)
{
    const struct group *group = getgrnam(name);
    uint64_t id = group ? group->gr_gid : 0;
    const char *rest = group ? "" : iotide_parse_decimal(name, &id);
    if (!rest || *rest)
        iotide_say("IOTIDE_LOG_GROUP: there is no group %s, so %s stays private", name, path);
    else if (chown(path, (uid_t)-1, (gid_t)id) < 0 || chmod(path, 0640) < 0)
        iotide_say("%s: cannot let the group %s read it: %s", path, name, strerror(errno));
}

int iotide_save_log(const struct iotide_job *job, const struct iotide_recording *tree,
                    const char *path, bool replace, struct iotide_error *error)
{
    struct iotide_save_options options = {.mode = 0600, .replace = replace};
    /* A file called x.darshan must be one. Other formats hold too little to be a job's only log. */
    const struct iotide_format *format = iotide_format_for_extension(path);
    if (format != iotide_format_named("darshan"))
        format = iotide_format_named("iotide");
    if (iotide_job_save(job, format, path, &options, error) < 0)
        return -1;
    const char *group = iotide_setting_text(&tree->settings, IOTIDE_SETTING_LOG_GROUP);
    if (*group)
        share_with_group(path, group);
    return 0;
}

bool iotide_is_worth_a_log(const struct iotide_job *job, const struct iotide_settings *settings)
{
    uint64_t bytes = 0;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        const struct iotide_table *table = &job->layers[layer];
        const struct iotide_column *read = iotide_table_find(table, IOTIDE_COUNTER_BYTES_READ);
        const struct iotide_column *written =
            iotide_table_find(table, IOTIDE_COUNTER_BYTES_WRITTEN);
        bool reaches_storage = iotide_layer_role(layer) == IOTIDE_ROLE_STORAGE ||
                               iotide_layer_role(layer) == IOTIDE_ROLE_ESTIMATE;
        for (size_t row = 0; read && written && reaches_storage && row < table->row_count; row++)
            if (job->objects.items[iotide_table_object(table, row)].kind != IOTIDE_OBJECT_SYSTEM)
                bytes += (uint64_t)iotide_column_get(read, row) +
                         (uint64_t)iotide_column_get(written, row);
    }
    for (size_t i = 0; i < job->processes.count; i++) {
        const struct iotide_process *process = &job->processes.items[i];
        if (process->network_read >= 0)
            bytes += (uint64_t)process->network_read + (uint64_t)process->network_written;
    }
    return !iotide_job_is_complete(job) || job->regions.paths.count ||
           bytes >= iotide_setting_number(settings, IOTIDE_SETTING_MIN_BYTES);
}
