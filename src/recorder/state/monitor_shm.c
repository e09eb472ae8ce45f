/* monitor_shm.c: the list of this process's monitor memory, and the queries on it that need no
 * lock. */
#include "recorder/state/monitor_shm.h"

#include "base/fixed_text.h"
#include "base/glob.h"

struct iotide_shm_link *_Atomic iotide_shm_links;

void iotide_shm_names(char text[IOTIDE_SHM_NAMES_SIZE])
{
    *text = '\0';
    for (const struct iotide_shm_link *link = iotide_shm_links; link; link = link->next)
        if (link->shm_id >= 0 && link->shm->active)
            iotide_join(text, IOTIDE_SHM_NAMES_SIZE, text, iotide_decimal(link->shm_id), ":",
                        iotide_decimal(link->shm->token), ",");
}

static bool is_mentioned(const char *list, const char *path)
{
    while (*list && !iotide_glob_matches_path(list, path))
        list = iotide_next_item(list);
    return *list;
}

bool iotide_monitors_mention(const char *path)
{
    for (const struct iotide_shm_link *link = iotide_shm_links; link; link = link->next)
        for (uint32_t left = link->shm->active; left; left &= left - 1) {
            const struct iotide_accumulator *acc = &link->shm->accumulators[__builtin_ctz(left)];
            if (acc->filters &&
                (is_mentioned(acc->include, path) || is_mentioned(acc->exclude, path)))
                return true;
        }
    return false;
}
