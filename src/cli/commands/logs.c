#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/json.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/settings.h"
#include "cli/view.h"
#include "collect/journal/spool.h"
#include "formats/load.h"
#include "formats/parts/parts.h"
#include "output/csv.h"
#include "output/grid.h"

enum { DATE_FOLDER_DEPTH = 3 };

struct log {
    const char *path, *command, *batch_id;
    int64_t written_ns, start_unix_ns;
    double wall_s;
};

struct listing {
    IOTIDE_ARRAY(struct log) logs;
    struct iotide_arena text;
    bool has_others; /* logs of other users were passed over */
};

static const char *keep(struct listing *listing, const char *text)
{
    return iotide_arena_text(&listing->text, text, strlen(text));
}

/* A job whose parts have never been merged is listed as their folder. */
static bool is_log(const FTSENT *entry)
{
    if (entry->fts_info != FTS_D)
        return entry->fts_info == FTS_F && iotide_ends_with(entry->fts_name, ".iotide");
    return entry->fts_level > 0 && iotide_parts_stand_for_log(entry->fts_path);
}

/* Below the top, only date folders are searched: the top may be a whole home directory. */
static int find_logs(struct listing *listing, const char *folder, bool all_users,
                     struct iotide_error *error)
{
    char *tops[] = {(char *)folder, NULL};
    FTS *walk = fts_open(tops, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    int result = walk ? 0 : iotide_fail_errno(error, folder, "list");
    for (FTSENT *entry; result == 0 && (entry = fts_read(walk));) {
        const struct stat *status = entry->fts_statp;
        if (entry->fts_level == 0 && (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR)) {
            errno = entry->fts_errno;
            result = iotide_fail_errno(error, folder, "list");
        } else if (entry->fts_info == FTS_D && entry->fts_level > 0 && !is_log(entry)) {
            if (entry->fts_level > DATE_FOLDER_DEPTH ||
                entry->fts_name[strspn(entry->fts_name, "0123456789")])
                fts_set(walk, entry, FTS_SKIP);
        } else if (is_log(entry) && (all_users || status->st_uid == geteuid())) {
            fts_set(walk, entry, FTS_SKIP);
            struct log found = {keep(listing, entry->fts_path),
                                .written_ns =
                                    status->st_mtim.tv_sec * 1000000000 + status->st_mtim.tv_nsec};
            struct log *log = found.path ? iotide_push(&listing->logs) : NULL;
            if (log)
                *log = found;
            else
                result = iotide_fail_memory(error);
        } else if (is_log(entry)) {
            listing->has_others = true;
        }
    }
    if (walk)
        fts_close(walk);
    return result;
}

static int by_age(const void *a, const void *b)
{
    const struct log *x = a, *y = b;
    return x->written_ns == y->written_ns  ? strcmp(x->path, y->path)
           : x->written_ns < y->written_ns ? -1
                                           : 1;
}

/* PBS calls job 123 "123.server". */
static bool is_of_job(const char *id, const char *wanted)
{
    size_t length = wanted ? strlen(wanted) : 0;
    return !wanted || (strncmp(id, wanted, length) == 0 && (!id[length] || id[length] == '.'));
}

/* Slurm gives each task of an array an id of its own, and calls it ARRAY_TASK too. */
static bool belongs_to(const struct iotide_job *job, const char *wanted)
{
    const char *array = iotide_job_metadata(job, IOTIDE_BATCH_KEY("array_job")),
               *task = iotide_job_metadata(job, IOTIDE_BATCH_KEY("array_task")),
               *step = iotide_job_metadata(job, IOTIDE_BATCH_KEY("step"));
    char as_task[256] = "", as_step[256] = "";
    if (array && task)
        iotide_join(as_task, sizeof as_task, array, "_", task);
    if (step)
        iotide_join(as_step, sizeof as_step, job->batch_id, ".", step);
    return is_of_job(job->batch_id, wanted) || (array && is_of_job(array, wanted)) ||
           (*as_task && is_of_job(as_task, wanted)) || (step && is_of_job(as_step, wanted));
}

/* Reads the logs, newest first, and leaves `command` NULL in those that are not wanted. */
static size_t select_logs(struct listing *listing, const char *job_id, size_t most)
{
    static const struct iotide_load_options BRIEFLY = {.heading_only = true};
    size_t selected = 0;
    for (size_t i = listing->logs.count; i-- > 0 && selected < most;) {
        struct log *log = &listing->logs.items[i];
        struct iotide_error error;
        struct iotide_job *job = iotide_job_load_with(&log->path, 1, &BRIEFLY, &error);
        if (!job) {
            iotide_report(&error);
        } else if (belongs_to(job, job_id) && (log->batch_id = keep(listing, job->batch_id))) {
            log->command = keep(listing, job->command);
            log->start_unix_ns = job->start_unix_ns;
            log->wall_s = job->wall_s;
            selected++;
        }
        iotide_job_free(job);
    }
    return selected;
}

static void print_json(const struct listing *listing)
{
    struct iotide_json json = {.out = stdout};
    iotide_json_array(&json, NULL);
    for (const struct log *log = listing->logs.items;
         log < listing->logs.items + listing->logs.count; log++) {
        if (!log->command)
            continue;
        iotide_json_line_object(&json, NULL);
        iotide_json_text(&json, "path", log->path);
        iotide_json_text(&json, "command", log->command);
        iotide_json_known_text(&json, "batch_id", log->batch_id);
        iotide_json_text(&json, "start",
                         log->start_unix_ns < 0 ? NULL : iotide_date_text(log->start_unix_ns).text);
        iotide_json_nonneg_double(&json, "wall_s", log->wall_s);
        iotide_json_end(&json);
    }
    iotide_json_end(&json);
}

static void print_csv(const struct listing *listing)
{
    struct iotide_csv csv = {.out = stdout};
    puts("path,command,batch_id,start,wall_s");
    for (const struct log *log = listing->logs.items;
         log < listing->logs.items + listing->logs.count; log++) {
        if (!log->command)
            continue;
        iotide_csv_text(&csv, log->path);
        iotide_csv_text(&csv, log->command);
        iotide_csv_text(&csv, log->batch_id);
        iotide_csv_text(&csv,
                        log->start_unix_ns < 0 ? NULL : iotide_date_text(log->start_unix_ns).text);
        iotide_csv_nonneg_double(&csv, log->wall_s);
        iotide_csv_end_row(&csv);
    }
}

static int print_text(const struct listing *listing, const struct iotide_screen *screen,
                      bool is_long)
{
    static const struct iotide_grid_column COLUMNS[] = {{"started", IOTIDE_ALIGN_LEFT},
                                                        {"wall", IOTIDE_ALIGN_RIGHT},
                                                        {"job", IOTIDE_ALIGN_LEFT},
                                                        {"log", IOTIDE_ALIGN_LEFT},
                                                        {"command", IOTIDE_ALIGN_WORDS}};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    grid.whole = !screen->is_terminal;
    for (const struct log *log = listing->logs.items;
         log < listing->logs.items + listing->logs.count; log++) {
        if (log->command && !is_long) {
            iotide_screen_print(screen, IOTIDE_STYLE_PLAIN, log->path);
            fputc('\n', screen->out);
        } else if (log->command) {
            iotide_grid_cell(&grid, iotide_date_text(log->start_unix_ns).text);
            iotide_grid_cell(&grid, iotide_duration_text(log->wall_s).text);
            iotide_grid_cell(&grid, log->batch_id);
            iotide_grid_cell(&grid, log->path);
            iotide_grid_cell(&grid, log->command);
        }
    }
    return is_long ? iotide_grid_print(&grid, screen) : 0;
}

static int show(struct listing *listing, const struct iotide_arguments *arguments,
                const struct iotide_view *view, const char *folder)
{
    if (listing->logs.count)
        qsort(listing->logs.items, listing->logs.count, sizeof *listing->logs.items, by_age);
    const char *job_id = iotide_value(arguments, "job");
    bool last = iotide_flag(arguments, "last");
    size_t selected = select_logs(listing, job_id, last ? 1 : SIZE_MAX);
    if (view->form == IOTIDE_VIEW_JSON)
        print_json(listing);
    else if (view->form == IOTIDE_VIEW_CSV)
        print_csv(listing);
    else if (selected && print_text(listing, &view->screen, iotide_flag(arguments, "long")) < 0)
        return iotide_report_memory();
    if (!selected)
        iotide_say("no log%s%s in %s; %s", job_id ? " of job " : "", job_id ? job_id : "", folder,
                   listing->has_others && geteuid() == 0 ? "--all-users lists those of other users"
                                                         : "`iotide doctor PROGRAM` may tell why");
    return !selected && (last || job_id) ? IOTIDE_EXIT_FAILED : IOTIDE_EXIT_DONE;
}

static int run(const struct iotide_arguments *arguments)
{
    struct iotide_view view;
    const struct iotide_settings *settings = iotide_command_settings(arguments);
    if (!settings || !iotide_view_choose(arguments, stdout, &view))
        return IOTIDE_EXIT_USAGE;
    const char *folder = arguments->operand_count
                             ? arguments->operands[0]
                             : iotide_setting_text(settings, IOTIDE_SETTING_LOG_DIR);
    struct listing listing = {0};
    struct iotide_error error;
    int status = find_logs(&listing, folder, iotide_flag(arguments, "all-users"), &error) < 0
                     ? iotide_report(&error)
                     : show(&listing, arguments, &view, folder);
    fflush(stdout);
    iotide_mention_stale_recordings(settings);
    free(listing.logs.items);
    iotide_arena_free(&listing.text);
    return status;
}

static const struct iotide_option OPTIONS[] = {
    {"last", NULL, NULL, "only the newest"},
    {"job", "j", "ID", "only those of this batch job or array, its JOB.STEP or its ARRAY_TASK"},
    {"long", "l", NULL, "show each one's start, wall time, job and command too"},
    {"all-users", NULL, NULL, "other users' logs too, as far as they can be read"},
    IOTIDE_OPTION_JSON,
    IOTIDE_OPTION_CSV,
    IOTIDE_OPTION_COLOR,
    {0},
};

const struct iotide_command iotide_command_logs = {
    .name = "logs",
    .operands = "[FOLDER]",
    .purpose = "Find my logs",
    .details = "Lists your logs in the log folder (IOTIDE_LOG_DIR, or else this one) and in its\n"
               "date folders, oldest first.\n",
    .examples = "  iotide logs --long\n"
                "  iotide summary \"$(iotide logs --last)\"\n"
                "  iotide logs --job 4711\n",
    .options = OPTIONS,
    .most_operands = 1,
    .run = run,
};
