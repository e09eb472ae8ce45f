/* runs_data.c: runs and their comparison as JSON and CSV. */
#include <math.h>

#include "analysis/runs/timings.h"
#include "output/runs/runs.h"
#include "output/table.h"

static void rank_columns(struct iotide_table_writer *table, const struct iotide_rank_io *io)
{
    iotide_col_int(table, "rank", NULL, IOTIDE_AS_INDEX, io->rank);
    iotide_col_int(table, "operations", NULL, IOTIDE_AS_COUNT, io->operations);
    iotide_col_int(table, "bytes_read", NULL, IOTIDE_AS_BYTES, io->bytes_read);
    iotide_col_int(table, "bytes_written", NULL, IOTIDE_AS_BYTES, io->bytes_written);
    iotide_col_double(table, "busy_s", NULL, IOTIDE_AS_SECONDS, io->busy_s);
    if (table->form == IOTIDE_IN_JSON) {
        iotide_col_bool(table, "busy_is_estimate", NULL, io->busy_is_estimate);
        iotide_col_double(table, "busy_share", NULL, IOTIDE_AS_SHARE, iotide_busy_share(io));
        iotide_col_double(table, "busy_bytes_per_s", NULL, IOTIDE_AS_RATE,
                          iotide_busy_bandwidth(io));
    }
    iotide_col_text(table, "backends", NULL, IOTIDE_AS_NAME, io->backends);
}

static void put_trial(struct iotide_json *json, const struct iotide_run *run,
                      const struct iotide_trial *trial, bool with_io)
{
    iotide_json_object(json, NULL);
    iotide_json_nonneg_int(json, "iteration", trial->iteration);
    iotide_json_nonneg_double(json, "duration_s", trial->duration_s);
    iotide_json_text(json, "error", trial->error);
    if (with_io) {
        iotide_json_nonneg_double(json, "read_skew", iotide_read_skew(run, trial));
        iotide_json_bool(json, "some_read_nothing", isinf(iotide_read_skew(run, trial)));
        struct iotide_table_writer table = iotide_table_as_json(json, "ranks");
        for (size_t i = 0; i < trial->rank_count; i++) {
            rank_columns(&table, &run->ranks.items[trial->first_rank + i]);
            iotide_end_row(&table);
        }
        iotide_table_end(&table);
    }
    iotide_json_end(json);
}

static void put_run(struct iotide_json *json, const struct iotide_run *run, bool with_io)
{
    iotide_json_object(json, NULL);
    iotide_json_known_text(json, "id", run->id);
    iotide_json_known_text(json, "timestamp", run->timestamp);
    iotide_json_known_text(json, "engine", run->engine);
    iotide_json_known_text(json, "frontend", run->frontend);
    iotide_json_known_text(json, "dataset", run->dataset);
    iotide_json_known_text(json, "scale", run->scale);
    iotide_json_nonneg_int(json, "workers", run->workers);
    iotide_json_nonneg_double(json, "total_s", iotide_total_time(run));
    iotide_json_array(json, "queries");
    struct iotide_timing timing;
    for (size_t first = 0, at = 0; iotide_next_timing(run, &at, &timing); first = at) {
        iotide_json_object(json, NULL);
        iotide_json_text(json, "query", timing.query);
        iotide_json_unsigned(json, "successes", timing.successes);
        iotide_json_unsigned(json, "failures", timing.failures);
        iotide_json_nonneg_double(json, "min_s", timing.min_s);
        iotide_json_nonneg_double(json, "max_s", timing.max_s);
        iotide_json_nonneg_double(json, "mean_s", timing.mean_s);
        iotide_json_array(json, "iterations");
        for (size_t i = first; i < at && timing.successes + timing.failures; i++)
            put_trial(json, run, &run->trials.items[i], with_io);
        iotide_json_end(json);
        iotide_json_end(json);
    }
    iotide_json_end(json);
    iotide_json_end(json);
}

static void put_region(struct iotide_json *json, const struct iotide_comparison *comparison,
                       uint32_t id)
{
    const struct iotide_region *region = &comparison->tree->paths.items[id];
    iotide_json_object(json, NULL);
    iotide_json_unsigned(json, "id", id);
    iotide_json_nonneg_int(json, "parent",
                           id == IOTIDE_ROOT_REGION ? IOTIDE_UNKNOWN : (int64_t)region->parent);
    iotide_json_text(json, "name", id == IOTIDE_ROOT_REGION ? NULL : region->name);
    iotide_json_array(json, "groups");
}

static void put_compared(struct iotide_json *json, const struct iotide_comparison *comparison,
                         const struct iotide_compared *row)
{
#define KEY(name, key) key,
    static const char *const KEYS[] = {IOTIDE_COSTS(KEY)};
    iotide_json_line_object(json, NULL);
    iotide_json_text(json, "group", comparison->groups.items[row->group].label);
    iotide_json_nonneg_int(json, "ranks", comparison->groups.items[row->group].ranks);
    iotide_json_unsigned(json, "jobs", row->jobs);
    for (size_t i = 0; i < IOTIDE_COST_COUNT; i++)
        iotide_json_double(json, KEYS[i], row->metrics[i]);
    iotide_json_double(json, "speedup", row->speedup);
    iotide_json_double(json, "efficiency", row->efficiency);
    iotide_json_object(json, "change");
    for (size_t i = 0; i < IOTIDE_COST_COUNT; i++)
        iotide_json_double(json, KEYS[i], row->changes[i]);
    iotide_json_end(json);
    iotide_json_end(json);
}

static void put_comparison(struct iotide_json *json, const struct iotide_comparison *comparison)
{
    iotide_json_object(json, "comparison");
    iotide_json_text(json, "by", comparison->key);
    iotide_json_text(json, "baseline", comparison->groups.items[comparison->baseline].label);
    iotide_json_array(json, "regions");
    const struct iotide_compared *rows = comparison->rows.items;
    for (size_t i = 0; i < comparison->rows.count;) {
        put_region(json, comparison, rows[i].region);
        for (size_t first = i; i < comparison->rows.count && rows[i].region == rows[first].region;
             i++)
            put_compared(json, comparison, &rows[i]);
        iotide_json_end(json);
        iotide_json_end(json);
    }
    iotide_json_end(json);
    iotide_json_end(json);
}

void iotide_print_runs_json(FILE *out, const struct iotide_runs_page *page)
{
    struct iotide_json json = {.out = out};
    iotide_json_object(&json, NULL);
    iotide_json_array(&json, "runs");
    for (size_t i = 0; i < page->run_count; i++)
        put_run(&json, &page->runs[i], page->with_io);
    iotide_json_end(&json);
    if (page->comparison)
        put_comparison(&json, page->comparison);
    else
        iotide_json_null(&json, "comparison");
    iotide_json_end(&json);
}

static void put_row(struct iotide_table_writer *csv, const struct iotide_run *run,
                    const struct iotide_trial *trial, const struct iotide_rank_io *io)
{
    iotide_col_text(csv, "run", NULL, IOTIDE_AS_NAME, run->id);
    iotide_col_text(csv, "query", NULL, IOTIDE_AS_NAME, trial->query);
    iotide_col_int(csv, "iteration", NULL, IOTIDE_AS_INDEX, trial->iteration);
    iotide_col_text(csv, "status", NULL, IOTIDE_AS_NAME, trial->error ? "error" : "success");
    iotide_col_double(csv, "duration_s", NULL, IOTIDE_AS_SECONDS, trial->duration_s);
    if (io)
        rank_columns(csv, io);
    iotide_end_row(csv);
}

void iotide_print_runs_csv(FILE *out, const struct iotide_runs_page *page)
{
    static const struct iotide_rank_io NONE = {-1, -1, -1, -1, -1, -1, false, NULL};
    const struct iotide_rank_io *no_io = page->with_io ? &NONE : NULL;
    struct iotide_table_writer csv = iotide_table_as_csv(out);
    put_row(&csv, &(struct iotide_run){0}, &(struct iotide_trial){0}, no_io); /* the header */
    for (size_t number = 0; number < page->run_count; number++) {
        const struct iotide_run *run = &page->runs[number];
        for (size_t i = 0; i < run->trials.count; i++) {
            const struct iotide_trial *trial = &run->trials.items[i];
            if (!page->with_io || !trial->rank_count)
                put_row(&csv, run, trial, no_io);
            for (size_t k = 0; page->with_io && k < trial->rank_count; k++)
                put_row(&csv, run, trial, &run->ranks.items[trial->first_rank + k]);
        }
    }
}
