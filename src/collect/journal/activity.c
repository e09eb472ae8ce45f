/* activity.c: adds up the slots' serial numbers, which every recorded call advances. */
#include "collect/journal/activity.h"

#include <fcntl.h>

#include "collect/journal/journals.h"

static bool add_activity(void *context, struct iotide_journal_view *view)
{
    uint64_t *sum = context;
    ++*sum; /* a new process is activity too */
    iotide_view_each (iotide_journal_slot, slot, view, view->journal->slots)
        *sum += slot->serial;
    return false;
}

uint64_t iotide_recording_activity(const char *path)
{
    uint64_t sum = 0;
    iotide_visit_journals(AT_FDCWD, path, add_activity, &sum);
    return sum;
}
