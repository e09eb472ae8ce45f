/* nearest_neighbours.c: `fleet cluster --like` as text, JSON and CSV. */
#include "fleet/output/fleet.h"
#include "fleet/output/phrases.h"

static double speed_ratio(const struct iotide_nearest_neighbours *nearest)
{
    return iotide_known_ratio(nearest->job.throughput, nearest->throughput.median);
}

static void print_speed(const struct iotide_screen *screen,
                        const struct iotide_nearest_neighbours *nearest)
{
    double ratio = speed_ratio(nearest);
    if (ratio <= 0)
        iotide_screen_fact(screen, "throughput", "%s",
                           iotide_rate_text(nearest->job.throughput).text);
    else
        iotide_screen_fact(
            screen, "throughput", "%s, %.1f times %s than their median; %zu of %zu were faster",
            iotide_rate_text(nearest->job.throughput).text, ratio < 1 ? 1 / ratio : ratio,
            ratio < 1 ? "lower" : "higher", nearest->faster, nearest->throughput.count);
    iotide_screen_fact(screen, "theirs", "%s", iotide_throughput_phrase(&nearest->throughput).text);
    if (nearest->meta_share.value >= 0)
        iotide_screen_fact(screen, "time in metadata", "%s of its I/O time, against %s",
                           iotide_percent_text(nearest->meta_share.value).text,
                           iotide_percent_text(nearest->meta_share.usual).text);
    if (nearest->others_rate.value >= 0)
        iotide_screen_fact(screen, "others meanwhile", "%s on its file system, against %s",
                           iotide_rate_text(nearest->others_rate.value).text,
                           iotide_rate_text(nearest->others_rate.usual).text);
}

static void member_columns(struct iotide_table_writer *table, const struct iotide_fleet_job *member)
{
    struct iotide_number start = iotide_time_text(member->start_time);
    iotide_col_text(table, "log", NULL, 0, member->log);
    iotide_col_double(table, NULL, "throughput", IOTIDE_AS_RATE, member->throughput);
    iotide_col_text(table, "user", "user", IOTIDE_AS_WORDS | IOTIDE_OPTIONAL, member->user);
    iotide_col_text(table, "program", "program", IOTIDE_AS_WORDS | IOTIDE_OPTIONAL,
                    member->program);
    iotide_col_text(table, "start", NULL, 0, member->start_time < 0 ? NULL : start.text);
    iotide_col_printf(table, "started", IOTIDE_AS_NAME, "%.10s", start.text);
    iotide_col_double(table, "throughput", NULL, IOTIDE_AS_RATE, member->throughput);
    iotide_col_text(table, NULL, "log", IOTIDE_AS_PATH, member->log);
}

static void neighbour_row(struct iotide_table_writer *table, const struct iotide_fleet_job *member,
                          double distance)
{
    iotide_col_int(table, "id", NULL, IOTIDE_AS_NUMBER, member->id);
    iotide_col_double(table, "distance", NULL, IOTIDE_AS_NUMBER, distance);
    iotide_col_printf(table, "distance", 0, "%.2f", distance);
    member_columns(table, member);
    iotide_end_row(table);
}

static int neighbours_table(struct iotide_table_writer table,
                            const struct iotide_nearest_neighbours *nearest)
{
    if (table.wants_header)
        neighbour_row(&table, &nearest->job, 0);
    for (size_t i = 0; i < nearest->count; i++)
        neighbour_row(&table, nearest->neighbours[i].member, nearest->neighbours[i].distance);
    return iotide_table_end(&table);
}

static int print_text(const struct iotide_screen *screen,
                      const struct iotide_nearest_neighbours *nearest)
{
    iotide_screen_print(screen, IOTIDE_STYLE_STRONG, nearest->job.log);
    if (!nearest->count) {
        fputs(": there is no other job to compare it with\n", screen->out);
        return 0;
    }
    fprintf(screen->out, " beside the %s most like it\n",
            iotide_amount_phrase((int64_t)nearest->count, "job").text);
    if (nearest->is_outlier)
        iotide_screen_fact(screen, "caution", "none of them is close, so this says little");
    print_speed(screen, nearest);
    for (size_t i = 0; i < nearest->differences.count; i++)
        iotide_screen_fact(screen, i ? "" : "differs by", "%s",
                           iotide_trait_phrase(&nearest->differences.items[i]).text);
    if (!nearest->differences.count)
        iotide_screen_fact(screen, "differs by", "nothing that stands out");
    unsigned options = IOTIDE_TABLE_SPACED | (screen->is_terminal ? 0 : IOTIDE_TABLE_UNCUT);
    return neighbours_table(iotide_table_as_text(screen, options), nearest);
}

static void put_contrast(struct iotide_json *json, const char *key, struct iotide_contrast contrast)
{
    iotide_json_line_object(json, key);
    iotide_json_nonneg_double(json, "value", contrast.value);
    iotide_json_nonneg_double(json, "usual", contrast.usual);
    iotide_json_end(json);
}

static void print_json(FILE *out, const struct iotide_nearest_neighbours *nearest)
{
    struct iotide_json json = {.out = out};
    iotide_json_object(&json, NULL);
    iotide_json_line_object(&json, "job");
    struct iotide_table_writer job = iotide_row_as_json(&json);
    member_columns(&job, &nearest->job);
    iotide_json_end(&json);
    iotide_json_bool(&json, "outlier", nearest->is_outlier);
    iotide_json_quantiles(&json, "throughput", &nearest->throughput);
    iotide_json_nonneg_double(&json, "throughput_ratio", speed_ratio(nearest));
    iotide_json_unsigned(&json, "faster", nearest->faster);
    put_contrast(&json, "metadata_time_share", nearest->meta_share);
    put_contrast(&json, "others_bytes_per_s", nearest->others_rate);
    iotide_json_traits(&json, "differences", &nearest->differences);
    neighbours_table(iotide_table_as_json(&json, "neighbours"), nearest);
    iotide_json_end(&json);
}

int iotide_print_nearest_neighbours(const struct iotide_screen *screen, enum iotide_table_form form,
                                    const struct iotide_nearest_neighbours *nearest)
{
    if (form == IOTIDE_IN_TEXT)
        return print_text(screen, nearest);
    if (form == IOTIDE_IN_CSV)
        return neighbours_table(iotide_table_as_csv(screen->out), nearest);
    print_json(screen->out, nearest);
    return 0;
}
