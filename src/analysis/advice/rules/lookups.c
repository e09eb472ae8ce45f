/* lookups.c: calls on names that move no data: a storm of them, and those that find nothing. */
#include "analysis/advice/rules.h"
#include "base/fixed_text.h"

enum { LEAST_QUERIES = 1000, LEAST_FAILURES = 500 };
/* A name's first query may be needed. Its repeats can be answered from memory. */
static const double FIRST_QUERY_SHARE = 0.5;

bool iotide_is_python_module(const struct iotide_surveyed_file *file)
{
    const char *name = file->object->name;
    return iotide_ends_with(name, ".py") || iotide_ends_with(name, ".pyc") ||
           strstr(name, "/site-packages") || strstr(name, "/lib/python");
}

static void examine_storm(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    for (size_t i = 0; i < file->use_count; i++) {
        const struct iotide_use *use = &file->uses[i];
        if (use->layer != IOTIDE_LAYER_POSIX && use->layer != IOTIDE_LAYER_DFS &&
            !iotide_is_by_request(use->layer))
            continue;
        struct iotide_metadata_calls calls = iotide_metadata_calls(use);
        if (!(calls.queries > 0))
            continue;
        bool is_one_name = file->object->kind == IOTIDE_OBJECT_FILE ||
                           file->object->kind == IOTIDE_OBJECT_DIRECTORY;
        double repeats = is_one_name ? iotide_max(0, calls.queries - (double)use->users) : 0;
        struct iotide_charge charge = {.calls = calls.queries, .base = repeats};
        iotide_charge_share(&charge, IOTIDE_METADATA,
                            (repeats + (calls.queries - repeats) * FIRST_QUERY_SHARE) /
                                calls.weight);
        iotide_blame(found, file, use, &charge);
    }
}

static void conclude_storm(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                           struct iotide_finding *finding)
{
    if (found->calls < LEAST_QUERIES)
        return;
    const struct iotide_use *use = iotide_use_in(worst, found->suspects[0].layer);
    double changes = iotide_use_count(use, IOTIDE_CLUE_UNLINKS) +
                     iotide_use_count(use, IOTIDE_CLUE_MKDIRS) +
                     iotide_use_count(use, IOTIDE_CLUE_RMDIRS) +
                     iotide_use_count(use, IOTIDE_CLUE_RENAME_SOURCES);
    bool is_by_request = iotide_is_by_request(use->layer);
    finding->evidence = iotide_words(
        found->inquiry, "There were %s %s on %s%s.", iotide_rough_count(found->calls).text,
        is_by_request ? "calls such as HEAD, DELETE and stat"
                      : "calls such as stat, access, mkdir and unlink",
        iotide_files_words(found), is_by_request ? "" : ", besides those that go with an open");
    if (found->base > 0)
        finding->evidence =
            iotide_words(found->inquiry, "%s %s were on a name that the process had used before.",
                         finding->evidence, iotide_rough_count(found->base).text);
    if (is_by_request)
        finding->action =
            "Take names and sizes from one listing and keep them, and delete in batches.";
    else if (changes >= found->suspects[0].charge.calls / 4)
        finding->action = "Make and remove fewer names: keep scratch data in a few files that are "
                          "used again, or in memory.";
    else if (iotide_is_python_module(worst))
        finding->action = "Each import asks about the folders on sys.path and the module's source: "
                          "import less, and shorten PYTHONPATH.";
    else if (found->base >= found->calls / 2)
        finding->action = "Ask once and keep the answer. To wait for a file, use inotify or sleep "
                          "between tries.";
    else if (found->inquiry->lanes.rank_count > 1)
        finding->action = "Let one rank walk or make the tree, and broadcast what it finds.";
    else
        finding->action = "Take each entry's type from the listing (d_type, os.scandir), or keep "
                          "an index of the tree in one file.";
}

/* A request that fails is timed as what it asked for, among those that moved bytes. */
static void charge_failed_requests(struct iotide_charge *charge,
                                   const struct iotide_surveyed_file *file,
                                   const struct iotide_use *use)
{
    double requests =
        iotide_max(charge->calls, (double)use->usage.metrics[IOTIDE_OPERATIONS]) +
        iotide_max(0, (double)iotide_usage_bytes(&use->usage)) / iotide_call_bytes(file);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        if (use->usage.seconds[i] > 0)
            iotide_charge_share(charge, i, charge->calls / requests);
}

static void examine_failures(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    for (size_t i = 0; i < file->use_count; i++) {
        const struct iotide_use *use = &file->uses[i];
        if (use->layer == IOTIDE_LAYER_POSIX && use->usage.metrics[IOTIDE_ERRORS] < 0)
            found->blind = "the input does not count failed calls";
        if (!iotide_is_storage(use) || use->usage.metrics[IOTIDE_ERRORS] <= 0)
            continue;
        struct iotide_charge charge = {.calls = iotide_use_count(use, IOTIDE_CLUE_FAILED_ENOENT) +
                                                iotide_use_count(use, IOTIDE_CLUE_FAILED_ENOTDIR)};
        if (charge.calls > 0 && iotide_is_by_request(use->layer))
            charge_failed_requests(&charge, file, use);
        else if (charge.calls > 0)
            iotide_charge_share(&charge, IOTIDE_METADATA,
                                charge.calls / iotide_metadata_calls(use).weight);
        iotide_blame(found, file, use, &charge);
    }
}

static void conclude_failures(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                              struct iotide_finding *finding)
{
    if (found->calls < LEAST_FAILURES)
        return;
    finding->evidence =
        iotide_words(found->inquiry, "%s look-ups of %s found no such file (ENOENT).",
                     iotide_rough_count(found->calls).text, iotide_files_words(found));
    if (iotide_is_by_request(found->suspects[0].layer)) {
        finding->action =
            "List the folder or prefix once, and ask only for the objects that it has.";
        return;
    }
    finding->action =
        iotide_is_python_module(worst) || strstr(found->inquiry->job->command, "python")
            ? "If these are imports, shorten PYTHONPATH, let Python keep its bytecode (python -m "
              "compileall), or pack the modules into one zip file or container image. Otherwise "
              "list the folder once in place of probing for names."
            : "Shorten the search path and put the folder that has the files first, or list each "
              "folder once in place of probing for names.";
}

const struct iotide_rule iotide_rule_metadata_storm = {examine_storm, conclude_storm};
const struct iotide_rule iotide_rule_failed_lookups = {examine_failures, conclude_failures};
