/* index.c: the two commands that write: `fleet index` and `fleet merge`. */
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "cli/fleet/pool.h"
#include "cli/fleet/verbs.h"
#include "cli/fleet/walk.h"
#include "cli/live/waiting.h"
#include "cli/message.h"
#include "cli/view.h"
#include "fleet/output/fleet.h"

enum { MOST_READERS = 512, USUAL_TIMEOUT_S = 300, QUIET_PROGRESS_S = 10 };

struct pass {
    const struct iotide_arguments *arguments;
    struct iotide_store *store;
    struct iotide_pool *pool; /* NULL if logs are only listed */
    struct iotide_index_tally tally;
    bool again, is_quiet, on_terminal, shows_progress;
    double began_at, shown_at, collected_at;
    int status;
};

static void clear_progress(struct pass *pass)
{
    if (pass->shows_progress)
        fputs("\r\033[K", stderr);
    pass->shows_progress = false;
}

static int tick(void *context, struct iotide_error *error)
{
    struct pass *pass = context;
    double now = pass->collected_at = iotide_now_s();
    if (!pass->is_quiet && now - pass->shown_at >= (pass->on_terminal ? 0.2 : QUIET_PROGRESS_S)) {
        clear_progress(pass);
        pass->shown_at = now;
        pass->tally.seconds = now - pass->began_at;
        iotide_print_index_progress(stderr, &pass->tally);
        pass->shows_progress = pass->on_terminal;
        fputs(pass->on_terminal ? "" : "\n", stderr);
    }
    return iotide_store_tick(pass->store, error);
}

static void complain(void *context, const struct iotide_error *problem)
{
    struct pass *pass = context;
    clear_progress(pass);
    pass->status = iotide_report(problem);
}

static void mention(struct pass *pass, const struct iotide_log_entry *log)
{
    if (!log->problem)
        return;
    clear_progress(pass);
    iotide_say("%s: %s", log->path, log->problem);
}

static int take(void *context, const struct iotide_log_entry *log, struct iotide_error *error)
{
    struct pass *pass = context;
    mention(pass, log);
    return iotide_store_put(pass->store, log, error);
}

static int visit(void *context, const char *path, struct iotide_stamp stamp,
                 struct iotide_error *error)
{
    struct pass *pass = context;
    struct iotide_log_entry log = {.path = path, .stamp = stamp};
    int current = pass->again ? 0 : iotide_store_is_current(pass->store, &log, error);
    if (current < 0)
        return -1;
    mention(pass, &log);
    if (!pass->pool) {
        if (!current)
            fwrite(path, strlen(path) + 1, 1, stdout);
        return tick(pass, error);
    }
    if (!current && iotide_pool_add(pass->pool, path, stamp, error) < 0)
        return -1;
    return iotide_now_s() - pass->collected_at > 0.1 ? iotide_pool_collect(pass->pool, false, error)
                                                     : 0;
}

/* A link to a log keeps its own name, as it does when it is met in a folder. */
static char *absolute(const char *path, bool is_folder)
{
    const char *name = iotide_base_name(path);
    if (is_folder)
        return realpath(path, NULL);
    char *given = name > path ? strndup(path, (size_t)(name - path)) : strdup("."),
         *folder = given ? realpath(given, NULL) : NULL, *whole = NULL;
    if (folder && asprintf(&whole, "%s/%s", folder[1] ? folder : "", name) < 0)
        whole = NULL;
    free(given);
    free(folder);
    return whole;
}

/* Whether the walk of one of the folders takes in this root. */
static bool is_covered(char *const *folders, size_t count, const char *root)
{
    bool is_later = false;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(folders[i]);
        if (folders[i] == root)
            is_later = true;
        else if (strncmp(root, folders[i], length) == 0 &&
                 (root[length] ? root[length] == '/' && !strstr(root + length, "/.") : !is_later))
            return true;
    }
    return false;
}

/* Each root is NULL if it is not there. Returns how many are folders, which are listed too. */
static size_t find_roots(struct pass *pass, char **roots, char **folders)
{
    size_t count = 0;
    for (size_t i = 0; i < pass->arguments->operand_count; i++) {
        const char *given = pass->arguments->operands[i];
        struct iotide_error problem;
        struct stat status;
        if (stat(given, &status) < 0 || !(roots[i] = absolute(given, S_ISDIR(status.st_mode)))) {
            iotide_error_set_errno(&problem, given, "open");
            complain(pass, &problem);
        } else if (S_ISDIR(status.st_mode)) {
            folders[count++] = roots[i];
        }
    }
    return count;
}

static int scan(struct pass *pass, struct iotide_error *error)
{
    size_t count = pass->arguments->operand_count;
    char **roots = calloc(2 * count, sizeof *roots);
    if (!roots)
        return iotide_fail_memory(error);
    char **folders = roots + count;
    size_t folder_count = find_roots(pass, roots, folders);
    struct iotide_walker walker = {visit, complain, pass};
    int result = 0;
    for (size_t i = 0; result == 0 && i < count; i++)
        if (roots[i] && !is_covered(folders, folder_count, roots[i]))
            result = iotide_walk(roots[i], &walker, error);
    if (result == 0 && pass->pool)
        result = iotide_pool_collect(pass->pool, true, error);
    for (size_t i = 0; result == 0 && i < folder_count; i++)
        result = iotide_store_sweep(pass->store, folders[i], iotide_log_is_gone, error);
    for (size_t i = 0; i < count; i++)
        free(roots[i]);
    free(roots);
    return result;
}

static int merge(struct pass *pass, struct iotide_error *error)
{
    for (size_t i = 0; i < pass->arguments->operand_count; i++)
        if (iotide_store_merge(pass->store, pass->arguments->operands[i], error) < 0 ||
            iotide_store_commit(pass->store, error) < 0 || tick(pass, error) < 0)
            return -1;
    return 0;
}

static int write_with(struct pass *pass, int (*work)(struct pass *, struct iotide_error *))
{
    const struct iotide_arguments *arguments = pass->arguments;
    const char *path = iotide_database_named(arguments);
    struct iotide_view view;
    struct iotide_error error;
    if (!path || !iotide_view_choose(arguments, stdout, &view))
        return IOTIDE_EXIT_USAGE;
    pass->is_quiet = iotide_flag(arguments, "quiet");
    pass->on_terminal = iotide_screen_for(stderr, IOTIDE_COLOR_NEVER).is_terminal;
    pass->began_at = pass->shown_at = iotide_now_s();
    bool done =
        (pass->store = iotide_store_open(path, &pass->tally, &error)) && work(pass, &error) == 0 &&
        (!iotide_flag(arguments, "prune") || iotide_store_prune(pass->store, &error) == 0) &&
        iotide_store_job_count(pass->store, &pass->tally.jobs, &error) == 0 &&
        iotide_store_commit(pass->store, &error) == 0;
    iotide_store_close(pass->store);
    clear_progress(pass);
    pass->tally.seconds = iotide_now_s() - pass->began_at;
    if (!done)
        return iotide_report(&error);
    if (iotide_flag(arguments, "pending"))
        return pass->status;
    if (view.form == IOTIDE_VIEW_JSON)
        iotide_print_index_json(stdout, &pass->tally);
    else if (!pass->is_quiet)
        iotide_print_index_text(&view.screen, path, &pass->tally);
    return pass->status;
}

static int run_index(const struct iotide_arguments *arguments)
{
    cpu_set_t cores;
    int64_t readers =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : MOST_READERS;
    struct pass pass = {.arguments = arguments, .again = iotide_flag(arguments, "again")};
    struct iotide_pool_plan plan = {0, USUAL_TIMEOUT_S, take, tick, &pass};
    if (!iotide_value_int(arguments, "jobs", 1, MOST_READERS, &readers) ||
        !iotide_value_seconds(arguments, "timeout", &plan.timeout_s))
        return IOTIDE_EXIT_USAGE;
    if (plan.timeout_s <= 0)
        return iotide_usage_error(arguments->command, "--timeout takes seconds above 0");
    plan.readers = readers < MOST_READERS ? (size_t)readers : MOST_READERS;
    if (!iotide_flag(arguments, "pending") && !(pass.pool = iotide_pool_new(&plan)))
        return iotide_report_memory();
    int status = write_with(&pass, scan);
    iotide_pool_free(pass.pool);
    return status;
}

static int run_merge(const struct iotide_arguments *arguments)
{
    return write_with(&(struct pass){.arguments = arguments}, merge);
}

static const struct iotide_option INDEX_OPTIONS[] = {
    IOTIDE_OPTION_DB,
    {"jobs", "j", "N", "read this many logs at once (by default, one a core)"},
    {"timeout", NULL, "SECONDS", "give up on a log after this long (300)"},
    {"prune", NULL, NULL, "drop the jobs whose logs are gone"},
    {"again", NULL, NULL, "read unchanged logs too, as after an upgrade of iotide"},
    {"pending", NULL, NULL,
     "read no log; print the paths of those that need it, each ended by NUL"},
    {"quiet", "q", NULL, "say only what went wrong"},
    IOTIDE_OPTION_JSON,
    IOTIDE_OPTION_COLOR,
    {0},
};

const struct iotide_command iotide_fleet_index = {
    .name = "fleet index",
    .operands = "FOLDER|LOG...",
    .purpose = "Read folders of .iotide and .darshan logs into one database",
    .details = "Only new and changed logs are read, so run it again at any time, also after it\n"
               "was killed. Damaged logs are listed and passed over. Copies of a log, in either\n"
               "format, are one job. A job outlives its log, unless --prune is given.\n",
    .examples = "  iotide fleet index /var/log/iotide /var/log/darshan --db centre.db\n",
    .options = INDEX_OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run_index,
};

static const struct iotide_option MERGE_OPTIONS[] = {
    IOTIDE_OPTION_DB,
    {"quiet", "q", NULL, "say only what went wrong"},
    IOTIDE_OPTION_JSON,
    IOTIDE_OPTION_COLOR,
    {0},
};

const struct iotide_command iotide_fleet_merge = {
    .name = "fleet merge",
    .operands = "DATABASE...",
    .purpose = "Add the jobs of other databases to one",
    .details = "A job that is in several is kept once, so merging twice does no harm.\n",
    .examples = "  iotide fleet merge 2025.db 2026.db --db centre.db\n",
    .options = MERGE_OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run_merge,
};
