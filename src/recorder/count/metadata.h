/* metadata.h: counts the calls that transfer no data. `error` is an errno, or 0. */
#ifndef IOTIDE_RECORDER_COUNT_METADATA_H
#define IOTIDE_RECORDER_COUNT_METADATA_H

#include "recorder/count/call.h"
#include "recorder/count/records.h"

/* Counts a stopped call against `call->file`. Returns its record if it succeeded, else NULL. */
struct iotide_journal_record *iotide_count_call(const struct iotide_call *call,
                                                enum iotide_kind kind, int error);
/* Sets a stopped call's file from a path. After EFAULT the path is not read. */
void iotide_call_names(struct iotide_call *call, int directory, const char *path, int error);

/* Ends a call that was begun on a descriptor. */
void iotide_end_on(struct iotide_call *call, enum iotide_kind kind, int error);
/* Ends a call on a path. Returns the file if it succeeded and was recorded, else NULL. */
struct iotide_journal_file *iotide_end_at(struct iotide_call *call, enum iotide_kind kind,
                                          int directory, const char *path, int error);

struct iotide_opening {
    int directory;
    const char *path; /* NULL if only the kernel knows the name */
    int flags;        /* as for open() */
    unsigned mode;
};

/* Ends an open; `fd` is negative if it failed. */
void iotide_end_open(struct iotide_call *call, const struct iotide_opening *opening, int fd);
/* Begins a close. The descriptor is forgotten first, since another thread may be given its number
 * as soon as it is closed. */
void iotide_begin_close(struct iotide_call *call, enum iotide_layer layer, int fd);
/* Ends a seek; `position` is its result. */
void iotide_end_seek(struct iotide_call *call, int64_t position, bool counts_as_seek);

/* A call that is too short to time, and is counted once it has returned. */
struct iotide_untimed {
    struct iotide_recorder *recorder;
    struct iotide_journal_slot *slot;
    struct iotide_journal_record *record;
};

/* If this is true, the caller counts in the record and then releases the slot. */
IOTIDE_INLINE bool iotide_untimed_begin(struct iotide_untimed *untimed, enum iotide_layer layer,
                                        int fd)
{
    struct iotide_recorder *recorder = untimed->recorder = iotide_recorder();
    if (!recorder || !(recorder->layers >> layer & 1))
        return false;
    uint32_t generation = iotide_generation_now();
    iotide_ref file = iotide_descriptor_file(recorder, iotide_descriptor(recorder, fd), fd);
    if (file <= IOTIDE_FILE_OTHER || !(untimed->slot = iotide_slot_hold_in(recorder, generation)))
        return false;
    untimed->record = iotide_record(recorder, untimed->slot, file, layer);
    if (iotide_unlikely(!untimed->record))
        iotide_slot_release(untimed->slot);
    return untimed->record != NULL;
}

void iotide_count_untimed(enum iotide_layer layer, int fd, enum iotide_kind kind);

/* Whether a command of fcntl() takes, tests or releases a lock: such a call is IOTIDE_KIND_LOCK. */
bool iotide_is_lock_command(int command);
/* Keeps those flags of a successful F_SETFL that an open would have kept. */
void iotide_note_status_flags(int fd, int flags);

#endif
