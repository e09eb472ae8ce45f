/* top.c: `fleet top` as text, JSON and CSV. */
#include "fleet/output/fleet.h"
#include "fleet/output/phrases.h"
#include "output/csv.h"
#include "output/grid.h"

#define SUBJECT_NAMES(identifier, operand, key, heading) {key, heading},
static const struct {
    const char *key, *heading;
} SUBJECTS[] = {IOTIDE_SUBJECTS(SUBJECT_NAMES)};

/* Within a moment, bytes are shown as a rate. */
static struct iotide_number amount_text(int64_t bytes, double moment_s)
{
    return moment_s > 0 ? iotide_rate_text((double)bytes / moment_s) : iotide_size_text(bytes);
}

static int print_ranking(const struct iotide_screen *screen, const struct iotide_ranking *ranking,
                         double moment_s)
{
    bool of_jobs = ranking->subject == IOTIDE_SUBJECT_JOBS;
    const struct iotide_grid_column columns[] = {
        {of_jobs ? "user" : SUBJECTS[ranking->subject].heading, IOTIDE_ALIGN_PATH},
        {"program", IOTIDE_ALIGN_WORDS},
        {"jobs", IOTIDE_ALIGN_RIGHT},
        {"read", IOTIDE_ALIGN_RIGHT},
        {"written", IOTIDE_ALIGN_RIGHT},
        {"I/O time", IOTIDE_ALIGN_RIGHT},
        {"metadata", IOTIDE_ALIGN_RIGHT},
        {"share", IOTIDE_ALIGN_RIGHT},
        {"log", IOTIDE_ALIGN_PATH}};
    struct iotide_grid grid = IOTIDE_GRID(columns);
    grid.whole = !screen->is_terminal;
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const struct iotide_consumer *row = &ranking->rows.items[i];
        iotide_grid_cell(&grid, iotide_name_or_unknown(of_jobs ? row->user : row->name));
        iotide_grid_cell(&grid, of_jobs ? iotide_name_or_unknown(row->program) : "");
        iotide_grid_cell(&grid, of_jobs ? "" : iotide_count_text(row->jobs).text);
        iotide_grid_styled(&grid, IOTIDE_STYLE_READ, amount_text(row->bytes_read, moment_s).text);
        iotide_grid_styled(&grid, IOTIDE_STYLE_WRITE,
                           amount_text(row->bytes_written, moment_s).text);
        iotide_grid_cell(&grid, iotide_duration_text(row->io_s).text);
        iotide_grid_cell(&grid, iotide_short_count_text(row->metadata_ops).text);
        iotide_grid_cell(&grid, iotide_percent_text(iotide_consumer_share(ranking, row)).text);
        iotide_grid_cell(&grid, of_jobs ? row->name : "");
    }
    fputc('\n', screen->out);
    if (!ranking->rows.count)
        fprintf(screen->out, "  no %ss\n", SUBJECTS[ranking->subject].heading);
    int result = iotide_grid_print(&grid, screen);
    if (ranking->row_total > ranking->rows.count)
        fprintf(screen->out, "  and %s more\n",
                iotide_count_text((int64_t)(ranking->row_total - ranking->rows.count)).text);
    return result;
}

int iotide_print_top_text(const struct iotide_screen *screen, const struct iotide_top *top)
{
    static const char *const MEASURES[] = {"bytes", "I/O time", "metadata calls"};
    const struct iotide_consumer *total = &top->rankings->total;
    double moment_s = iotide_span_length(top->filter->moment);
    iotide_screen_print(screen, IOTIDE_STYLE_STRONG, iotide_amount_phrase(total->jobs, "job").text);
    iotide_screen_print(screen, IOTIDE_STYLE_STRONG, iotide_filter_phrase(top->filter).text);
    fputc('\n', screen->out);
    if (!total->jobs)
        return 0;
    iotide_screen_fact(screen, moment_s > 0 ? "bytes, estimated" : "bytes", "%s read, %s written",
                       amount_text(total->bytes_read, moment_s).text,
                       amount_text(total->bytes_written, moment_s).text);
    iotide_screen_fact(screen, "I/O time", "%s, added over processes",
                       iotide_duration_text(total->io_s).text);
    iotide_screen_fact(screen, "metadata calls", "%s", iotide_count_text(total->metadata_ops).text);
    iotide_screen_fact(screen, "ranked by", "%s", MEASURES[top->rankings->measure]);
    for (size_t i = 0; i < top->count; i++)
        if (print_ranking(screen, &top->rankings[i], moment_s) < 0)
            return -1;
    return 0;
}

static void put_sums(struct iotide_json *json, const struct iotide_consumer *consumer)
{
    iotide_json_nonneg_int(json, "jobs", consumer->jobs);
    iotide_json_nonneg_int(json, "bytes_read", consumer->bytes_read);
    iotide_json_nonneg_int(json, "bytes_written", consumer->bytes_written);
    iotide_json_nonneg_double(json, "io_s", consumer->io_s);
    iotide_json_nonneg_int(json, "metadata_ops", consumer->metadata_ops);
}

static void put_ranking(struct iotide_json *json, const struct iotide_ranking *ranking)
{
    iotide_json_array(json, SUBJECTS[ranking->subject].key);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        const struct iotide_consumer *row = &ranking->rows.items[i];
        iotide_json_line_object(json, NULL);
        iotide_json_known_text(json, "name", row->name);
        if (row->user) {
            iotide_json_known_text(json, "user", row->user);
            iotide_json_known_text(json, "program", row->program);
        }
        put_sums(json, row);
        iotide_json_nonneg_double(json, "share", iotide_consumer_share(ranking, row));
        iotide_json_end(json);
    }
    iotide_json_end(json);
}

void iotide_print_top_json(FILE *out, const struct iotide_top *top)
{
    struct iotide_json json = {.out = out};
    struct iotide_span moment = top->filter->moment;
    iotide_json_object(&json, NULL);
    iotide_json_text(&json, "by", iotide_rank_measure_str[top->rankings->measure]);
    iotide_json_text(&json, "mount", top->filter->mount);
    if (iotide_span_length(moment) > 0) {
        iotide_json_line_object(&json, "at");
        iotide_json_text(&json, "start", iotide_time_text(moment.start_s).text);
        iotide_json_nonneg_double(&json, "length_s", iotide_span_length(moment));
        iotide_json_end(&json);
    } else {
        iotide_json_null(&json, "at");
    }
    iotide_json_line_object(&json, "total");
    put_sums(&json, &top->rankings->total);
    iotide_json_end(&json);
    for (size_t i = 0; i < top->count; i++)
        put_ranking(&json, &top->rankings[i]);
    iotide_json_end(&json);
}

void iotide_print_top_csv(FILE *out, const struct iotide_top *top)
{
    struct iotide_csv csv = {.out = out};
    fputs("ranking,name,jobs,bytes_read,bytes_written,io_s,metadata_ops,share\n", out);
    for (const struct iotide_ranking *ranking = top->rankings; ranking < top->rankings + top->count;
         ranking++) {
        for (size_t i = 0; i < ranking->rows.count; i++) {
            const struct iotide_consumer *row = &ranking->rows.items[i];
            iotide_csv_text(&csv, SUBJECTS[ranking->subject].key);
            iotide_csv_text(&csv, row->name);
            iotide_csv_count(&csv, row->jobs);
            iotide_csv_count(&csv, row->bytes_read);
            iotide_csv_count(&csv, row->bytes_written);
            iotide_csv_nonneg_double(&csv, row->io_s);
            iotide_csv_count(&csv, row->metadata_ops);
            iotide_csv_nonneg_double(&csv, iotide_consumer_share(ranking, row));
            iotide_csv_end_row(&csv);
        }
    }
}
