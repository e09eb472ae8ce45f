#include "collect/journal/activity.h"

#include <fcntl.h>
#include <unistd.h>

#include "collect/journal/spool.h"
#include "collect/journal/view.h"

static uint64_t journal_activity(struct iotide_journal_view *view)
{
    uint64_t sum = 1;
    size_t steps = 0;
    const struct iotide_journal_slot *slot =
        iotide_view_as(iotide_journal_slot, view, view->journal->slots);
    for (; slot && iotide_view_step(view, &steps);
         slot = iotide_view_as(iotide_journal_slot, view, slot->next))
        sum += slot->serial;
    return sum;
}

uint64_t iotide_recording_activity(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return 0;
    struct iotide_names names = {0};
    uint64_t sum = 0;
    (void)iotide_list_names(folder, ".", IOTIDE_JOURNAL_PREFIX, &names);
    for (size_t i = 0; i < names.count; i++) {
        struct iotide_journal_view view;
        if (iotide_view_open(&view, folder, names.items[i]) > 0)
            sum += journal_activity(&view);
        iotide_view_close(&view);
    }
    iotide_names_free(&names);
    close(folder);
    return sum;
}
