/* metrics.c: prints the derived metrics of darshan-parser's --total, --file and --perf. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/darshan_metrics.h"
#include "output/dump/internal.h"

static int print_totals(struct iotide_dump *dump, const struct iotide_dump_counters *counters)
{
    const struct iotide_darshan_cells *all = counters->all.items;
    int64_t *totals = calloc(counters->all.count + 1, sizeof *totals);
    if (!totals)
        return -1;
    iotide_darshan_totals(&dump->view, counters->module->layer, all, counters->all.count, totals);
    iotide_print_text(&dump->printer, "\n");
    for (size_t i = 0; i < counters->all.count; i++) {
        if (!iotide_dump_shows(counters, i, totals[i]))
            continue;
        iotide_print(&dump->printer, "total_%s%s: ", counters->module->prefix, all[i].name);
        if (iotide_unit_is_double(all[i].counter->unit))
            iotide_print_fixed(&dump->printer, iotide_double_of(totals[i]), 0, 6);
        else
            iotide_print_int(&dump->printer, totals[i], 0);
        iotide_print_text(&dump->printer, "\n");
    }
    free(totals);
    return 0;
}

static void print_files(struct iotide_printer *printer, const struct iotide_file_count *classes)
{
    static const char *const NAMES[IOTIDE_FILE_CLASSES] = {"total",      "read_only", "write_only",
                                                           "read_write", "unique",    "shared"};
    iotide_print_text(printer, "\n# Files by class, with their number, bytes and highest offset\n");
    for (int i = 0; i < IOTIDE_FILE_CLASSES; i++)
        iotide_print(printer, "# %s: %" PRId64 " %" PRId64 " %" PRId64 "\n", NAMES[i],
                     classes[i].files, classes[i].bytes, classes[i].highest_offset);
}

static void print_performance(struct iotide_printer *printer,
                              const struct iotide_darshan_metrics *metrics)
{
    const struct iotide_rank_time *slowest = &metrics->slowest;
    int64_t bytes = metrics->classes[IOTIDE_FILES_ALL].bytes;
    double time_s = slowest->io_s + metrics->shared_s;
    iotide_print(printer, "\n# Bandwidth, estimated from the time of the slowest ranks\n");
    iotide_print(printer, "# total_bytes: %" PRId64 "\n", bytes);
    iotide_print(printer, "# unique files: slowest_rank_io_time: %f\n", slowest->io_s);
    iotide_print(printer, "# unique files: slowest_rank_meta_only_time: %f\n", slowest->meta_s);
    iotide_print(printer, "# unique files: slowest_rank_rw_only_time: %f\n", slowest->data_s);
    iotide_print(printer, "# unique files: slowest_rank: %" PRId64 "\n", slowest->rank);
    iotide_print(printer, "# shared files: time_by_slowest: %f\n", metrics->shared_s);
    iotide_print(printer, "# agg_time_by_slowest: %f # seconds\n", time_s);
    iotide_print(printer, "# agg_perf_by_slowest: %f # MiB/s\n",
                 time_s != 0 ? (double)bytes / (1 << 20) / time_s : 0);
}

int iotide_dump_metrics(struct iotide_dump *dump, const struct iotide_dump_counters *counters)
{
    const struct iotide_dump_options *options = dump->options;
    struct iotide_darshan_metrics metrics;
    if (options->total && print_totals(dump, counters) < 0)
        return -1;
    if (!options->file && !options->perf)
        return 0;
    if (iotide_darshan_metrics(&dump->view, counters->module->layer, &metrics) < 0)
        return -1;
    if (options->file)
        print_files(&dump->printer, metrics.classes);
    if (options->perf)
        print_performance(&dump->printer, &metrics);
    return 0;
}
