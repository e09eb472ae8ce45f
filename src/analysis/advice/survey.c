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

/* A call takes at least as long as those beneath it, so the tier with most time is outermost. */
static void mark_outermost(struct iotide_surveyed_file *file)
{
    double seconds[IOTIDE_LAYER_COUNT] = {0};
    enum iotide_layer top = tier_of(file->uses[0].layer);
    for (size_t i = 0; i < file->use_count; i++) {
        enum iotide_layer tier = tier_of(file->uses[i].layer);
        seconds[tier] += fmax(0, iotide_usage_seconds(&file->uses[i].usage));
        top = seconds[tier] > seconds[top] ? tier : top;
    }
    for (size_t i = 0; i < file->use_count; i++)
        file->uses[i].is_outermost = tier_of(file->uses[i].layer) == top;
}

static void mark_topmost(struct iotide_surveyed_file *file)
{
    static const enum iotide_layer DOWNWARDS[] = {IOTIDE_LAYER_H5D, IOTIDE_LAYER_PNETCDF_VAR,
                                                  IOTIDE_LAYER_MPIIO, IOTIDE_LAYER_DFS};
    const struct iotide_use *top = NULL;
    for (size_t i = 0; !top && file->use_count > 1 && i < IOTIDE_COUNT_OF(DOWNWARDS); i++) {
        top = iotide_use_in(file, DOWNWARDS[i]);
        top = top && iotide_usage_bytes(&top->usage) > 0 ? top : NULL;
    }
    for (size_t i = 0; i < file->use_count; i++)
        file->uses[i].is_topmost =
            top ? top == &file->uses[i] : file->use_count == 1 || iotide_is_storage(&file->uses[i]);
}

static bool is_remote_layer(enum iotide_layer layer)
{
    return layer == IOTIDE_LAYER_LUSTRE || layer == IOTIDE_LAYER_DFS ||
           layer == IOTIDE_LAYER_DAOS || layer == IOTIDE_LAYER_REMOTE_HTTP ||
           layer == IOTIDE_LAYER_REMOTE_HDFS;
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
    file->belongs_to_mpi =
        survey->job->rank_count > 0 && !survey->job->ranks_are_processes &&
        starts_with_any(file->object->name, MPI_NAMES, IOTIDE_COUNT_OF(MPI_NAMES));
    mark_outermost(file);
    mark_topmost(file);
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
    return column ? iotide_column_get(column, use->rows[at].row) : IOTIDE_UNKNOWN;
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

static double seconds_in(const struct iotide_column *column, size_t row)
{
    double seconds = column ? iotide_column_get_real(column, row) : 0;
    return seconds > 0 && isfinite(seconds) ? seconds : 0;
}

double iotide_use_charge(const struct iotide_use *use, const double shares[IOTIDE_ACTIVITY_COUNT],
                         const struct iotide_lanes *lanes, struct iotide_load *load)
{
    const struct iotide_layer_view *view = use->view;
    double charged_s = 0;
    for (size_t at = 0; at < use->row_count; at++) {
        uint32_t row = use->rows[at].row, process = iotide_table_process(view->table, row);
        double whole_s = seconds_in(view->reader.wait_seconds, row);
        double part_s = whole_s * shares[IOTIDE_METADATA];
        for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++) {
            double seconds = seconds_in(view->reader.seconds[i], row);
            whole_s += seconds;
            part_s += seconds * shares[i];
        }
        if (!(part_s > 0))
            continue;
        charged_s += part_s;
        if (process != IOTIDE_NONE) {
            if (iotide_load_add(lanes, load, process, part_s) < 0)
                return -1;
            continue;
        }
        double slowest_s = seconds_in(view->clues[IOTIDE_CLUE_F_SLOWEST_RANK_TIME], row);
        if (iotide_load_spread(lanes, load, part_s,
                               iotide_use_cell(use, at, IOTIDE_CLUE_SLOWEST_RANK),
                               slowest_s > 0 ? slowest_s * part_s / whole_s : IOTIDE_UNKNOWN) < 0)
            return -1;
    }
    return charged_s;
}
