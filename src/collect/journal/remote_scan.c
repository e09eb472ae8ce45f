/* remote_scan.c: reads another process's /proc/PID/pagemap, to count the mapped pages that it
 * touched. */
#include "collect/journal/remote_scan.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "collect/journal/journals.h"

static int open_pagemap(const struct iotide_identity *identity)
{
    char path[48];
    if (!identity || !iotide_identity_is_alive(identity))
        return -1;
    iotide_join(path, sizeof path, "/proc/", iotide_decimal(identity->pid), "/pagemap");
    return open(path, O_RDONLY | O_CLOEXEC);
}

uint64_t iotide_remote_scan_process(struct iotide_remote_scan *scan,
                                    const struct iotide_journal_mapping *mapping)
{
    if (!scan->has_opened)
        scan->pagemap.fd = open_pagemap(scan->identity);
    scan->has_opened = true;
    uint64_t start = mapping->start, end = mapping->end, before = mapping->remote_resident;
    if (end <= start || end > INT64_MAX)
        return 0;
    int64_t bytes = scan->pagemap.fd < 0 ? -1
                                         : iotide_pagemap_count(&scan->pagemap, start, end,
                                                                mapping->makes_copies != 0);
    /* Never go below the last scan: a dying process has lost its pages already. */
    before = before < end - start ? before : end - start;
    return bytes > (int64_t)before ? (uint64_t)bytes : before;
}

void iotide_remote_scan_end(struct iotide_remote_scan *scan)
{
    if (scan->has_opened && scan->pagemap.fd >= 0)
        close(scan->pagemap.fd);
}

static bool scan_journal(void *unused __attribute__((unused)), struct iotide_journal_view *view)
{
    if (view->journal->state != IOTIDE_STATE_RUNNING)
        return false;
    struct iotide_remote_scan scan = {.identity = &view->journal->identity};
    iotide_view_each (iotide_journal_mapping, mapping, view, view->journal->mappings) {
        struct iotide_journal_mapping then = *mapping;
        uint64_t bytes = then.file ? iotide_remote_scan_process(&scan, &then) : 0;
        /* If `changes` has moved, the process scanned the mapping itself, and this count is stale.
         */
        if (bytes > then.remote_resident && mapping->changes == then.changes &&
            !iotide_view_store(view, &mapping->remote_resident, bytes))
            break;
    }
    iotide_remote_scan_end(&scan);
    return false;
}

void iotide_remote_scan_recording(const char *path)
{
    iotide_visit_journals(AT_FDCWD, path, scan_journal, NULL);
}
