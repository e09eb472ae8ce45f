/* journal.h: makes a process's journal and hands out room in it. */
#ifndef IOTIDE_RECORDER_STATE_JOURNAL_H
#define IOTIDE_RECORDER_STATE_JOURNAL_H

#include "recorder/state/recorder.h"

/* As the journal fills, requests are refused in this order, so that totals stay exact. */
enum iotide_need {
    IOTIDE_NEED_DETAIL = 4, /* the numbers are eighths of the cap */
    IOTIDE_NEED_FILE = 6,
    IOTIDE_NEED_DIRECTORY = 7,
    IOTIDE_NEED_ESSENTIAL = 8,
};

/* Makes the journal, or takes over the one that this process had before an exec. Returns 0 or
 * -errno; on failure the recorder is unchanged. */
int iotide_journal_open(struct iotide_recorder *recorder, struct iotide_recording *recording,
                        int64_t rank);
void iotide_journal_close(struct iotide_journal *journal);

/* Gives up address space above `most`, and above what the process's limit now allows. Takes NULL.
 */
void iotide_journal_shrink(struct iotide_recorder *recorder, size_t most);

/* Zeroed room, or 0. */
iotide_ref iotide_allocate(struct iotide_recorder *recorder, size_t size, enum iotide_need need);

/* Gets room ahead of need, as far as there is any. */
void iotide_journal_reserve(struct iotide_recorder *recorder, size_t size);

/* A struct iotide_journal_command, or 0. */
iotide_ref iotide_store_command(struct iotide_recorder *recorder, const char *program,
                                char *const *arguments);
void iotide_note_child(struct iotide_recorder *recorder, const struct iotide_journal_child *news);

/* Puts `ref` at the head of a list, of which `next` is its link. */
static inline void iotide_publish(_Atomic iotide_ref *head, iotide_ref ref, iotide_ref *next)
{
    *next = atomic_load_explicit(head, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(head, next, ref, memory_order_release,
                                                  memory_order_relaxed))
        continue;
}

#endif
