#include "collect/journal/remote_scan.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "collect/journal/spool.h"
#include "collect/journal/view.h"

static int open_pagemap(const struct iotide_identity *identity)
{
    char path[48];
    if (!identity || !iotide_identity_is_alive(identity))
        return -1;
    iotide_join(path, sizeof path, "/proc/", iotide_decimal(identity->pid), "/pagemap");
    return open(path, O_RDONLY | O_CLOEXEC);
}

uint64_t iotide_remote_scan_process(struct iotide_remote_scan *glimpse,
                                    const struct iotide_journal_mapping *mapping)
{
    if (!glimpse->has_opened)
        glimpse->pagemap.fd = open_pagemap(glimpse->identity);
    glimpse->has_opened = true;
    uint64_t start = mapping->start, end = mapping->end, before = mapping->glimpsed;
    if (end <= start || end > INT64_MAX)
        return 0;
    int64_t bytes = glimpse->pagemap.fd < 0 ? -1
                                            : iotide_pagemap_count(&glimpse->pagemap, start, end,
                                                                   mapping->makes_copies != 0);
    /* A process that is dying has lost its pages already. */
    before = before < end - start ? before : end - start;
    return bytes > (int64_t)before ? (uint64_t)bytes : before;
}

void iotide_remote_scan_end(struct iotide_remote_scan *glimpse)
{
    if (glimpse->has_opened && glimpse->pagemap.fd >= 0)
        close(glimpse->pagemap.fd);
}

static void glimpse_journal(struct iotide_journal_view *view, int fd)
{
    struct iotide_remote_scan glimpse = {.identity = &view->journal->identity};
    size_t steps = 0;
    iotide_ref ref = view->journal->mappings;
    const struct iotide_journal_mapping *mapping;
    for (; (mapping = iotide_view_as(iotide_journal_mapping, view, ref)) &&
           iotide_view_step(view, &steps);
         ref = mapping->next) {
        struct iotide_journal_mapping then = *mapping;
        uint64_t bytes = then.file ? iotide_remote_scan_process(&glimpse, &then) : 0;
        /* The process may have looked for itself meanwhile. */
        if (bytes > then.glimpsed && mapping->changes == then.changes &&
            pwrite(fd, &bytes, sizeof bytes,
                   (off_t)(ref + offsetof(struct iotide_journal_mapping, glimpsed))) < 0)
            break;
    }
    iotide_remote_scan_end(&glimpse);
}

void iotide_remote_scan_recording(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    struct iotide_names names = {0};
    (void)iotide_list_names(folder, ".", IOTIDE_JOURNAL_PREFIX, &names);
    for (size_t i = 0; i < names.count; i++) {
        struct iotide_journal_view view;
        bool has_mappings = iotide_view_open(&view, folder, names.items[i]) > 0 &&
                            view.journal->mappings && view.journal->state == IOTIDE_STATE_RUNNING;
        int fd =
            has_mappings ? openat(folder, names.items[i], O_WRONLY | O_CLOEXEC | O_NOFOLLOW) : -1;
        if (fd >= 0) {
            glimpse_journal(&view, fd);
            close(fd);
        }
        iotide_view_close(&view);
    }
    iotide_names_free(&names);
    close(folder);
}
