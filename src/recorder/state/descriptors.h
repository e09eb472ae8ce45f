/* descriptors.h: which file is behind a descriptor, and where in it the descriptor stands.
 *
 * Entries are never freed, so a look-up that races with close() still reads valid memory. An entry
 * that is unknown is filled from the kernel at its first use, so forgetting one is always safe.
 */
#ifndef IOTIDE_RECORDER_STATE_DESCRIPTORS_H
#define IOTIDE_RECORDER_STATE_DESCRIPTORS_H

#include "recorder/state/recorder.h"

enum {
    IOTIDE_POSITION_INFERRED = 1, /* appending, or another process, may move it unseen */
    IOTIDE_POSITION_STALE = 2,    /* ask the kernel once, after the next transfer */
    IOTIDE_POSITION_UNSURE = IOTIDE_POSITION_INFERRED | IOTIDE_POSITION_STALE,
    IOTIDE_INTERNET_SOCKET = 4,
};

struct iotide_descriptor *iotide_high_descriptor(struct iotide_recorder *recorder, int fd);

/* NULL for a number that cannot be a descriptor. */
IOTIDE_INLINE struct iotide_descriptor *iotide_descriptor(struct iotide_recorder *recorder, int fd)
{
    return iotide_likely((unsigned)fd < IOTIDE_DESCRIPTOR_PAGE)
               ? &recorder->first_descriptors[fd]
               : iotide_high_descriptor(recorder, fd);
}

iotide_ref iotide_descriptor_learn(struct iotide_recorder *recorder, int fd);

/* A reference, IOTIDE_FILE_OTHER, or IOTIDE_FILE_UNKNOWN if it is not open. */
IOTIDE_INLINE iotide_ref iotide_descriptor_file(struct iotide_recorder *recorder,
                                                struct iotide_descriptor *descriptor, int fd)
{
    if (iotide_unlikely(!descriptor))
        return IOTIDE_FILE_UNKNOWN;
    iotide_ref file = atomic_load_explicit(&descriptor->file, memory_order_relaxed);
    return iotide_likely(file) ? file : iotide_descriptor_learn(recorder, fd);
}

/* Takes NULL. */
IOTIDE_INLINE bool iotide_is_network(struct iotide_descriptor *descriptor)
{
    return descriptor &&
           atomic_load_explicit(&descriptor->flags, memory_order_relaxed) & IOTIDE_INTERNET_SOCKET;
}

IOTIDE_INLINE _Atomic int64_t *iotide_position(struct iotide_recorder *recorder,
                                               struct iotide_descriptor *descriptor)
{
    uint16_t shared = atomic_load_explicit(&descriptor->shared, memory_order_relaxed);
    return shared ? &recorder->positions[shared - 1].position : &descriptor->position;
}

/* Moves the position on by a transfer that has just been made, and returns where that began. */
int64_t iotide_position_advance(struct iotide_recorder *recorder,
                                struct iotide_descriptor *descriptor, int fd, int64_t transferred);

/* NULL unless something is known; a loop that closes every number must not cost memory. */
IOTIDE_INLINE struct iotide_descriptor *iotide_descriptor_known(struct iotide_recorder *recorder,
                                                                int fd)
{
    if (fd < 0 || fd > atomic_load_explicit(&recorder->highest_descriptor, memory_order_relaxed) ||
        (fd >= IOTIDE_DESCRIPTOR_PAGE && !recorder->descriptor_pages[fd / IOTIDE_DESCRIPTOR_PAGE]))
        return NULL;
    struct iotide_descriptor *descriptor = iotide_descriptor(recorder, fd);
    return atomic_load_explicit(&descriptor->file, memory_order_relaxed) ? descriptor : NULL;
}

IOTIDE_INLINE void iotide_descriptor_clear(struct iotide_recorder *recorder,
                                           struct iotide_descriptor *descriptor)
{
    atomic_store_explicit(&descriptor->file, IOTIDE_FILE_UNKNOWN, memory_order_relaxed);
    if (atomic_load_explicit(&descriptor->shared, memory_order_relaxed)) {
        uint16_t shared = atomic_exchange(&descriptor->shared, 0);
        if (shared)
            recorder->positions[shared - 1].users--;
    }
}

IOTIDE_INLINE void iotide_descriptor_fill(struct iotide_recorder *recorder, int fd, iotide_ref file,
                                          uint8_t flags, uint16_t shared)
{
    struct iotide_descriptor *descriptor = iotide_descriptor(recorder, fd);
    if ((unsigned)fd >= IOTIDE_DESCRIPTOR_PAGE && !descriptor) {
        recorder->journal->lost++;
        return;
    }
    int highest = atomic_load_explicit(&recorder->highest_descriptor, memory_order_relaxed);
    while (fd > highest &&
           !atomic_compare_exchange_weak(&recorder->highest_descriptor, &highest, fd))
        continue;
    iotide_descriptor_clear(recorder, descriptor);
    descriptor->read_pointer = descriptor->write_pointer = NULL;
    descriptor->submitted_ends[IOTIDE_KIND_READ] = descriptor->submitted_ends[IOTIDE_KIND_WRITE] =
        0;
    atomic_store_explicit(&descriptor->flags, flags, memory_order_relaxed);
    atomic_store_explicit(&descriptor->shared, shared, memory_order_relaxed);
    atomic_store_explicit(&descriptor->position, 0, memory_order_relaxed);
    atomic_store_explicit(&descriptor->file, file, memory_order_release);
}

/* Takes NULL for a recorder. Returns the file that the descriptor was known to be. */
IOTIDE_INLINE iotide_ref iotide_descriptor_forget(struct iotide_recorder *recorder, int fd)
{
    struct iotide_descriptor *descriptor = recorder ? iotide_descriptor_known(recorder, fd) : NULL;
    if (!descriptor)
        return IOTIDE_FILE_UNKNOWN;
    iotide_ref file = atomic_load_explicit(&descriptor->file, memory_order_relaxed);
    iotide_descriptor_clear(recorder, descriptor);
    return file;
}

void iotide_descriptor_duplicate(struct iotide_recorder *recorder, int from, int to);
void iotide_descriptor_appends(struct iotide_recorder *recorder, int fd);

/* These take NULL for a recorder. */
void iotide_descriptors_forget(struct iotide_recorder *recorder, unsigned first, unsigned last);
/* Those that count under their system folder, so that their own names are found again. */
void iotide_descriptors_forget_system(struct iotide_recorder *recorder);
/* A child is about to share every open file. */
void iotide_descriptors_share(struct iotide_recorder *recorder);
/* A child has ended, and may have moved the files that it shared. */
void iotide_descriptors_refresh(struct iotide_recorder *recorder);

/* After a fork: carries the names over from the parent's journal into the recorder's new one. */
void iotide_descriptors_inherit(struct iotide_recorder *recorder,
                                const struct iotide_journal *parent);
void iotide_descriptors_free(struct iotide_recorder *recorder);

#endif
