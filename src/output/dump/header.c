/* header.c: the lines that both of Darshan's parsers begin with. */
#include <inttypes.h>
#include <time.h>

#include "output/dump/internal.h"

enum { BILLION = 1000000000 };

static void print_fact(struct iotide_printer *printer, const char *label, const char *first,
                       const char *between, const char *second)
{
    iotide_print_text(printer, label);
    iotide_print_safely(printer, first);
    iotide_print_text(printer, between);
    iotide_print_safely(printer, second);
    iotide_print_text(printer, "\n");
}

static void print_title(struct iotide_printer *printer, const char *title)
{
    iotide_print(printer, "\n# %s\n# -------------------------------------------------------\n",
                 title);
}

static void print_time(struct iotide_printer *printer, const char *which, int64_t unix_ns)
{
    time_t seconds = unix_ns / BILLION;
    char date[32] = "\n";
    ctime_r(&seconds, date);
    iotide_print(printer, "# %s_time: %" PRId64 "\n# %s_time_asci: %s", which, (int64_t)seconds,
                 which, date);
}

static double as_seconds(int64_t unix_ns)
{
    int64_t seconds = unix_ns / BILLION;
    return (double)seconds + (double)(unix_ns % BILLION) / BILLION;
}

static void print_job(struct iotide_printer *printer, const struct iotide_darshan_view *view)
{
    const struct iotide_job *job = view->job;
    print_fact(printer, "# darshan log version: ", view->has_origin ? view->origin.version : "3.41",
               "", "");
    print_fact(printer,
               "# compression method: ", view->has_origin ? view->origin.compression : "NONE", "",
               "");
    print_fact(printer, "# exe: ", job->command, "", "");
    iotide_print(printer, "# uid: %" PRId64 "\n# jobid: %" PRId64 "\n", job->uid, view->job_id);
    print_time(printer, "start", view->start_ns);
    print_time(printer, "end", view->end_ns);
    /* To match darshan-parser, subtract the two dates as doubles, which sometimes shows in the last
     * digit, and take a killed job's end time as 0. */
    iotide_print(printer, "# nprocs: %" PRId64 "\n# run time: %.4f\n", view->rank_count,
                 view->end_ns || view->has_origin
                     ? as_seconds(view->end_ns) - as_seconds(view->start_ns)
                     : IOTIDE_UNKNOWN);
    for (size_t i = 0; i < job->metadata.count; i++) {
        const struct iotide_metadata *pair = &job->metadata.items[i];
        if (!iotide_is_source_key(pair->key))
            print_fact(printer, "# metadata: ", pair->key, " = ", pair->value);
    }
}

static void print_regions(struct iotide_printer *printer,
                          const struct iotide_darshan_origin *origin)
{
    print_title(printer, "log file regions");
    iotide_print(printer,
                 "# header: %d bytes (uncompressed)\n# job data: %" PRIu64 " bytes (compressed)\n"
                 "# record table: %" PRIu64 " bytes (compressed)\n",
                 IOTIDE_DARSHAN_HEADER_BYTES, origin->job_bytes, origin->name_bytes);
    for (int i = 0; i < IOTIDE_DARSHAN_SLOTS; i++) {
        const struct iotide_darshan_slot *slot = &origin->slots[i];
        if (!slot->bytes && !slot->partial)
            continue;
        if (i < IOTIDE_DARSHAN_MODULES)
            iotide_print(printer, "# %s module", iotide_darshan_modules[i].name);
        else
            iotide_print(printer, "# <UNKNOWN> module (id %d)", i);
        iotide_print(printer, ": %" PRIu64 " bytes (compressed), ver=%d\n", slot->bytes,
                     (int)slot->version);
    }
}

static void print_processes(struct iotide_printer *printer, const struct iotide_darshan_view *view)
{
    print_title(printer, "processes (rank, pid, parent, start, end, busy time, host, command)");
    for (uint32_t i = 0; i < view->job->processes.count; i++) {
        const struct iotide_process *process = &view->job->processes.items[i];
        iotide_print(printer, "# process:\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%f\t%f\t%f",
                     iotide_darshan_rank(view, i), process->pid, process->parent_pid,
                     process->start_s, process->end_s, process->busy_s);
        print_fact(printer, "\t", process->host, "\t", process->command);
    }
}

void iotide_dump_header(struct iotide_dump *dump)
{
    struct iotide_printer *printer = &dump->printer;
    const struct iotide_job *job = dump->view.job;
    print_job(printer, &dump->view);
    if (dump->view.has_origin)
        print_regions(printer, &dump->view.origin);
    else
        print_processes(printer, &dump->view);
    print_title(printer, "mounted file systems (mount point and fs type)");
    for (size_t i = 0; i < job->mounts.count; i++)
        print_fact(printer, "# mount entry:\t", job->mounts.items[i].path, "\t",
                   job->mounts.items[i].type);
    for (size_t i = 0; i < job->notes.count; i++)
        print_fact(printer, i ? "# Note. " : "\n# Note. ", job->notes.items[i].text, "", "");
}
