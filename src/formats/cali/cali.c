/* cali.c: recognises Caliper's files, and turns a parsed profile into a job's regions and metadata.
 */
#include "formats/cali/cali.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/document/document.h"

enum { MOST_RANKS = 1 << 22 };

/* How an attribute maps to a column of the job's region table. */
struct cali_target {
    uint32_t column;
    uint32_t seconds_column; /* in a reduced file, where `to_seconds` is not 1 */
    struct iotide_region_metric metric_info;
    double to_seconds;  /* if not 1, values are also stored in seconds */
    bool is_in_profile; /* some row of the profile channel uses it */
    uint32_t last_row;  /* plus one; 0 until a row uses it */
};

struct cali_importer {
    const struct iotide_cali_profile *profile;
    struct iotide_job *job;
    const char *path;
    bool is_reduced;
    enum iotide_cali_time_unit unstated_unit;
    uint32_t rank_attribute, channel_attribute;
    uint32_t *regions;
    struct cali_target *targets;
    struct iotide_map process_by_rank;
};

bool iotide_cali_recognises_records(const struct iotide_input *input)
{
    static const char START[] = "__rec=";
    size_t at = 0;
    for (bool in_comment = false; at < input->head_size; at++) {
        in_comment = input->head[at] != '\n' && (in_comment || input->head[at] == '#');
        if (!in_comment && !isspace(input->head[at]))
            break;
    }
    return input->head_size - at >= strlen(START) &&
           !memcmp(input->head + at, START, strlen(START));
}

/* The rows come first and may fill the head, so json-split is recognised by its opening bytes. */
bool iotide_cali_recognises_split(const struct iotide_input *input)
{
    static const char START[] = "{\"data\":[[";
    const char *expected = START;
    for (size_t at = 0; at < input->head_size && *expected; at++)
        if (!isspace(input->head[at]) && input->head[at] != (uint8_t)*expected++)
            return iotide_head_is_json(input) && iotide_head_mentions(input, "\"column_metadata\"");
    return !*expected;
}

static const char *type_str(const struct iotide_cali_attribute *attribute,
                            const struct iotide_cali_cell *cell)
{
    static const char *const NAMES[] = {
        [IOTIDE_CALI_BYTES] = "string",   [IOTIDE_CALI_INT] = "int",
        [IOTIDE_CALI_UINT] = "uint",      [IOTIDE_CALI_STRING] = "string",
        [IOTIDE_CALI_ADDRESS] = "string", [IOTIDE_CALI_DOUBLE] = "double",
        [IOTIDE_CALI_BOOL] = "bool"};
    return attribute->adiak_type ? attribute->adiak_type : NAMES[cell->type];
}

/* The value of a global, or NaN if it is missing or out of bounds. */
static double global_number(const struct iotide_cali_profile *profile, const char *name,
                            double least, double most)
{
    const struct iotide_cali_cell *cell = iotide_cali_global_named(profile, name);
    double number = cell ? iotide_cali_number(cell) : NAN;
    return number >= least && number <= most ? number : NAN;
}

static const char *command_of(struct iotide_job *job)
{
    const char *cmdline = iotide_job_metadata(job, "cmdline");
    const char *program = iotide_job_metadata(job, "executablepath");
    program = program ? program : iotide_job_metadata(job, "executable");
    if (!cmdline || strlen(cmdline) < 3 || !strchr("[{", *cmdline))
        return cmdline ? cmdline : program ? program : "";
    char *command = iotide_arena_text(&job->arena, cmdline + 1, strlen(cmdline) - 2);
    for (char *comma = command; comma && (comma = strchr(comma, ','));)
        *comma = ' ';
    return command;
}

static int describe_job(const struct iotide_cali_profile *profile, struct iotide_job *job)
{
    static const double LATEST_S = 9e9;
    for (size_t i = 0; i < profile->globals.count; i++) {
        const struct iotide_cali_cell *cell = &profile->globals.items[i];
        const struct iotide_cali_attribute *attribute = &profile->attributes.items[cell->attribute];
        struct iotide_cali_digits digits;
        if (iotide_job_add_typed_metadata(job, attribute->name, type_str(attribute, cell),
                                          iotide_cali_cell_str(cell, false, &digits)) < 0)
            return -1;
    }
    double start = global_number(profile, "launchdate", 0, LATEST_S), nanoseconds = 0;
    if (isnan(start)) {
        start = global_number(profile, "starttime.sec", 0, LATEST_S);
        nanoseconds = fmax(global_number(profile, "starttime.nsec", 0, 1e9), 0);
    }
    if (!isnan(start))
        job->start_unix_ns = (int64_t)start * 1000000000 + (int64_t)nanoseconds;
    job->wall_s = fmax(global_number(profile, "walltime", 0, LATEST_S), IOTIDE_UNKNOWN);
    double ranks = global_number(profile, "mpi.world.size", 1, MOST_RANKS);
    ranks = isnan(ranks) ? global_number(profile, "jobsize", 1, MOST_RANKS) : ranks;
    job->rank_count = (int64_t)fmax(ranks, 1);
    const char *user = iotide_job_metadata(job, "user");
    job->user = user ? user : "";
    return (job->command = command_of(job)) ? 0 : -1;
}

static int add_regions(struct cali_importer *importer)
{
    const struct iotide_cali_profile *profile = importer->profile;
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct iotide_cali_path *path = &profile->paths.items[i];
        importer->regions[i] = iotide_job_region(
            importer->job,
            path->parent == IOTIDE_NONE ? IOTIDE_ROOT_REGION : importer->regions[path->parent],
            path->name, iotide_cali_kind_of(profile->attributes.items[path->attribute].name));
        if (importer->regions[i] == IOTIDE_NONE)
            return -1;
    }
    return 0;
}

/* True for a row of another channel, such as the time series. Such rows repeat time that the
 * profile channel has, so they must not add to the totals. */
static bool is_other_channel(const struct cali_importer *importer,
                             const struct iotide_cali_row *row)
{
    const struct iotide_cali_cell *channel =
        iotide_cali_cell_of(importer->profile, row, importer->channel_attribute);
    return channel && iotide_cali_is_text(channel->type) &&
           strcmp(channel->text, IOTIDE_CALI_PROFILE_CHANNEL) != 0;
}

static void mark_profile_columns(struct cali_importer *importer)
{
    const struct iotide_cali_profile *profile = importer->profile;
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct iotide_cali_row *row = &profile->rows.items[i];
        for (uint32_t at = is_other_channel(importer, row) ? 0 : row->cell_count; at-- > 0;)
            importer->targets[profile->cells.items[row->first_cell + at].attribute].is_in_profile =
                true;
    }
}

/* Sets each target's measure and unit. */
static int classify_columns(struct cali_importer *importer)
{
    const struct iotide_cali_profile *profile = importer->profile;
    bool *is_evidence = calloc(profile->attributes.count + 1, sizeof *is_evidence);
    if (!is_evidence)
        return -1;
    int result = 0;
    mark_profile_columns(importer);
    for (size_t i = 0; i < profile->attributes.count; i++) {
        struct cali_target *target = &importer->targets[i];
        target->metric_info.measure = IOTIDE_MEASURE_OTHER;
        target->to_seconds = target->is_in_profile
                                 ? iotide_cali_classify(&profile->attributes.items[i],
                                                        importer->is_reduced, &target->metric_info)
                                 : 1;
        if (target->metric_info.type == IOTIDE_CELL_TEXT &&
            target->metric_info.measure != IOTIDE_MEASURE_OTHER) {
            target->metric_info.measure = IOTIDE_MEASURE_OTHER;
            target->to_seconds = 1;
            result |=
                iotide_job_add_note(importer->job, IOTIDE_NOTE_LOSS,
                                    "The column '%.200s' holds text, so its figures are left out.",
                                    profile->attributes.items[i].name);
        }
        is_evidence[i] = target->to_seconds == IOTIDE_CALI_UNIT_UNSTATED &&
                         target->metric_info.statistic != IOTIDE_MEAN_OF_RANKS;
    }
    importer->unstated_unit = iotide_cali_infer_time_unit(profile, is_evidence);
    free(is_evidence);
    for (size_t i = 0; i < profile->attributes.count; i++)
        if (importer->targets[i].to_seconds == IOTIDE_CALI_UNIT_UNSTATED)
            importer->targets[i].to_seconds =
                importer->unstated_unit == IOTIDE_CALI_PROBABLY_MICROSECONDS ? 1e-6 : 1;
    return result;
}

/* The file's own column stays as it is, so a statistic in another unit needs a second one. */
static uint32_t add_seconds_column(struct iotide_job *job, const char *name,
                                   struct iotide_region_metric metric)
{
    char *own_name;
    if (asprintf(&own_name, "%s (s)", name) < 0)
        return IOTIDE_NONE;
    metric.name = own_name;
    metric.alias = "";
    metric.unit = "sec";
    metric.type = IOTIDE_CELL_DOUBLE;
    uint32_t column = iotide_job_region_column(job, &metric);
    free(own_name);
    return column;
}

/* Adds a column for each attribute that a row uses, in the order of the attributes' definitions. */
static int add_columns(struct cali_importer *importer, struct iotide_error *error)
{
    static const enum iotide_cell_type TYPES[] = {
        [IOTIDE_CALI_BYTES] = IOTIDE_CELL_TEXT,      [IOTIDE_CALI_INT] = IOTIDE_CELL_INTEGER,
        [IOTIDE_CALI_UINT] = IOTIDE_CELL_UNSIGNED,   [IOTIDE_CALI_STRING] = IOTIDE_CELL_TEXT,
        [IOTIDE_CALI_ADDRESS] = IOTIDE_CELL_ADDRESS, [IOTIDE_CALI_DOUBLE] = IOTIDE_CELL_DOUBLE,
        [IOTIDE_CALI_BOOL] = IOTIDE_CELL_INTEGER};
    const struct iotide_cali_profile *profile = importer->profile;
    for (size_t i = 0; i < profile->cells.count; i++) {
        struct cali_target *target = &importer->targets[profile->cells.items[i].attribute];
        enum iotide_cell_type type = TYPES[profile->cells.items[i].type];
        if (!target->last_row || type == IOTIDE_CELL_TEXT ||
            (type == IOTIDE_CELL_DOUBLE && target->metric_info.type != IOTIDE_CELL_TEXT))
            target->metric_info.type = type;
        target->last_row = UINT32_MAX;
    }
    if (classify_columns(importer) < 0)
        return iotide_fail_memory(error);
    for (size_t i = 0; i < profile->attributes.count; i++) {
        const struct iotide_cali_attribute *attribute = &profile->attributes.items[i];
        struct cali_target *target = &importer->targets[i];
        if (!target->last_row)
            continue;
        struct iotide_region_metric metric = target->metric_info;
        metric.name = attribute->name;
        metric.alias = attribute->alias ? attribute->alias : "";
        metric.unit = attribute->unit ? attribute->unit : "";
        metric.source_flags = IOTIDE_CALI_FROM_FILE |
                              (attribute->properties & (IOTIDE_CALI_WAS_BOOL - 1)) |
                              (attribute->type == IOTIDE_CALI_BOOL ? IOTIDE_CALI_WAS_BOOL : 0);
        if (target->to_seconds != 1)
            metric.measure = IOTIDE_MEASURE_OTHER;
        if (importer->job->regions.columns.count >= IOTIDE_MOST_REGION_METRICS - IOTIDE_SCOPE_COUNT)
            return iotide_fail(error, "%s: has more than %d columns", importer->path,
                               IOTIDE_MOST_REGION_METRICS - IOTIDE_SCOPE_COUNT);
        if ((target->column = iotide_job_region_column(importer->job, &metric)) == IOTIDE_NONE)
            return iotide_fail_memory(error);
        if (importer->is_reduced && target->to_seconds != 1 &&
            (target->seconds_column = add_seconds_column(importer->job, attribute->name,
                                                         target->metric_info)) == IOTIDE_NONE)
            return iotide_fail_memory(error);
    }
    return 0;
}

static int find_process(struct cali_importer *importer, const struct iotide_cali_row *row,
                        uint32_t *process, struct iotide_error *error)
{
    struct iotide_job *job = importer->job;
    const struct iotide_cali_cell *cell =
        iotide_cali_cell_of(importer->profile, row, importer->rank_attribute);
    double rank = cell ? iotide_cali_number(cell) : 0;
    if (!(rank >= 0 && rank < MOST_RANKS))
        return iotide_fail(error, "%s: a row's " IOTIDE_CALI_RANK " is not from 0 to %d",
                           importer->path, MOST_RANKS - 1);
    if ((int64_t)rank >= job->rank_count)
        job->rank_count = (int64_t)rank + 1;
    *process = iotide_process_of_rank(job, &importer->process_by_rank, (int64_t)rank);
    return *process == IOTIDE_NONE ? iotide_fail_memory(error) : 0;
}

static int set_cell(struct cali_importer *importer, uint32_t row,
                    const struct iotide_cali_cell *cell)
{
    struct iotide_job *job = importer->job;
    const struct cali_target *target = &importer->targets[cell->attribute];
    int64_t bits = cell->as_int;
    if (target->metric_info.type == IOTIDE_CELL_DOUBLE) {
        bits = iotide_bits_of(iotide_cali_number(cell));
    } else if (target->metric_info.type == IOTIDE_CELL_TEXT) {
        struct iotide_cali_digits digits;
        const char *text = iotide_cali_cell_str(cell, true, &digits);
        if ((bits = iotide_job_add_blob(job, text, strlen(text))) < 0)
            return -1;
    }
    /* A row with no path covers only the time outside all regions, so its time is exclusive even in
     * a column named inclusive. */
    if (!importer->is_reduced && job->regions.rows.items[row].region == IOTIDE_ROOT_REGION &&
        target->metric_info.measure == IOTIDE_MEASURE_TIME &&
        target->metric_info.scope == IOTIDE_INCLUSIVE)
        return iotide_job_set_region_measure(job, row, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE,
                                             iotide_cali_number(cell) * target->to_seconds);
    if (target->to_seconds != 1 && !importer->is_reduced &&
        iotide_job_set_region_measure(job, row, IOTIDE_MEASURE_TIME, target->metric_info.scope,
                                      iotide_cali_number(cell) * target->to_seconds) < 0)
        return -1;
    if (target->to_seconds != 1 && importer->is_reduced &&
        iotide_job_set_region_cell(job, row, target->seconds_column,
                                   iotide_bits_of(iotide_cali_number(cell) * target->to_seconds)) <
            0)
        return -1;
    return iotide_job_set_region_cell(job, row, target->column, bits);
}

/* Caliper's inclusive time for a rank can be several times the sum of its exclusive times. When a
 * file has both kinds, only the exclusive ones are used. */
static void prefer_exclusive_times(struct cali_importer *importer)
{
    struct iotide_regions *regions = &importer->job->regions;
    bool has_exclusive = false;
    for (size_t i = 0; i < importer->profile->attributes.count; i++)
        has_exclusive |= importer->targets[i].metric_info.measure == IOTIDE_MEASURE_TIME &&
                         importer->targets[i].metric_info.scope == IOTIDE_EXCLUSIVE;
    for (size_t i = 0; has_exclusive && i < regions->columns.count; i++) {
        struct iotide_region_metric *metric = &regions->columns.items[i].metric;
        if (metric->measure == IOTIDE_MEASURE_TIME && metric->scope == IOTIDE_INCLUSIVE)
            metric->measure = IOTIDE_MEASURE_OTHER;
    }
}

static int add_row(struct cali_importer *importer, const struct iotide_cali_row *from,
                   struct iotide_error *error)
{
    const struct iotide_cali_profile *profile = importer->profile;
    uint32_t process = IOTIDE_NONE;
    if (!iotide_region_table_has_room(&importer->job->regions))
        return iotide_fail(error, "%s: its rows times its columns are more than %d", importer->path,
                           IOTIDE_MOST_REGION_CELLS);
    if (!importer->is_reduced && find_process(importer, from, &process, error) < 0)
        return -1;
    uint32_t row = iotide_job_add_region_row(
        importer->job,
        from->path == IOTIDE_NONE ? IOTIDE_ROOT_REGION : importer->regions[from->path], process);
    if (row == IOTIDE_NONE)
        return iotide_fail_memory(error);
    bool repeats = is_other_channel(importer, from);
    for (uint32_t i = 0; i < from->cell_count; i++) {
        const struct iotide_cali_cell *cell = &profile->cells.items[from->first_cell + i];
        struct cali_target *target = &importer->targets[cell->attribute];
        bool is_wanted = target->last_row != row + 1 &&
                         !(repeats && target->metric_info.measure != IOTIDE_MEASURE_OTHER);
        target->last_row = row + 1;
        if (is_wanted && set_cell(importer, row, cell) < 0)
            return iotide_fail_memory(error);
    }
    return 0;
}

static int add_notes(const struct cali_importer *importer, bool may_be_cut)
{
    struct iotide_job *job = importer->job;
    if (importer->unstated_unit != IOTIDE_CALI_SECONDS &&
        iotide_job_add_note(
            job, IOTIDE_NOTE_INFO,
            "The times name no unit and are all whole numbers. They were taken as %s.",
            importer->unstated_unit == IOTIDE_CALI_PROBABLY_SECONDS
                ? "seconds, since they are too small for microseconds"
                : "microseconds, which older versions of Caliper wrote") < 0)
        return -1;
    bool has_calls = false;
    for (size_t i = 0; i < job->regions.columns.count; i++)
        has_calls |= strstr(job->regions.columns.items[i].metric.name, "rc.count") != NULL;
    if (iotide_job_add_note(job, IOTIDE_NOTE_INFO, IOTIDE_CALI_LACKS_NOTE) < 0 ||
        (has_calls && iotide_job_metadata(job, "cali.caliper.version") &&
         iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                             "Caliper's calls also count a region's iterations and I/O calls.") <
             0))
        return -1;
    const char *losses = iotide_job_metadata(job, IOTIDE_CALI_LOSSES);
    if (losses)
        return iotide_job_add_note(job, IOTIDE_NOTE_LOSS, "%s", losses);
    return importer->profile->globals.count || !may_be_cut
               ? 0
               : iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                                     "There is no metadata, which comes last, so the file may have "
                                     "been cut off after a whole line.");
}

static int import(const struct iotide_cali_profile *profile, const struct iotide_input *input,
                  struct iotide_job *job, struct iotide_error *error)
{
    struct cali_importer importer = {
        profile,
        job,
        input->path,
        .is_reduced = iotide_cali_is_reduced(profile),
        .rank_attribute = iotide_cali_attribute_named(profile, IOTIDE_CALI_RANK),
        .channel_attribute = iotide_cali_attribute_named(profile, IOTIDE_CALI_CHANNEL),
        .regions = calloc(profile->paths.count + 1, sizeof *importer.regions),
        .targets = calloc(profile->attributes.count + 1, sizeof *importer.targets)};
    int result = !importer.regions || !importer.targets || describe_job(profile, job) < 0 ||
                         add_regions(&importer) < 0
                     ? iotide_fail_memory(error)
                     : add_columns(&importer, error);
    for (size_t i = 0; result == 0 && i < profile->rows.count; i++)
        result = add_row(&importer, &profile->rows.items[i], error);
    if (result == 0 && !importer.is_reduced && iotide_job_metadata(job, "cali.caliper.version"))
        prefer_exclusive_times(&importer);
    if (result == 0 && add_notes(&importer, iotide_cali_recognises_records(input)) < 0)
        result = iotide_fail_memory(error);
    free(importer.regions);
    free(importer.targets);
    iotide_map_free(&importer.process_by_rank);
    return result;
}

int iotide_cali_read(const struct iotide_input *input, struct iotide_job *job,
                     struct iotide_error *error)
{
    struct iotide_cali_profile *profile = iotide_cali_profile_new();
    int result =
        !profile                                ? iotide_fail_memory(error)
        : iotide_cali_recognises_records(input) ? iotide_cali_read_records(input, profile, error)
        : iotide_cali_recognises_split(input)   ? iotide_cali_read_split(input, profile, error)
                                                : iotide_cali_read_json(input, profile, error);
    if (result == 0 && !profile->rows.count && !profile->globals.count)
        result =
            iotide_fail(error, "%s: has no rows and no metadata, so it was cut off", input->path);
    if (result == 0)
        result = import(profile, input, job, error);
    iotide_cali_profile_free(profile);
    return result;
}
