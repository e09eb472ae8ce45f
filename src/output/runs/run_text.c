/* run_text.c: one run on the terminal. It follows cudf-polars' layout, whose columns have fixed
 * widths, so it does not use output/table.h. */
#include <inttypes.h>
#include <math.h>

#include "analysis/runs/timings.h"
#include "base/safe_text.h"
#include "base/units.h"
#include "output/runs/runs.h"

enum { RULE_WIDTH = 78, QUERY_WIDTH = 6, WIDEST_QUERY = 40, MOST_FAILURES = 20 };

struct printer {
    FILE *out;
    const struct iotide_runs_page *page;
    const struct iotide_run *run;
    const char *key;
    int query_width;
};

static struct iotide_number format_known(const char *format, double value)
{
    struct iotide_number number = {"-"};
    if (value >= 0)
        snprintf(number.text, sizeof number.text, format, value);
    return number;
}

static void print_rule(FILE *out)
{
    for (int i = 0; i < RULE_WIDTH; i++)
        fputc('=', out);
    fputc('\n', out);
}

/* Leaves out `more` if it is empty, and the whole line if `value` is empty too. */
static void print_fact(FILE *out, const char *label, const char *value, const char *before,
                       const char *more, const char *after)
{
    if (!*value && !*more)
        return;
    fprintf(out, "%-10s: ", label);
    iotide_safe_print(out, *value ? value : "-");
    if (*more) {
        fprintf(out, "  %s", before);
        iotide_safe_print(out, more);
        fputs(after, out);
    }
    fputc('\n', out);
}

static void print_header(FILE *out, const struct iotide_run *run)
{
    print_rule(out);
    print_fact(out, "run", run->id, "(", run->timestamp, ")");
    print_fact(out, "engine", run->engine, "frontend=", run->frontend, "");
    print_fact(out, "dataset", run->dataset, "scale=", run->scale, "");
    print_fact(out, "workers", format_known("%.0f", (double)run->workers).text,
               "iterations=", format_known("%.0f", (double)run->iterations).text, "");
    print_rule(out);
}

static void print_query(const struct printer *printer, const char *query)
{
    size_t width = iotide_safe_width(query);
    fprintf(printer->out, "  %*s", width < WIDEST_QUERY ? printer->query_width - (int)width : 0,
            "");
    iotide_safe_print_elided(printer->out, query, WIDEST_QUERY);
}

static void print_timings(const struct printer *printer)
{
    FILE *out = printer->out;
    fputs("\nTimings\n", out);
    print_query(printer, printer->key);
    fprintf(out, "  %5s  %9s  %9s  %9s\n", "iters", "min", "max", "mean");
    struct iotide_timing timing;
    for (size_t at = 0; iotide_next_timing(printer->run, &at, &timing);) {
        print_query(printer, timing.query);
        if (timing.successes)
            fprintf(out, "  %5zu  %9s  %9s  %9s\n", timing.successes,
                    format_known("%.4fs", timing.min_s).text,
                    format_known("%.4fs", timing.max_s).text,
                    format_known("%.4fs", timing.mean_s).text);
        else
            fprintf(out, "  %5s  no successful iterations\n", "-");
    }
    print_query(printer, "total");
    fprintf(out, "%29s  %8.4fs\n", "", iotide_total_time(printer->run));
}

static void print_trial_name(const struct printer *printer, const struct iotide_trial *trial)
{
    iotide_safe_print(printer->out, printer->key);
    fputc(' ', printer->out);
    iotide_safe_print(printer->out, trial->query);
    fprintf(printer->out, ", iteration %" PRId64, trial->iteration);
}

/* Only the last line of an error is shown, because a Python traceback ends with the cause. */
static void print_last_line(FILE *out, const char *text)
{
    size_t end = strlen(text);
    while (end && (text[end - 1] == '\n' || text[end - 1] == '\r'))
        end--;
    const char *newline = memrchr(text, '\n', end), *start = newline ? newline + 1 : text;
    char line[256];
    snprintf(line, sizeof line, "%.*s", (int)(text + end - start), start);
    iotide_safe_print(out, *line ? line : "no reason was recorded");
}

static void print_failures(const struct printer *printer)
{
    size_t count = 0;
    for (size_t i = 0; i < printer->run->trials.count; i++) {
        const struct iotide_trial *trial = &printer->run->trials.items[i];
        if (!trial->error || trial->iteration < 0 || ++count > MOST_FAILURES)
            continue;
        fputs(count == 1 ? "\nFailures\n  " : "  ", printer->out);
        print_trial_name(printer, trial);
        fputs(": ", printer->out);
        print_last_line(printer->out, trial->error);
        fputc('\n', printer->out);
    }
    if (count > MOST_FAILURES)
        fprintf(printer->out, "  and %zu more; --json has them all\n", count - MOST_FAILURES);
}

static void print_ranks(const struct printer *printer, const struct iotide_trial *trial)
{
    size_t most = printer->page->most_ranks;
    for (size_t i = 0; i < trial->rank_count && i < most; i++) {
        const struct iotide_rank_io *io = &printer->run->ranks.items[trial->first_rank + i];
        print_query(printer, trial->query);
        fprintf(printer->out, "  %4" PRId64 "  %4s  %7s  %11s  %11s  %9s  %6s  %11s  ",
                trial->iteration,
                io->rank < 0 ? "all" : format_known("%.0f", (double)io->rank).text,
                format_known("%.0f", (double)io->operations).text,
                iotide_size_text(io->bytes_read).text, iotide_size_text(io->bytes_written).text,
                format_known(io->busy_is_estimate ? "~%.1fms" : "%.1fms", io->busy_s * 1e3).text,
                format_known("%.1f%%", iotide_busy_share(io) * 100).text,
                format_known("%.2fGB/s", iotide_busy_bandwidth(io) / 1e9).text);
        iotide_safe_print(printer->out, *io->backends ? io->backends : "-");
        fputc('\n', printer->out);
    }
    if (trial->rank_count > most)
        fprintf(printer->out, "  %*s  and %zu more ranks; --all shows them\n", printer->query_width,
                "", trial->rank_count - most);
}

static void print_skew(const struct printer *printer)
{
    const struct iotide_run *run = printer->run;
    bool some_idle = false;
    for (const struct iotide_trial *trial = run->trials.items;
         trial < run->trials.items + run->trials.count; trial++) {
        if (!isinf(iotide_read_skew(run, trial)))
            continue;
        fputs(some_idle ? ", " : "\n  ranks that read nothing while peers did: ", printer->out);
        fputs(printer->page->comparison ? "" : "q", printer->out);
        iotide_safe_print(printer->out, trial->query);
        fprintf(printer->out, " iter %" PRId64, trial->iteration);
        some_idle = true;
    }
    const struct iotide_trial *widest = iotide_widest_skew(run);
    if (widest) {
        fprintf(printer->out, "\n  widest %sread skew: %.2fx (", some_idle ? "finite " : "",
                iotide_read_skew(run, widest));
        print_trial_name(printer, widest);
    }
    fputs(widest ? ")\n" : some_idle ? "\n" : "", printer->out);
}

static void print_io(const struct printer *printer)
{
    FILE *out = printer->out;
    if (!printer->run->ranks.count) {
        fputs(printer->page->comparison
                  ? "\nThese inputs have no I/O for each rank.\n"
                  : "\nI/O was not collected: use iotide.Sweep(enabled=True), or in cudf-polars "
                    "kvikio_statistics.\n",
              out);
        return;
    }
    fputs("\nI/O per rank\n", out);
    print_query(printer, printer->key);
    fprintf(out, "  %4s  %4s  %7s  %11s  %11s  %9s  %6s  %11s  backends\n", "iter", "rank", "ops",
            "read", "written", "busy", "busy%", "bandwidth");
    for (size_t i = 0; i < printer->run->trials.count; i++)
        print_ranks(printer, &printer->run->trials.items[i]);
    print_skew(printer);
}

void iotide_print_run(const struct iotide_screen *screen, const struct iotide_runs_page *page,
                      const struct iotide_run *run)
{
    struct printer printer = {screen->out, page, run,
                              page->comparison ? page->comparison->key : "query", QUERY_WIDTH};
    for (size_t i = 0; i <= run->trials.count; i++) {
        size_t width = iotide_safe_width(i ? run->trials.items[i - 1].query : printer.key);
        if (width > (size_t)printer.query_width)
            printer.query_width = width < WIDEST_QUERY ? (int)width : WIDEST_QUERY;
    }
    print_header(screen->out, run);
    print_timings(&printer);
    print_failures(&printer);
    if (page->with_io)
        print_io(&printer);
}
