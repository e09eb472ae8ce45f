/* async_mmap.c: asynchronous requests still in flight, and files still mapped, in a journal. */
#include <sys/stat.h>

#include "base/order.h"
#include "collect/journal/collector.h"
#include "collect/journal/remote_scan.h"

/* Returns the requests in flight. */
static int64_t read_queues(struct iotide_collector *collector, struct iotide_journal_view *view)
{
    int64_t count = 0;
    iotide_view_each (iotide_journal_queue, queue, view, view->journal->queues) {
        count += queue->depth;
        for (int direction = 0; direction < 2; direction++)
            collector->seen_bytes[direction] -= queue->unseen_by_kernel[direction];
    }
    return count;
}

/* The page tables do not show a write from outside, so a changed mtime stands for one. */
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
    struct iotide_remote_scan scan = {.identity = is_running ? &view->journal->identity : NULL};
    int result = 0;
    iotide_view_each (iotide_journal_mapping, mapping, view, view->journal->mappings) {
        iotide_ref ref = mapping->file;
        const struct iotide_journal_file *file = iotide_view_file(view, ref);
        if (!file || file->has_reported_copies)
            continue;
        uint64_t found = iotide_remote_scan_process(&scan, mapping), counted = mapping->counted;
        collector->async_mmap.left_mapped += !is_running && file->kind != IOTIDE_NAME_SYSTEM;
        if (found > counted)
            result |= iotide_append(&reading->late_touches,
                                    {ref, was_written(mapping, file), found - counted});
    }
    iotide_remote_scan_end(&scan);
    iotide_sort_items(&reading->late_touches, by_file);
    return result;
}

int iotide_collect_async_mmap(struct iotide_collector *collector,
                              struct iotide_journal_reading *reading,
                              struct iotide_process *process)
{
    const struct iotide_journal *journal = reading->view.journal;
    bool is_running = process->ending == IOTIDE_ENDING_RUNNING;
    collector->async_mmap.rings += journal->unfollowed_rings;
    collector->async_mmap.completions += journal->unfollowed_completions;
    collector->async_mmap.requests += journal->unfollowed_requests;
    collector->async_mmap.unmeasured += journal->unmeasured_mappings != 0;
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
