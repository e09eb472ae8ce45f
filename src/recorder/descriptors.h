/* descriptors.h: which file is behind a descriptor, and where in it the descriptor stands.
 *
 * Entries are never freed, so a look-up that races with close() still reads valid memory. An entry
 * that is unknown is filled from the kernel at its first use, so forgetting one is always safe.
 */
#ifndef IOTIDE_RECORDER_DESCRIPTORS_H
#define IOTIDE_RECORDER_DESCRIPTORS_H

#include "recorder/recorder.h"

enum {
    IOTIDE_POSITION_INFERRED = 1, /* appending, or another process, may move it unseen */
    IOTIDE_POSITION_STALE = 2,    /* ask the kernel once, after the next transfer */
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

IOTIDE_INLINE _Atomic int64_t *iotide_position(struct iotide_recorder *recorder,
                                               struct iotide_descriptor *descriptor)
{
    uint16_t shared = atomic_load_explicit(&descriptor->shared, memory_order_relaxed);
    return shared ? &recorder->positions[shared - 1].position : &descriptor->position;
}

/* Moves the position on by a transfer that has just been made, and returns where that began. */
int64_t iotide_position_advance(struct iotide_recorder *recorder,
                                struct iotide_descriptor *descriptor, int fd, int64_t moved);
void iotide_position_set(struct iotide_recorder *recorder, struct iotide_descriptor *descriptor,
                         int64_t position);

void iotide_descriptor_open(struct iotide_recorder *recorder, int fd, iotide_ref file,
                            bool appends);
void iotide_descriptor_duplicate(struct iotide_recorder *recorder, int from, int to);
void iotide_descriptor_appends(struct iotide_recorder *recorder, int fd);

/* These take NULL for a recorder. The first returns the file that it was known to be. */
iotide_ref iotide_descriptor_forget(struct iotide_recorder *recorder, int fd);
void iotide_descriptors_forget(struct iotide_recorder *recorder, unsigned first, unsigned last);
/* A child is about to share every open file. */
void iotide_descriptors_share(struct iotide_recorder *recorder);
/* A child has ended, and may have moved the files that it shared. */
void iotide_descriptors_refresh(struct iotide_recorder *recorder);

/* After a fork: carries the names over from the parent's journal into the recorder's new one. */
void iotide_descriptors_inherit(struct iotide_recorder *recorder,
                                const struct iotide_journal *parent);
void iotide_descriptors_free(struct iotide_recorder *recorder);

#endif
