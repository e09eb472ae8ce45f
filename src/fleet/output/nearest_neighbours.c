/* nearest_neighbours.c: `fleet cluster --like` as text, JSON and CSV. */
#include "fleet/output/fleet.h"
#include "fleet/output/phrases.h"
#include "output/csv.h"
#include "output/grid.h"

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

static int print_neighbours(const struct iotide_screen *screen,
                            const struct iotide_nearest_neighbours *nearest)
{
    static const struct iotide_grid_column COLUMNS[] = {
        {"distance", IOTIDE_ALIGN_RIGHT}, {"throughput", IOTIDE_ALIGN_RIGHT},
        {"user", IOTIDE_ALIGN_WORDS},     {"program", IOTIDE_ALIGN_WORDS},
        {"started", IOTIDE_ALIGN_LEFT},   {"log", IOTIDE_ALIGN_PATH}};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    grid.whole = !screen->is_terminal;
    for (size_t i = 0; i < nearest->count; i++) {
        const struct iotide_member *member = nearest->neighbours[i].member;
        iotide_grid_format(&grid, IOTIDE_STYLE_PLAIN, "%.2f", nearest->neighbours[i].distance);
        iotide_grid_cell(&grid, iotide_rate_text(member->throughput).text);
        iotide_grid_cell(&grid, member->user);
        iotide_grid_cell(&grid, member->program);
        iotide_grid_format(&grid, IOTIDE_STYLE_PLAIN, "%.10s",
                           iotide_time_text(member->start_time).text);
        iotide_grid_cell(&grid, member->log);
    }
    fputc('\n', screen->out);
    return iotide_grid_print(&grid, screen);
}

int iotide_print_nearest_neighbours_text(const struct iotide_screen *screen,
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
    return print_neighbours(screen, nearest);
}

static void put_member(struct iotide_json *json, const struct iotide_member *member)
{
    iotide_json_text(json, "log", member->log);
    iotide_json_known_text(json, "user", member->user);
    iotide_json_known_text(json, "program", member->program);
    iotide_json_text(json, "start",
                     member->start_time < 0 ? NULL : iotide_time_text(member->start_time).text);
    iotide_json_nonneg_double(json, "throughput", member->throughput);
}

static void put_contrast(struct iotide_json *json, const char *key, struct iotide_contrast contrast)
{
    iotide_json_line_object(json, key);
    iotide_json_nonneg_double(json, "value", contrast.value);
    iotide_json_nonneg_double(json, "usual", contrast.usual);
    iotide_json_end(json);
}

void iotide_print_nearest_neighbours_json(FILE *out,
                                          const struct iotide_nearest_neighbours *nearest)
{
    struct iotide_json json = {.out = out};
    iotide_json_object(&json, NULL);
    iotide_json_line_object(&json, "job");
    put_member(&json, &nearest->job);
    iotide_json_end(&json);
    iotide_json_bool(&json, "outlier", nearest->is_outlier);
    iotide_json_quantiles(&json, "throughput", &nearest->throughput);
    iotide_json_nonneg_double(&json, "throughput_ratio", speed_ratio(nearest));
    iotide_json_unsigned(&json, "faster", nearest->faster);
    put_contrast(&json, "metadata_time_share", nearest->meta_share);
    put_contrast(&json, "others_bytes_per_s", nearest->others_rate);
    iotide_json_traits(&json, "differences", &nearest->differences);
    iotide_json_array(&json, "neighbours");
    for (size_t i = 0; i < nearest->count; i++) {
        iotide_json_line_object(&json, NULL);
        iotide_json_int(&json, "id", nearest->neighbours[i].member->id);
        iotide_json_double(&json, "distance", nearest->neighbours[i].distance);
        put_member(&json, nearest->neighbours[i].member);
        iotide_json_end(&json);
    }
    iotide_json_end(&json);
    iotide_json_end(&json);
}

void iotide_print_nearest_neighbours_csv(FILE *out, const struct iotide_nearest_neighbours *nearest)
{
    struct iotide_csv csv = {.out = out};
    fputs("id,distance,log,user,program,start,throughput\n", out);
    for (size_t i = 0; i < nearest->count; i++) {
        const struct iotide_member *member = nearest->neighbours[i].member;
        iotide_csv_int(&csv, member->id);
        iotide_csv_double(&csv, nearest->neighbours[i].distance);
        iotide_csv_text(&csv, member->log);
        iotide_csv_text(&csv, member->user);
        iotide_csv_text(&csv, member->program);
        iotide_csv_text(&csv,
                        member->start_time < 0 ? NULL : iotide_time_text(member->start_time).text);
        iotide_csv_nonneg_double(&csv, member->throughput);
        iotide_csv_end_row(&csv);
    }
}
