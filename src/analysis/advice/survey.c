#include "analysis/advice/survey.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/holders.h"
#include "base/error.h"
#include "base/fixed_text.h"

/* Types of file system, by their beginnings, on which a call may cross the network. */
static const char *const REMOTE_TYPES[] = {
    "lustre", "gpfs", "nfs", "beegfs", "ceph", "panfs",  "pvfs",     "dvs",     "fuse.",
    "wekafs", "cifs", "smb", "afs",    "9p",   "bglock", "orangefs", "virtiofs"};

/* Parts of the names of the files that MPI libraries keep their shared memory and sessions in. */
static const char *const MPI_NAMES[] = {
    "/dev/shm/mpich_", "/dev/shm/ucx_",     "/dev/shm/vader_segment", "/dev/shm/sm_segment",
    "/dev/shm/psm",    "/dev/shm/open_mpi", "/dev/shm/Intel_MPI",     "/tmp/ompi.",
    "/tmp/prte.",      "/tmp/pmix"};

static bool starts_with_any(const char *text, const char *const *beginnings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (iotide_starts_with(text, beginnings[i]))
            return true;
    return false;
}

static bool is_named_by_mpi(const char *name)
{
    return (iotide_starts_with(name, "/dev/") || iotide_starts_with(name, "/tmp/")) &&
           starts_with_any(name, MPI_NAMES, IOTIDE_COUNT_OF(MPI_NAMES));
}

/* A name that only a diskless node's root matches is a link into one of its real file systems. */
static void find_media(const struct iotide_job *job, uint8_t *media)
{
    bool any_remote = false;
    for (size_t i = 0; i < job->mounts.count; i++) {
        bool is_remote =
            starts_with_any(job->mounts.items[i].type, REMOTE_TYPES, IOTIDE_COUNT_OF(REMOTE_TYPES));
        media[i] = is_remote ? IOTIDE_MEDIUM_REMOTE : IOTIDE_MEDIUM_LOCAL;
        any_remote |= is_remote;
    }
    for (size_t i = 0; any_remote && i < job->mounts.count; i++) {
        const struct iotide_mount *mount = &job->mounts.items[i];
        if (strcmp(mount->path, "/") == 0 &&
            (strcmp(mount->type, "overlay") == 0 || strcmp(mount->type, "rootfs") == 0))
            media[i] = IOTIDE_MEDIUM_REMOTE;
    }
}

static bool is_surveyed(enum iotide_layer layer)
{
    enum iotide_layer_role role = iotide_layer_role(layer);
    return role == IOTIDE_ROLE_STORAGE || role == IOTIDE_ROLE_LIBRARY ||
           layer == IOTIDE_LAYER_LUSTRE;
}

static bool names_datasets(enum iotide_layer layer)
{
    return layer == IOTIDE_LAYER_H5D || layer == IOTIDE_LAYER_PNETCDF_VAR;
}

/* Sets `holders` for each dataset whose file the job has. */
static int find_holders(const struct iotide_survey *survey, enum iotide_layer layer,
                        uint32_t *holders)
{
    const struct iotide_job *job = survey->job;
    const struct iotide_layer_view *view = survey->views[layer];
    const struct iotide_column *ids = view->clues[IOTIDE_CLUE_FILE_REC_ID];
    struct iotide_map files = {0};
    int result = 0;
    for (enum iotide_layer below = 0; result == 0 && below < IOTIDE_LAYER_COUNT; below++)
        if (survey->views[below] && !names_datasets(below))
            result = iotide_index_files(job, below, &files);
    for (size_t row = 0; result == 0 && row < view->table->row_count; row++) {
        uint32_t object = iotide_table_object(view->table, row);
        uint32_t file = iotide_holder_of(&files, job->objects.items[object].name);
        if (file == IOTIDE_NONE && ids)
            file = iotide_map_get(&job->object_by_id, (uint64_t)iotide_column_get(ids, row));
        if (file != IOTIDE_NONE)
            holders[object] = file + 1;
    }
    iotide_map_free(&files);
    return result;
}

static uint32_t file_of_row(const struct iotide_survey *survey, const uint32_t *holders,
                            enum iotide_layer layer, size_t row)
{
    uint32_t object = iotide_table_object(&survey->job->layers[layer], row);
    return names_datasets(layer) && holders[object] ? holders[object] - 1 : object;
}

/* A counting sort, which keeps a file's rows in the order of their layers. */
static int sort_rows(struct iotide_survey *survey, const uint32_t *holders)
{
    const struct iotide_job *job = survey->job;
    uint32_t *starts = survey->starts;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        for (size_t row = 0; survey->views[layer] && row < job->layers[layer].row_count; row++)
            starts[file_of_row(survey, holders, layer, row) + 2]++;
    for (size_t i = 0; i < job->objects.count; i++)
        starts[i + 2] += starts[i + 1];
    survey->rows = calloc((size_t)starts[job->objects.count + 1] + 1, sizeof *survey->rows);
    if (!survey->rows)
        return -1;
    for (enum iotide_layer layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        for (uint32_t row = 0; survey->views[layer] && row < job->layers[layer].row_count; row++)
            survey->rows[starts[file_of_row(survey, holders, layer, row) + 1]++] =
                (struct iotide_row_place){layer, row};
    return 0;
}

int iotide_survey_of(const struct iotide_job *job, struct iotide_survey *survey)
{
    *survey = (struct iotide_survey){.job = job,
                                     .starts = calloc(job->objects.count + 2, sizeof(uint32_t)),
                                     .media = malloc(job->mounts.count + 1)};
    uint32_t *holders = calloc(job->objects.count + 1, sizeof *holders);
    bool enough = survey->starts && survey->media && holders;
    if (enough)
        find_media(job, survey->media);
    for (enum iotide_layer layer = 0; enough && layer < IOTIDE_LAYER_COUNT; layer++)
        if (job->layers[layer].row_count && is_surveyed(layer))
            enough = (survey->views[layer] = iotide_layer_view_of(job, layer)) != NULL;
    for (enum iotide_layer layer = 0; enough && layer < IOTIDE_LAYER_COUNT; layer++)
        if (survey->views[layer] && names_datasets(layer))
            enough = find_holders(survey, layer, holders) == 0;
    enough = enough && sort_rows(survey, holders) == 0;
    free(holders);
    return enough ? 0 : -1;
}

void iotide_survey_free(struct iotide_survey *survey)
{
    for (size_t layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        free(survey->views[layer]);
    free(survey->rows);
    free(survey->starts);
    free(survey->media);
}

/* Layers that are called side by side, and never by one another, have the same tier. */
static enum iotide_layer tier_of(enum iotide_layer layer)
{
    if (iotide_layer_role(layer) == IOTIDE_ROLE_STORAGE)
        return IOTIDE_LAYER_POSIX;
    if (layer == IOTIDE_LAYER_H5D)
        return IOTIDE_LAYER_H5F;
    return layer == IOTIDE_LAYER_PNETCDF_VAR ? IOTIDE_LAYER_PNETCDF_FILE : layer;
}

static double seconds_in(const struct iotide_column *column, size_t row)
{
    double seconds = iotide_column_get_double_or(column, row, 0);
    return seconds > 0 && isfinite(seconds) ? seconds : 0;
}

static double seconds_of_row(const struct iotide_layer_view *view, size_t row)
{
    double seconds = seconds_in(view->reader.wait_seconds, row);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        seconds += seconds_in(view->reader.seconds[i], row);
    return seconds;
}

/* A call takes at least as long as those beneath it, so the tier with most time is outermost. */
static enum iotide_layer outermost_tier(const struct iotide_survey *survey, uint32_t object)
{
    const struct iotide_row_place *first = &survey->rows[survey->starts[object]];
    const struct iotide_row_place *end = &survey->rows[survey->starts[object + 1]];
    enum iotide_layer top = tier_of((enum iotide_layer)first->layer);
    if (first->layer == end[-1].layer)
        return top;
    double seconds[IOTIDE_LAYER_COUNT] = {0};
    for (const struct iotide_row_place *place = first; place < end; place++) {
        enum iotide_layer tier = tier_of((enum iotide_layer)place->layer);
        seconds[tier] += seconds_of_row(survey->views[place->layer], place->row);
        top = seconds[tier] > seconds[top] ? tier : top;
    }
    return top;
}

static void find_top_and_bottom(struct iotide_surveyed_file *file)
{
    static const enum iotide_layer DOWNWARDS[] = {IOTIDE_LAYER_H5D, IOTIDE_LAYER_PNETCDF_VAR,
                                                  IOTIDE_LAYER_MPIIO, IOTIDE_LAYER_DFS};
    const struct iotide_use *top = NULL;
    for (size_t i = 0; !top && file->use_count > 1 && i < IOTIDE_COUNT_OF(DOWNWARDS); i++) {
        top = iotide_use_in(file, DOWNWARDS[i]);
        top = top && iotide_usage_bytes(&top->usage) > 0 ? top : NULL;
    }
    file->bottom = file->library = NULL;
    for (struct iotide_use *use = file->uses; use < file->uses + file->use_count; use++) {
        bool is_storage = iotide_is_storage(use);
        use->is_topmost = top ? top == use : file->use_count == 1 || is_storage;
        if (use->is_topmost && !is_storage)
            file->library = use;
        if (is_storage && (!file->bottom || iotide_usage_bytes(&use->usage) >
                                                iotide_usage_bytes(&file->bottom->usage)))
            file->bottom = use;
    }
}

static bool is_remote_layer(enum iotide_layer layer)
{
    return layer == IOTIDE_LAYER_LUSTRE || layer == IOTIDE_LAYER_DFS ||
           layer == IOTIDE_LAYER_DAOS || iotide_is_by_request(layer);
}

static int64_t users_of(const struct iotide_survey *survey, const struct iotide_row_place *place)
{
    bool is_folded =
        iotide_table_process(&survey->job->layers[place->layer], place->row) == IOTIDE_NONE;
    return is_folded && survey->job->rank_count > 0 ? survey->job->rank_count : 1;
}

static void add_row(const struct iotide_survey *survey, const struct iotide_row_place *place,
                    struct iotide_surveyed_file *file)
{
    const struct iotide_layer_view *view = survey->views[place->layer];
    struct iotide_usage usage = iotide_usage_of_row(&view->reader, place->row);
    if (!file->use_count || file->uses[file->use_count - 1].view != view)
        file->uses[file->use_count++] = (struct iotide_use){
            .layer = (enum iotide_layer)place->layer, .view = view, .rows = place, .usage = usage};
    else
        iotide_usage_add(&file->uses[file->use_count - 1].usage, &usage);
    struct iotide_use *use = &file->uses[file->use_count - 1];
    use->row_count++;
    use->users = iotide_known_sum(use->users, users_of(survey, place));
}

static void measure(struct iotide_use *use)
{
    use->opens = (double)use->usage.metrics[IOTIDE_OPENS];
    if (!use->view->clues[IOTIDE_CLUE_CLOSES])
        use->opens -= iotide_use_count(use, IOTIDE_CLUE_DUPS) +
                      iotide_use_count(use, IOTIDE_CLUE_FILENOS) +
                      iotide_use_count(use, IOTIDE_CLUE_FDOPENS);
    use->opens = iotide_max(0, use->opens);
    for (size_t way = 0; way < IOTIDE_DIRECTION_COUNT; way++) {
        double buffered = iotide_use_sum(use, iotide_clue_for(IOTIDE_CLUE_BUFFER_READS, way));
        int64_t last = iotide_use_most(use, iotide_clue_for(IOTIDE_CLUE_MAX_BYTE_READ, way));
        use->transfers[way] = buffered >= 0 ? buffered : iotide_use_calls(use, way);
        use->extents[way] = last < 0 ? IOTIDE_UNKNOWN : (double)last + 1;
    }
}

bool iotide_survey_file(const struct iotide_survey *survey, uint32_t object,
                        struct iotide_surveyed_file *file)
{
    file->index = object;
    file->object = &survey->job->objects.items[object];
    file->use_count = 0;
    file->layout = NULL;
    /* With no mount to go by, a parallel job's files are most likely on a parallel file system. */
    if (file->object->mount != IOTIDE_NONE)
        file->medium = (enum iotide_medium)survey->media[file->object->mount];
    else if (survey->job->rank_count > 1 && !survey->job->ranks_are_processes)
        file->medium = IOTIDE_MEDIUM_REMOTE;
    else
        file->medium = IOTIDE_MEDIUM_LOCAL;
    for (uint32_t at = survey->starts[object]; at < survey->starts[object + 1]; at++) {
        const struct iotide_row_place *place = &survey->rows[at];
        if (is_remote_layer((enum iotide_layer)place->layer))
            file->medium = IOTIDE_MEDIUM_REMOTE;
        if (place->layer == IOTIDE_LAYER_LUSTRE)
            file->layout = place;
        else
            add_row(survey, place, file);
    }
    if (!file->use_count)
        return false;
    file->belongs_to_mpi = survey->job->rank_count > 0 && !survey->job->ranks_are_processes &&
                           is_named_by_mpi(file->object->name);
    enum iotide_layer top = outermost_tier(survey, object);
    for (size_t i = 0; i < file->use_count; i++)
        file->uses[i].is_outermost = tier_of(file->uses[i].layer) == top;
    find_top_and_bottom(file);
    for (size_t i = 0; i < file->use_count; i++)
        measure(&file->uses[i]);
    return true;
}

struct iotide_use iotide_use_of_row(const struct iotide_survey *survey,
                                    const struct iotide_use *use, size_t at)
{
    struct iotide_use one = *use;
    if (use->row_count == 1)
        return one;
    one.rows += at;
    one.row_count = 1;
    one.users = users_of(survey, one.rows);
    one.usage = iotide_usage_of_row(&use->view->reader, one.rows->row);
    measure(&one);
    return one;
}

const struct iotide_use *iotide_use_in(const struct iotide_surveyed_file *file,
                                       enum iotide_layer layer)
{
    for (size_t i = 0; i < file->use_count; i++)
        if (file->uses[i].layer == layer)
            return &file->uses[i];
    return NULL;
}

int64_t iotide_use_cell(const struct iotide_use *use, size_t at, enum iotide_clue clue)
{
    const struct iotide_column *column = use->view->clues[clue];
    return iotide_column_get_or(column, use->rows[at].row, IOTIDE_UNKNOWN);
}

int64_t iotide_use_column_sum(const struct iotide_use *use, const struct iotide_column *column)
{
    int64_t sum = IOTIDE_UNKNOWN;
    for (size_t at = 0; column && at < use->row_count; at++)
        sum = iotide_known_sum(sum, iotide_column_get(column, use->rows[at].row));
    return sum;
}

int64_t iotide_use_most(const struct iotide_use *use, enum iotide_clue clue)
{
    int64_t most = IOTIDE_UNKNOWN;
    for (size_t at = 0; at < use->row_count; at++) {
        int64_t cell = iotide_use_cell(use, at, clue);
        most = cell > most ? cell : most;
    }
    return most;
}

/* Of a folded row, the slowest rank gets its known part of `seconds`, and the others the rest. */
static int charge_row(const struct iotide_layer_view *view, uint32_t row, double seconds,
                      const struct iotide_lanes *lanes, struct iotide_load *load)
{
    if (!(seconds > 0))
        return 0;
    uint32_t process = iotide_table_process(view->table, row);
    if (process != IOTIDE_NONE)
        return iotide_load_add(lanes, load, process, seconds);
    const struct iotide_column *ranks = view->clues[IOTIDE_CLUE_SLOWEST_RANK];
    double slowest_s = seconds_in(view->clues[IOTIDE_CLUE_F_SLOWEST_RANK_TIME], row);
    int64_t rank = ranks && slowest_s > 0 ? iotide_column_get(ranks, row) : IOTIDE_UNKNOWN;
    return iotide_load_spread(lanes, load, seconds, rank,
                              seconds * (slowest_s / seconds_of_row(view, row)));
}

int iotide_survey_time(const struct iotide_survey *survey, const struct iotide_lanes *lanes,
                       struct iotide_load *load)
{
    for (uint32_t object = 0; object < survey->job->objects.count; object++) {
        uint32_t at = survey->starts[object], end = survey->starts[object + 1];
        if (at == end)
            continue;
        for (enum iotide_layer top = outermost_tier(survey, object); at < end; at++) {
            struct iotide_row_place place = survey->rows[at];
            const struct iotide_layer_view *view = survey->views[place.layer];
            if (tier_of((enum iotide_layer)place.layer) == top &&
                charge_row(view, place.row, seconds_of_row(view, place.row), lanes, load) < 0)
                return -1;
        }
    }
    return 0;
}

double iotide_use_charge(const struct iotide_use *use, const double shares[IOTIDE_ACTIVITY_COUNT],
                         const struct iotide_lanes *lanes, struct iotide_load *load)
{
    const struct iotide_usage_reader *reader = &use->view->reader;
    double charged_s = 0;
    for (size_t at = 0; at < use->row_count; at++) {
        uint32_t row = use->rows[at].row;
        double seconds = seconds_in(reader->wait_seconds, row) * shares[IOTIDE_METADATA];
        for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
            seconds += shares[i] > 0 ? seconds_in(reader->seconds[i], row) * shares[i] : 0;
        if (charge_row(use->view, row, seconds, lanes, load) < 0)
            return -1;
        charged_s += seconds;
    }
    return charged_s;
}
