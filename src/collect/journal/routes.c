#include "collect/journal/routes.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/order.h"
#include "base/units.h"
#include "collect/journal/remote_scan.h"

/* Returns the requests in flight. */
static int64_t read_queues(struct iotide_collector *collector, struct iotide_journal_view *view)
{
    int64_t count = 0;
    size_t steps = 0;
    const struct iotide_journal_queue *queue =
        iotide_view_as(iotide_journal_queue, view, view->journal->queues);
    for (; queue && iotide_view_step(view, &steps);
         queue = iotide_view_as(iotide_journal_queue, view, queue->next)) {
        count += queue->depth;
        for (int direction = 0; direction < 2; direction++)
            collector->seen_bytes[direction] -= queue->unseen_by_kernel[direction];
    }
    return count;
}

/* From outside there is only the file's time to go by. */
static bool was_written(const struct iotide_journal_mapping *mapping,
                        const struct iotide_journal_file *file)
{
    struct stat status;
    return mapping->writes_file &&
           (stat(file->name, &status) < 0 ||
            (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec !=
                (uint64_t)mapping->modified_ns);
}

static int by_file(const void *left, const void *right)
{
    const struct iotide_late_touch *a = left, *b = right;
    return iotide_order(a->file, b->file);
}

static int read_mappings(struct iotide_collector *collector, struct iotide_journal_reading *reading,
                         bool is_running)
{
    struct iotide_journal_view *view = &reading->view;
    struct iotide_remote_scan glimpse = {.identity = is_running ? &view->journal->identity : NULL};
    size_t steps = 0;
    int result = 0;
    const struct iotide_journal_mapping *mapping =
        iotide_view_as(iotide_journal_mapping, view, view->journal->mappings);
    for (; result == 0 && mapping && iotide_view_step(view, &steps);
         mapping = iotide_view_as(iotide_journal_mapping, view, mapping->next)) {
        iotide_ref ref = mapping->file;
        const struct iotide_journal_file *file = iotide_view_file(view, ref);
        if (!file || file->has_reported_copies)
            continue;
        uint64_t found = iotide_remote_scan_process(&glimpse, mapping), counted = mapping->counted;
        collector->routes.left_mapped += !is_running && file->kind != IOTIDE_NAME_SYSTEM;
        if (found <= counted)
            continue;
        struct iotide_late_touch *touch = iotide_push(&reading->late_touches);
        if (touch)
            *touch = (struct iotide_late_touch){ref, was_written(mapping, file), found - counted};
        else
            result = -1;
    }
    iotide_remote_scan_end(&glimpse);
    if (reading->late_touches.count)
        qsort(reading->late_touches.items, reading->late_touches.count,
              sizeof *reading->late_touches.items, by_file);
    return result;
}

int iotide_collect_routes(struct iotide_collector *collector,
                          struct iotide_journal_reading *reading, struct iotide_process *process)
{
    const struct iotide_journal *journal = reading->view.journal;
    bool is_running = process->ending == IOTIDE_ENDING_RUNNING;
    collector->routes.rings += journal->unfollowed_rings;
    collector->routes.completions += journal->unfollowed_completions;
    collector->routes.requests += journal->unfollowed_requests;
    collector->routes.unmeasured += journal->unmeasured_mappings != 0;
    int64_t in_flight = read_queues(collector, &reading->view);
    process->interrupted += is_running ? 0 : in_flight & INT32_MAX;
    return journal->state == IOTIDE_STATE_EXITED || collector->options->without_files
               ? 0
               : read_mappings(collector, reading, is_running);
}

void iotide_add_late_touches(const struct iotide_journal_reading *reading, iotide_ref file,
                             struct iotide_journal_transfers transfers[2])
{
    const struct iotide_late_touch *all = reading->late_touches.items, key = {.file = file};
    size_t count = reading->late_touches.count;
    const struct iotide_late_touch *touch =
        count ? bsearch(&key, all, count, sizeof key, by_file) : NULL;
    while (touch && touch > all && touch[-1].file == file)
        touch--;
    for (; touch && touch < all + count && touch->file == file; touch++)
        transfers[touch->is_written].bytes += touch->bytes;
}

static int note_rings(struct iotide_job *job, uint64_t completions)
{
    static const char WHY[] = "io_uring was used in a way that cannot be followed (inline system "
                              "calls, a static liburing or SQPOLL)";
    if (!completions)
        return iotide_job_add_note(job, IOTIDE_NOTE_INFO, "%s, so its bytes are not counted.", WHY);
    return iotide_job_add_note(
        job, IOTIDE_NOTE_INFO, "%s. Its rings show %s completion%s, whose bytes are not counted.",
        WHY, iotide_count_text((int64_t)completions).text, completions == 1 ? "" : "s");
}

int iotide_note_routes(struct iotide_collector *collector)
{
    struct iotide_job *job = collector->job;
    const struct iotide_route_totals *totals = &collector->routes;
    if (totals->rings && note_rings(job, totals->completions) < 0)
        return -1;
    if (totals->requests &&
        iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                            "The bytes of %s io_uring request%s are not counted: the entry, the "
                            "file or the result could not be seen.",
                            iotide_count_text((int64_t)totals->requests).text,
                            totals->requests == 1 ? "" : "s") < 0)
        return -1;
    if (totals->left_mapped &&
        iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                            "Files were still mapped when a process was killed, so MMAP lacks what "
                            "was touched since they were last looked at.") < 0)
        return -1;
    return !totals->unmeasured
               ? 0
               : iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                                     "Some mapped files could not be looked at (that needs "
                                     "/proc/PID/pagemap), so MMAP lacks what was touched in them.");
}
