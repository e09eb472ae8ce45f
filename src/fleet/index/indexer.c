/* indexer.c: connects the directory walk, the reader pool and the store; see indexer.h. */
#include "fleet/index/indexer.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/fixed_text.h"
#include "fleet/index/pool.h"
#include "fleet/index/walk.h"

struct index_pass {
    const struct iotide_index_options *options;
    struct iotide_store *store;
    struct iotide_pool *pool; /* NULL if no log is to be read */
    struct iotide_index_tally *tally;
    double began_at, collected_at;
};

static int tick(void *context, struct iotide_error *error)
{
    struct index_pass *pass = context;
    pass->collected_at = iotide_now_s();
    pass->tally->seconds = pass->collected_at - pass->began_at;
    pass->options->on_progress(pass->options->context, pass->tally);
    return iotide_store_tick(pass->store, error);
}

static void report_walk_error(void *context, const struct iotide_error *problem)
{
    const struct index_pass *pass = context;
    pass->options->on_problem(pass->options->context, NULL, problem->message);
}

static void report_log_problem(const struct index_pass *pass, const struct iotide_log_entry *log)
{
    if (log->problem)
        pass->options->on_problem(pass->options->context, log->path, log->problem);
}

static int take(void *context, const struct iotide_log_entry *log, struct iotide_error *error)
{
    struct index_pass *pass = context;
    report_log_problem(pass, log);
    return iotide_store_put(pass->store, log, error);
}

static int visit(void *context, const char *path, struct iotide_stamp stamp,
                 struct iotide_error *error)
{
    struct index_pass *pass = context;
    struct iotide_log_entry log = {.path = path, .stamp = stamp};
    int current = pass->options->again ? 0 : iotide_store_is_current(pass->store, &log, error);
    if (current < 0)
        return -1;
    report_log_problem(pass, &log);
    if (!pass->pool) {
        if (!current)
            fwrite(path, strlen(path) + 1, 1, pass->options->pending);
        return tick(pass, error);
    }
    if (!current && iotide_pool_add(pass->pool, path, stamp, error) < 0)
        return -1;
    return iotide_now_s() - pass->collected_at > 0.1 ? iotide_pool_collect(pass->pool, false, error)
                                                     : 0;
}

/* For a log, only the directory part is resolved. A symlink to a log thus gets the same path
 * whether it is named directly or found by the walk. */
static char *absolute(const char *path, bool is_directory)
{
    const char *name = iotide_base_name(path);
    if (is_directory)
        return realpath(path, NULL);
    char *given = name > path ? strndup(path, (size_t)(name - path)) : strdup("."),
         *directory = given ? realpath(given, NULL) : NULL, *whole = NULL;
    if (directory && asprintf(&whole, "%s/%s", directory[1] ? directory : "", name) < 0)
        whole = NULL;
    free(given);
    free(directory);
    return whole;
}

/* Whether walking another of the directories reaches `root`. The walk skips hidden names, and of
 * two equal directories only the first is walked. */
static bool is_covered(char *const *directories, size_t count, const char *root)
{
    bool is_later = false;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(directories[i]);
        if (directories[i] == root)
            is_later = true;
        else if (strncmp(root, directories[i], length) == 0 &&
                 (root[length] ? root[length] == '/' && !strstr(root + length, "/.") : !is_later))
            return true;
    }
    return false;
}

/* Sets `roots` to the absolute paths, with NULL for each that is missing. Lists the directories
 * among them in `directories`, and returns their number. */
static size_t find_roots(struct index_pass *pass, char **roots, char **directories)
{
    size_t count = 0;
    for (size_t i = 0; i < pass->options->path_count; i++) {
        const char *given = pass->options->paths[i];
        struct iotide_error problem;
        struct stat status;
        if (stat(given, &status) < 0 || !(roots[i] = absolute(given, S_ISDIR(status.st_mode)))) {
            iotide_error_set_errno(&problem, given, "open");
            report_walk_error(pass, &problem);
        } else if (S_ISDIR(status.st_mode)) {
            directories[count++] = roots[i];
        }
    }
    return count;
}

static int scan(struct index_pass *pass, struct iotide_error *error)
{
    size_t count = pass->options->path_count;
    char **roots = calloc(2 * count, sizeof *roots);
    if (!roots)
        return iotide_fail_memory(error);
    char **directories = roots + count;
    size_t directory_count = find_roots(pass, roots, directories);
    struct iotide_walker walker = {visit, report_walk_error, pass};
    int result = 0;
    for (size_t i = 0; result == 0 && i < count; i++)
        if (roots[i] && !is_covered(directories, directory_count, roots[i]))
            result = iotide_walk(roots[i], &walker, error);
    if (result == 0 && pass->pool)
        result = iotide_pool_collect(pass->pool, true, error);
    for (size_t i = 0; result == 0 && i < directory_count; i++)
        result = iotide_store_mark_gone(pass->store, directories[i], iotide_log_is_gone, error);
    for (size_t i = 0; i < count; i++)
        free(roots[i]);
    free(roots);
    return result;
}

static int merge(struct index_pass *pass, struct iotide_error *error)
{
    for (size_t i = 0; i < pass->options->path_count; i++)
        if (iotide_store_merge(pass->store, pass->options->paths[i], error) < 0 ||
            iotide_store_commit(pass->store, error) < 0 || tick(pass, error) < 0)
            return -1;
    return 0;
}

int iotide_index(const char *database, const struct iotide_index_options *options,
                 struct iotide_index_tally *tally, struct iotide_error *error)
{
    *tally = (struct iotide_index_tally){0};
    struct index_pass pass = {.options = options, .tally = tally, .began_at = iotide_now_s()};
    struct iotide_pool_plan plan = {options->readers, options->timeout_s, take, tick, &pass};
    if (!options->are_databases && !options->pending && !(pass.pool = iotide_pool_new(&plan)))
        return iotide_fail_memory(error);
    bool done = (pass.store = iotide_store_open(database, tally, error)) &&
                (options->are_databases ? merge(&pass, error) : scan(&pass, error)) == 0 &&
                (!options->prune || iotide_store_prune(pass.store, error) == 0) &&
                iotide_store_job_count(pass.store, &tally->jobs, error) == 0 &&
                iotide_store_commit(pass.store, error) == 0;
    iotide_store_close(pass.store);
    tally->seconds = iotide_now_s() - pass.began_at;
    iotide_pool_free(pass.pool);
    return done ? 0 : -1;
}
