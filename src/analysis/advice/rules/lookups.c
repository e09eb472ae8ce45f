/* lookups.c: two rules about calls on names, which move no data.
 *
 * metadata-storm fires at 1,000 calls such as stat, access and unlink, beyond those that go with an
 * open. `calls` holds them, and `base` those that repeat a name in the same process.
 *
 * failed-lookups fires at 500 calls that fail with ENOENT or ENOTDIR, which `calls` holds. Neither
 * rule uses `bytes`.
 */
#include "analysis/advice/rules.h"
#include "base/fixed_text.h"

enum { LEAST_QUERIES = 1000, LEAST_FAILURES = 500 };
/* The share assumed saved of a name's first query, which may be needed. Repeats are saved in
 * full, because the program could cache the answer. */
static const double FIRST_QUERY_SHARE = 0.5;

bool iotide_is_python_module(const struct iotide_file_stats *file)
{
    const char *name = file->object->name;
    return iotide_ends_with(name, ".py") || iotide_ends_with(name, ".pyc") ||
           strstr(name, "/site-packages") || strstr(name, "/lib/python");
}

static void examine_storm(struct iotide_rule_state *state, const struct iotide_file_stats *file)
{
    for (size_t i = 0; i < file->layer_count; i++) {
        const struct iotide_file_layer_stats *stats = &file->layers[i];
        if (stats->layer != IOTIDE_LAYER_POSIX && stats->layer != IOTIDE_LAYER_DFS &&
            !iotide_layer_is_by_request(stats->layer))
            continue;
        struct iotide_metadata_calls calls = iotide_metadata_calls(stats);
        if (!(calls.queries > 0))
            continue;
        bool is_one_name = file->object->kind == IOTIDE_OBJECT_FILE ||
                           file->object->kind == IOTIDE_OBJECT_DIRECTORY;
        double repeats = is_one_name ? iotide_max(0, calls.queries - (double)stats->users) : 0;
        struct iotide_rule_cost cost = {.calls = calls.queries, .base = repeats};
        iotide_cost_share(&cost, IOTIDE_METADATA,
                          (repeats + (calls.queries - repeats) * FIRST_QUERY_SHARE) / calls.weight);
        iotide_attribute(state, file, stats, &cost);
    }
}

static void conclude_storm(struct iotide_rule_state *state, const struct iotide_file_stats *worst,
                           struct iotide_finding *finding)
{
    if (state->calls < LEAST_QUERIES)
        return;
    const struct iotide_file_layer_stats *stats = iotide_stats_in(worst, state->top_files[0].layer);
    double changes = iotide_stats_count(stats, IOTIDE_COUNTER_UNLINKS) +
                     iotide_stats_count(stats, IOTIDE_COUNTER_MKDIRS) +
                     iotide_stats_count(stats, IOTIDE_COUNTER_RMDIRS) +
                     iotide_stats_count(stats, IOTIDE_COUNTER_RENAME_SOURCES) +
                     iotide_stats_count(stats, IOTIDE_COUNTER_LINKS) +
                     iotide_stats_count(stats, IOTIDE_COUNTER_MKNODS);
    double half = state->top_files[0].cost.calls / 2;
    bool is_locks = iotide_stats_count(stats, IOTIDE_COUNTER_LOCKS) >= half;
    bool is_attributes = iotide_stats_count(stats, IOTIDE_COUNTER_SETATTRS) +
                             iotide_stats_count(stats, IOTIDE_COUNTER_XATTRS) >=
                         half;
    bool is_by_request = iotide_layer_is_by_request(stats->layer);
    finding->evidence = iotide_advice_printf(
        state->context, "There were %s %s on %s%s.", iotide_rough_count(state->calls).text,
        is_by_request   ? "calls such as HEAD, DELETE and stat"
        : is_locks      ? "calls such as flock and fcntl's locks"
        : is_attributes ? "calls such as chmod, chown, utime and getxattr"
                        : "calls such as stat, access, mkdir and unlink",
        iotide_files_str(state), is_by_request ? "" : ", besides those that go with an open");
    if (state->base > 0)
        finding->evidence = iotide_advice_printf(
            state->context, "%s %s were on a name that the process had used before.",
            finding->evidence, iotide_rough_count(state->base).text);
    if (is_by_request)
        finding->action =
            "Take names and sizes from one listing and keep them, and delete in batches.";
    else if (is_locks)
        finding->action = "Hold each lock over more work, as with one transaction for many rows.";
    else if (is_attributes)
        finding->action =
            "Copy or set only the attributes that are needed, or move the files as one archive.";
    else if (changes >= state->top_files[0].cost.calls / 4)
        finding->action = "Make and remove fewer names: keep scratch data in a few files that are "
                          "used again, or in memory.";
    else if (iotide_is_python_module(worst))
        finding->action = "Each import asks about the folders on sys.path and the module's source: "
                          "import less, and shorten PYTHONPATH.";
    else if (state->base >= state->calls / 2)
        finding->action = "Ask once and keep the answer. To wait for a file, use inotify or sleep "
                          "between tries.";
    else if (state->context->processes->rank_count > 1)
        finding->action = "Let one rank walk or make the tree, and broadcast what it finds.";
    else
        finding->action = "Take each entry's type from the listing (d_type, os.scandir), or keep "
                          "an index of the tree in one file.";
}

/* A failed remote request is timed under the activity that it asked for, not under metadata, so
 * the failures get a share of every activity. */
static void add_failed_requests_share(struct iotide_rule_cost *cost,
                                      const struct iotide_file_stats *file,
                                      const struct iotide_file_layer_stats *stats)
{
    double requests =
        iotide_max(cost->calls, (double)stats->usage.metrics[IOTIDE_OPERATIONS]) +
        iotide_max(0, (double)iotide_usage_bytes(&stats->usage)) / iotide_call_bytes(file);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        if (stats->usage.seconds[i] > 0)
            iotide_cost_share(cost, i, cost->calls / requests);
}

static void examine_failures(struct iotide_rule_state *state, const struct iotide_file_stats *file)
{
    for (size_t i = 0; i < file->layer_count; i++) {
        const struct iotide_file_layer_stats *stats = &file->layers[i];
        if (stats->layer == IOTIDE_LAYER_POSIX && stats->usage.metrics[IOTIDE_ERRORS] < 0)
            state->blind_spot = "the input does not count failed calls";
        if (!iotide_layer_is_storage(stats->layer) || stats->usage.metrics[IOTIDE_ERRORS] <= 0)
            continue;
        struct iotide_rule_cost cost = {
            .calls = iotide_stats_count(stats, IOTIDE_COUNTER_FAILED_ENOENT) +
                     iotide_stats_count(stats, IOTIDE_COUNTER_FAILED_ENOTDIR)};
        if (cost.calls > 0 && iotide_layer_is_by_request(stats->layer))
            add_failed_requests_share(&cost, file, stats);
        else if (cost.calls > 0)
            iotide_cost_share(&cost, IOTIDE_METADATA,
                              cost.calls / iotide_metadata_calls(stats).weight);
        iotide_attribute(state, file, stats, &cost);
    }
}

static void conclude_failures(struct iotide_rule_state *state,
                              const struct iotide_file_stats *worst, struct iotide_finding *finding)
{
    if (state->calls < LEAST_FAILURES)
        return;
    finding->evidence =
        iotide_advice_printf(state->context, "%s look-ups of %s found no such file (ENOENT).",
                             iotide_rough_count(state->calls).text, iotide_files_str(state));
    if (iotide_layer_is_by_request(state->top_files[0].layer)) {
        finding->action =
            "List the folder or prefix once, and ask only for the objects that it has.";
        return;
    }
    finding->action =
        iotide_is_python_module(worst) || strstr(state->context->job->command, "python")
            ? "If these are imports, shorten PYTHONPATH, let Python keep its bytecode (python -m "
              "compileall), or pack the modules into one zip file or container image. Otherwise "
              "list the folder once in place of probing for names."
            : "Shorten the search path and put the folder that has the files first, or list each "
              "folder once in place of probing for names.";
}

const struct iotide_rule iotide_rule_metadata_storm = {examine_storm, conclude_storm};
const struct iotide_rule iotide_rule_failed_lookups = {examine_failures, conclude_failures};
