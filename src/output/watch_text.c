#include <inttypes.h>
#include <math.h>

#include "base/safe_text.h"
#include "output/grid.h"
#include "output/period/period.h"
#include "output/watch.h"

static void add_rates(struct iotide_grid *grid, const struct iotide_rate *pace)
{
    iotide_grid_styled(grid, IOTIDE_STYLE_READ,
                       iotide_rate_text(pace->bytes_per_s[IOTIDE_READING]).text);
    iotide_grid_styled(grid, IOTIDE_STYLE_WRITE,
                       iotide_rate_text(pace->bytes_per_s[IOTIDE_WRITING]).text);
}

static void add_totals(struct iotide_grid *grid, const struct iotide_rate *pace)
{
    iotide_grid_cell(grid, iotide_size_text(pace->bytes[IOTIDE_READING]).text);
    iotide_grid_cell(grid, iotide_size_text(pace->bytes[IOTIDE_WRITING]).text);
}

static void add_id(struct iotide_grid *grid, int64_t id)
{
    if (id < 0)
        iotide_grid_cell(grid, "");
    else
        iotide_grid_format(grid, IOTIDE_STYLE_PLAIN, "%" PRId64, id);
}

static int print_ranks(const struct iotide_screen *screen, const struct iotide_live_sample *pulse,
                       size_t most)
{
    static const struct iotide_grid_column COLUMNS[] = {
        {"rank", IOTIDE_ALIGN_RIGHT},    {"pid", IOTIDE_ALIGN_RIGHT},
        {"reading", IOTIDE_ALIGN_RIGHT}, {"writing", IOTIDE_ALIGN_RIGHT},
        {"busy", IOTIDE_ALIGN_RIGHT},    {"read", IOTIDE_ALIGN_RIGHT},
        {"written", IOTIDE_ALIGN_RIGHT}, {"region", IOTIDE_ALIGN_PATH}};
    const struct iotide_rates *ranks = &pulse->ranks;
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t i = 0; i < ranks->count && i < most; i++) {
        const struct iotide_rate *pace = &ranks->items[i];
        add_id(&grid, pace->rank);
        add_id(&grid, pace->pid);
        add_rates(&grid, pace);
        iotide_grid_cell(&grid, iotide_percent_text(pace->busy_share).text);
        add_totals(&grid, pace);
        iotide_grid_cell(&grid, iotide_region_path(pulse->job, pace->region).text);
    }
    fputc('\n', screen->out);
    return iotide_grid_print(&grid, screen);
}

static int print_files(const struct iotide_screen *screen, const struct iotide_rates *files,
                       size_t most)
{
    static const struct iotide_grid_column COLUMNS[] = {{"top files", IOTIDE_ALIGN_PATH},
                                                        {"reading", IOTIDE_ALIGN_RIGHT},
                                                        {"writing", IOTIDE_ALIGN_RIGHT},
                                                        {"read", IOTIDE_ALIGN_RIGHT},
                                                        {"written", IOTIDE_ALIGN_RIGHT}};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t i = 0; i < files->count && i < most; i++) {
        iotide_grid_cell(&grid, files->items[i].path);
        add_rates(&grid, &files->items[i]);
        add_totals(&grid, &files->items[i]);
    }
    fputc('\n', screen->out);
    return iotide_grid_print(&grid, screen);
}

static struct iotide_number next_burst_text(const struct iotide_live_sample *pulse,
                                            double now_unix_s)
{
    struct iotide_number text = {"-"};
    double wait_s = iotide_next_burst_unix_s(pulse) - now_unix_s;
    if (!isnan(wait_s))
        snprintf(text.text, sizeof text.text, wait_s >= 0 ? "in %.16s" : "due %.16s ago",
                 iotide_duration_text(fabs(wait_s)).text);
    return text;
}

static void print_facts(const struct iotide_screen *screen, const struct iotide_live_sample *pulse,
                        double now_unix_s)
{
    const struct iotide_job *job = pulse->job;
    const struct iotide_rate *total = &pulse->total;
    char ranks[48] = "";
    if (!pulse->by_process)
        snprintf(ranks, sizeof ranks, "%s ranks, ", iotide_count_text(job->rank_count).text);
    iotide_screen_fact(screen, pulse->running ? "running for" : "ran for",
                       "%s (%s%s of %s processes running)", iotide_duration_text(job->wall_s).text,
                       ranks, iotide_count_text(pulse->running).text,
                       iotide_count_text(pulse->process_count).text);
    iotide_screen_fact(screen, "bandwidth", "%s read, %s written, over %s",
                       iotide_rate_text(total->bytes_per_s[IOTIDE_READING]).text,
                       iotide_rate_text(total->bytes_per_s[IOTIDE_WRITING]).text,
                       iotide_duration_text(pulse->span_s).text);
    iotide_screen_fact(screen, "busy share", "%s, in the busiest %s",
                       iotide_percent_text(total->busy_share).text,
                       pulse->by_process ? "process" : "rank");
    iotide_screen_fact(screen, "so far", "%s read, %s written",
                       iotide_size_text(total->bytes[IOTIDE_READING]).text,
                       iotide_size_text(total->bytes[IOTIDE_WRITING]).text);
    if (total->region)
        iotide_screen_fact(screen, "in region", "%s", iotide_region_path(job, total->region).text);
    if (pulse->mapped_bytes[IOTIDE_READING] >= 0)
        iotide_screen_fact(screen, "through mappings", "~%s read, ~%s written, estimated",
                           iotide_size_text(pulse->mapped_bytes[IOTIDE_READING]).text,
                           iotide_size_text(pulse->mapped_bytes[IOTIDE_WRITING]).text);
    const int64_t *network = pulse->network_bytes;
    if (network[IOTIDE_READING] > 0 || network[IOTIDE_WRITING] > 0)
        iotide_screen_fact(screen, "network", "%s read, %s written (unattributed)",
                           iotide_size_text(network[IOTIDE_READING]).text,
                           iotide_size_text(network[IOTIDE_WRITING]).text);
    if (isnan(pulse->period_s))
        iotide_screen_fact(screen, "next burst", "no period found");
    else
        iotide_screen_fact(
            screen, "next burst", "%s (%ss every %s)", next_burst_text(pulse, now_unix_s).text,
            iotide_direction_names[pulse->direction], iotide_period_text(pulse->period_s).text);
    double age_s = now_unix_s - ((double)job->start_unix_ns / 1e9 + job->wall_s);
    if (job->start_unix_ns >= 0 && age_s > 2)
        iotide_screen_fact(screen, "as of", "%s ago", iotide_duration_text(age_s).text);
}

static int print_job(const struct iotide_screen *screen, const struct iotide_watched_job *watched,
                     const struct iotide_watch_frame *frame)
{
    const struct iotide_live_sample *pulse = watched->pulse;
    size_t used = iotide_screen_print(screen, IOTIDE_STYLE_STRONG, "Job ");
    used += iotide_screen_print(screen, IOTIDE_STYLE_STRONG, watched->id);
    if (*pulse->job->command && used + 10 < screen->width) {
        fputs(": ", screen->out);
        iotide_safe_print_elided(screen->out, pulse->job->command, screen->width - used - 2);
    }
    fputc('\n', screen->out);
    print_facts(screen, pulse, frame->now_unix_s);
    if (frame->most_rows == 0)
        return 0;
    if (pulse->ranks.count > 1 && print_ranks(screen, pulse, frame->most_rows) < 0)
        return -1;
    return pulse->files.count ? print_files(screen, &pulse->files, frame->most_rows) : 0;
}

static int print_overview(const struct iotide_screen *screen,
                          const struct iotide_watch_frame *frame)
{
    static const struct iotide_grid_column COLUMNS[] = {
        {"job", IOTIDE_ALIGN_PATH},         {"reading", IOTIDE_ALIGN_RIGHT},
        {"writing", IOTIDE_ALIGN_RIGHT},    {"busy", IOTIDE_ALIGN_RIGHT},
        {"next burst", IOTIDE_ALIGN_RIGHT}, {"command", IOTIDE_ALIGN_WORDS}};
    struct iotide_grid grid = IOTIDE_GRID(COLUMNS);
    for (size_t i = 0; i < frame->count; i++) {
        const struct iotide_live_sample *pulse = frame->jobs[i].pulse;
        iotide_grid_cell(&grid, frame->jobs[i].id);
        add_rates(&grid, &pulse->total);
        iotide_grid_cell(&grid, iotide_percent_text(pulse->total.busy_share).text);
        iotide_grid_cell(&grid, next_burst_text(pulse, frame->now_unix_s).text);
        iotide_grid_cell(&grid, pulse->job->command);
    }
    return iotide_grid_print(&grid, screen);
}

int iotide_print_watch_text(const struct iotide_screen *screen,
                            const struct iotide_watch_frame *frame)
{
    fprintf(screen->out, "%s: %zu job%s\n", iotide_date_text(llround(frame->now_unix_s * 1e9)).text,
            frame->count, frame->count == 1 ? "" : "s");
    if (frame->count > 1 && print_overview(screen, frame) < 0)
        return -1;
    for (size_t i = 0; i < frame->count; i++) {
        fputc('\n', screen->out);
        if (print_job(screen, &frame->jobs[i], frame) < 0)
            return -1;
    }
    return 0;
}
