#include "model/usage.h"

#include <math.h>

/* The counters behind each figure, in any layer. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
static const char *const *const COUNTERS[IOTIDE_METRIC_COUNT] = {
    [IOTIDE_OPENS] = NAMES("OPENS", "INDEP_OPENS", "COLL_OPENS", "CREATES", "GLOBAL_OPENS",
                           "OBJ_OPENS", "ARRAY_OPENS", "KV_OPENS"),
    [IOTIDE_READS] = NAMES("READS", "INDEP_READS", "COLL_READS", "SPLIT_READS", "NB_READS",
                           "READXS", "OBJ_FETCHES", "ARRAY_READS", "KV_GETS"),
    [IOTIDE_WRITES] = NAMES("WRITES", "INDEP_WRITES", "COLL_WRITES", "SPLIT_WRITES", "NB_WRITES",
                            "WRITEXS", "OBJ_UPDATES", "ARRAY_WRITES", "KV_PUTS"),
    [IOTIDE_BYTES_READ] = NAMES("BYTES_READ"),
    [IOTIDE_BYTES_WRITTEN] = NAMES("BYTES_WRITTEN"),
    [IOTIDE_STATS] = NAMES("STATS", "ARRAY_STATS"),
    [IOTIDE_ERRORS] = NAMES("ERRORS"),
    /* Besides the calls above, and those of IOTIDE_KINDS. */
    [IOTIDE_OPERATIONS] = NAMES(
        "SYNCS", "VIEWS", "REDEFS", "INDEP_WAITS", "COLL_WAITS", "LOOKUPS", "GET_SIZES", "PUNCHES",
        "REMOVES", "OBJ_PUNCHES", "OBJ_DKEY_PUNCHES", "OBJ_AKEY_PUNCHES", "OBJ_DKEY_LISTS",
        "OBJ_AKEY_LISTS", "OBJ_RECX_LISTS", "ARRAY_GET_SIZES", "ARRAY_SET_SIZES", "ARRAY_PUNCHES",
        "ARRAY_DESTROYS", "KV_REMOVES", "KV_LISTS", "KV_DESTROYS"),
};

#define FIGURE_KEY(identifier, key) key,
const char *iotide_metric_key(enum iotide_metric figure)
{
    static const char *const KEYS[] = {IOTIDE_METRICS(FIGURE_KEY)};
    return KEYS[figure];
}

struct iotide_usage iotide_usage_unknown(void)
{
    struct iotide_usage usage = {0};
    for (size_t i = 0; i < IOTIDE_METRIC_COUNT; i++)
        usage.metrics[i] = IOTIDE_UNKNOWN;
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        usage.seconds[i] = IOTIDE_UNKNOWN;
    return usage;
}

struct iotide_usage iotide_usage_zero_like(const struct iotide_usage *like)
{
    struct iotide_usage usage = {.bytes_are_estimates = like->bytes_are_estimates};
    for (size_t i = 0; i < IOTIDE_METRIC_COUNT; i++)
        usage.metrics[i] = like->metrics[i] >= 0 ? 0 : IOTIDE_UNKNOWN;
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        usage.seconds[i] = like->seconds[i] >= 0 ? 0 : IOTIDE_UNKNOWN;
    return usage;
}

void iotide_usage_add(struct iotide_usage *sum, const struct iotide_usage *more)
{
    for (size_t i = 0; i < IOTIDE_METRIC_COUNT; i++)
        sum->metrics[i] = iotide_known_sum(sum->metrics[i], more->metrics[i]);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        sum->seconds[i] = iotide_known_double_sum(sum->seconds[i], more->seconds[i]);
    sum->bytes_are_estimates |= more->bytes_are_estimates;
}

int64_t iotide_usage_bytes(const struct iotide_usage *usage)
{
    return iotide_known_sum(usage->metrics[IOTIDE_BYTES_READ],
                            usage->metrics[IOTIDE_BYTES_WRITTEN]);
}

double iotide_usage_seconds(const struct iotide_usage *usage)
{
    double sum = IOTIDE_UNKNOWN;
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        sum = iotide_known_double_sum(sum, usage->seconds[i]);
    return sum;
}

bool iotide_usage_only_failed(const struct iotide_usage *usage)
{
    int64_t errors = usage->metrics[IOTIDE_ERRORS];
    return errors > 0 && errors == usage->metrics[IOTIDE_OPERATIONS] &&
           iotide_usage_bytes(usage) <= 0;
}

static void add_term(struct iotide_usage_reader *reader, const struct iotide_column *column,
                     enum iotide_metric figure)
{
    for (size_t i = 0; column && i < reader->term_count; i++)
        if (reader->terms[i].column == column)
            return;
    if (column && reader->term_count < IOTIDE_COUNT_OF(reader->terms))
        reader->terms[reader->term_count++] = (struct iotide_usage_term){column, figure};
}

static void add_named_terms(struct iotide_usage_reader *reader, const struct iotide_table *table,
                            enum iotide_layer layer, enum iotide_metric figure)
{
    /* DFS counts a non-blocking call among the others as well. */
    for (const char *const *name = COUNTERS[figure]; *name; name++)
        if (layer != IOTIDE_LAYER_DFS || strncmp(*name, "NB_", 3) != 0)
            add_term(reader, iotide_table_find_named(table, *name), figure);
}

static void add_other_kinds(struct iotide_usage_reader *reader, const struct iotide_table *table)
{
    /* Darshan, which counts no closes, has these three among its opens. */
    bool in_opens = !iotide_table_find(table, IOTIDE_COUNTER_CLOSES);
    for (enum iotide_kind kind = 0; kind < IOTIDE_KIND_COUNT; kind++) {
        bool reopens =
            kind == IOTIDE_KIND_DUP || kind == IOTIDE_KIND_FILENO || kind == IOTIDE_KIND_FDOPEN;
        if (kind != IOTIDE_KIND_RENAME_TO && !(reopens && in_opens))
            add_term(reader, iotide_table_find_named(table, iotide_kind_counter(kind)),
                     IOTIDE_OPERATIONS);
    }
}

static inline void add_count(int64_t *sum, int64_t count)
{
    uint64_t total = (uint64_t)(*sum > 0 ? *sum : 0) + (uint64_t)count;
    *sum = total > INT64_MAX ? INT64_MAX : (int64_t)total;
}

static inline void count_in(struct iotide_usage *usage, enum iotide_metric figure, int64_t value)
{
    if (value < 0)
        return;
    add_count(&usage->metrics[figure], value);
    if (figure != IOTIDE_BYTES_READ && figure != IOTIDE_BYTES_WRITTEN &&
        figure != IOTIDE_OPERATIONS)
        add_count(&usage->metrics[IOTIDE_OPERATIONS], value);
}

/* Most counters are 0 in every row, and need to be counted only once. */
static void set_blank_terms_aside(struct iotide_usage_reader *reader)
{
    for (size_t i = 0; i < reader->term_count; i++) {
        struct iotide_usage_term term = reader->terms[i];
        if (iotide_column_is_blank(term.column)) {
            count_in(&reader->empty, term.figure, 0);
            continue;
        }
        reader->terms[i] = reader->terms[reader->filled_count];
        reader->terms[reader->filled_count++] = term;
    }
}

void iotide_usage_reader_for(const struct iotide_job *job, enum iotide_layer layer,
                             struct iotide_usage_reader *reader)
{
    const struct iotide_table *table = &job->layers[layer];
    *reader = (struct iotide_usage_reader){
        .empty = iotide_usage_unknown(),
        .seconds = {iotide_table_find(table, IOTIDE_COUNTER_F_READ_TIME),
                    iotide_table_find(table, IOTIDE_COUNTER_F_WRITE_TIME),
                    iotide_table_find(table, IOTIDE_COUNTER_F_META_TIME)}};
    reader->wait_seconds = iotide_table_find(table, IOTIDE_COUNTER_F_WAIT_TIME);
    if (table->columns.count) {
        for (enum iotide_metric figure = 0; figure < IOTIDE_METRIC_COUNT; figure++)
            add_named_terms(reader, table, layer, figure);
        add_other_kinds(reader, table);
    }
    set_blank_terms_aside(reader);
    /* Where a layer has no such call, zero is the truth. */
    int64_t *empty = reader->empty.metrics;
    if (layer != IOTIDE_LAYER_POSIX && layer != IOTIDE_LAYER_DFS && layer != IOTIDE_LAYER_DAOS)
        empty[IOTIDE_STATS] = 0;
    if (iotide_layer_role(layer) == IOTIDE_ROLE_ESTIMATE) {
        reader->empty.bytes_are_estimates = true;
        empty[IOTIDE_OPENS] = 0;
    }
    if (layer == IOTIDE_LAYER_H5F)
        empty[IOTIDE_READS] = empty[IOTIDE_WRITES] = empty[IOTIDE_BYTES_READ] =
            empty[IOTIDE_BYTES_WRITTEN] = 0;
}

struct iotide_usage iotide_usage_of_row(const struct iotide_usage_reader *reader, size_t row)
{
    struct iotide_usage usage = reader->empty;
    for (size_t i = 0; i < reader->filled_count; i++)
        count_in(&usage, reader->terms[i].figure, iotide_column_get(reader->terms[i].column, row));
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++) {
        double seconds = iotide_column_get_double_or(reader->seconds[i], row, -1);
        if (seconds >= 0 && isfinite(seconds))
            usage.seconds[i] = seconds;
    }
    double waited = iotide_column_get_double_or(reader->wait_seconds, row, 0);
    if (waited > 0 && isfinite(waited))
        usage.seconds[IOTIDE_METADATA] =
            iotide_known_double_sum(usage.seconds[IOTIDE_METADATA], waited);
    return usage;
}

struct iotide_usage iotide_usage_of_none(const struct iotide_usage_reader *reader)
{
    /* No column reaches this far, so every cell reads as zero. */
    return iotide_usage_of_row(reader, SIZE_MAX);
}
