/* opens.c: too many opens: of very many small files, or of the same files again and again. */
#include "analysis/advice/rules.h"

enum {
    LEAST_FILES = 200,
    LEAST_OPENS = 500,
    LOCAL_LIMIT = 64 * IOTIDE_KIB,
    REMOTE_LIMIT = IOTIDE_MIB,
    LEAST_OPENS_A_PROCESS = 10,
    LEAST_REOPENS = 100,
};

/* One record for a folder's files. Those of /proc, /etc and the like cannot be packed. */
static bool holds_many(const struct iotide_surveyed_file *file)
{
    const struct iotide_object *object = file->object;
    return object->kind == IOTIDE_OBJECT_FOLDED ||
           (object->kind == IOTIDE_OBJECT_SYSTEM &&
            (strcmp(object->name, "/usr") == 0 || strcmp(object->name, "/opt") == 0 ||
             strcmp(object->name, "/var") == 0));
}

/* A request for a whole object stands for an open. One for a range says nothing of its size. */
static double opens_of(const struct iotide_use *use)
{
    if (!iotide_is_by_request(use->layer))
        return use->opens;
    return iotide_reads_ranges(use) ? 0
                                    : iotide_max(0, use->transfers[IOTIDE_READING]) +
                                          iotide_max(0, use->transfers[IOTIDE_WRITING]);
}

static void examine_small_files(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = file->bottom;
    bool is_many = holds_many(file);
    if (!use || (!is_many && file->object->kind != IOTIDE_OBJECT_FILE))
        return;
    double opens = opens_of(use), bytes = (double)iotide_usage_bytes(&use->usage);
    if (opens < 1 || bytes <= 0)
        return;
    double size = iotide_max(use->extents[IOTIDE_READING], use->extents[IOTIDE_WRITING]);
    size = is_many || size < 0 ? bytes / opens : size;
    if (size > (file->medium == IOTIDE_MEDIUM_REMOTE ? REMOTE_LIMIT : LOCAL_LIMIT))
        return;
    struct iotide_charge charge = {.calls = opens, .base = is_many ? opens : 1};
    charge.bytes = size * charge.base;
    struct iotide_metadata_calls calls = iotide_metadata_calls(use);
    iotide_charge_share(&charge, IOTIDE_METADATA, calls.opening / calls.weight);
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++)
        if (iotide_use_bytes(use, way) > 0)
            iotide_charge_share(&charge, way,
                                iotide_spared_share(use, way,
                                                    iotide_min(2 * opens, use->transfers[way]),
                                                    iotide_call_bytes(file)));
    iotide_blame(found, file, use, &charge);
}

static void conclude_small_files(struct iotide_case *found,
                                 const struct iotide_surveyed_file *worst,
                                 struct iotide_finding *finding)
{
    if (found->base < LEAST_FILES || found->calls < LEAST_OPENS)
        return;
    /* A folder's record does not say how many files it stands for. */
    bool is_counted = found->base == (double)found->file_count;
    bool is_by_request = iotide_is_by_request(found->suspects[0].layer);
    finding->evidence = iotide_words(
        found->inquiry, "There were %s %s %s small files, for %s of data each on average.",
        iotide_rough_count(found->calls).text,
        is_by_request ? "requests and opens for" : "opens of",
        is_counted ? iotide_rough_count(found->base).text : "many",
        iotide_rough_size(found->bytes / found->base).text);
    if (found->file_count == 1)
        finding->evidence = iotide_words(found->inquiry, "%s They are %s.", finding->evidence,
                                         iotide_files_words(found));
    if (is_by_request)
        finding->action = "Pack them into objects of 8 MiB or more (tar shards or Parquet). Until "
                          "then, keep the connection open and make many requests at once.";
    else if (iotide_is_python_module(worst))
        finding->action = "These are Python's modules: import less, or pack the environment into "
                          "one zip file, or a container or squashfs image.";
    else if (found->inquiry->lanes.rank_count > 1 && found->activities >> IOTIDE_WRITING & 1)
        finding->action = "Write one shared file a step with MPI-IO or HDF5, or one file a node.";
    else
        finding->action = "Pack them into a few large files (tar shards, HDF5, SQLite or a "
                          "squashfs image), and go through those in order.";
}

static void examine_reopening(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    for (size_t i = 0; iotide_is_users_file(file) && i < file->use_count; i++) {
        const struct iotide_use *use = &file->uses[i];
        double users = (double)use->users;
        if (!use->is_outermost ||
            (double)use->usage.metrics[IOTIDE_OPENS] < users * LEAST_OPENS_A_PROCESS)
            continue;
        /* A name that was removed or renamed is another file when it is next opened. */
        double opens = use->opens - iotide_use_count(use, IOTIDE_CLUE_UNLINKS) -
                       iotide_use_count(use, IOTIDE_CLUE_RENAME_SOURCES);
        if (opens < users * LEAST_OPENS_A_PROCESS)
            continue;
        struct iotide_metadata_calls calls = iotide_metadata_calls(use);
        struct iotide_charge charge = {.calls = opens, .base = users};
        iotide_charge_share(&charge, IOTIDE_METADATA,
                            calls.opening / calls.weight * (1 - users / opens));
        iotide_blame(found, file, use, &charge);
    }
}

static void conclude_reopening(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                               struct iotide_finding *finding)
{
    (void)worst;
    enum iotide_layer layer = found->suspects[0].layer;
    if (found->calls - found->base < LEAST_REOPENS)
        return;
    finding->evidence =
        iotide_words(found->inquiry, "There were %s %s opens of %s, where %s would do.",
                     iotide_rough_count(found->calls).text, iotide_layer_name(layer),
                     iotide_files_words(found), iotide_rough_count(found->base).text);
    finding->action =
        layer == IOTIDE_LAYER_H5F || layer == IOTIDE_LAYER_H5D
            ? "Keep the file and its datasets open: each close drops HDF5's caches. Call H5Fflush "
              "where the data must be visible."
            : "Open the file once, outside the loop, and keep it open.";
}

const struct iotide_rule iotide_rule_small_files = {examine_small_files, conclude_small_files};
const struct iotide_rule iotide_rule_reopening = {examine_reopening, conclude_reopening};
