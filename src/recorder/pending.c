#include "recorder/pending.h"

#include <fcntl.h>

#include "base/fixed_text.h"
#include "base/url.h"
#include "recorder/paths.h"
#include "recorder/records.h"

/* The busy word counts to 65,535, and threads need their share. */
enum { MOST_SHARING_BUSY = 1 << (IOTIDE_BUSY_COUNT_BITS - 1) };

/* The length of "SCHEME://", or 0. */
static size_t scheme_length(const char *name)
{
    size_t length = strspn(name, IOTIDE_SCHEME_LETTERS);
    return length && iotide_starts_with(name + length, "://") ? length + strlen("://") : 0;
}

static iotide_ref object_for_url(struct iotide_recorder *recorder, char *scratch, const char *url)
{
    size_t scheme = scheme_length(url);
    const char *host = iotide_url_host(url + scheme);
    if (scheme >= IOTIDE_PATH_SIZE)
        return IOTIDE_FILE_OTHER;
    memcpy(scratch, url, scheme);
    iotide_join(scratch + scheme, IOTIDE_PATH_SIZE - scheme, host);
    size_t length = strcspn(scratch, "?#");
    scratch[length] = '\0';
    return iotide_file_for(recorder, scratch, length);
}

iotide_ref iotide_object_named(const char *name)
{
    struct iotide_recorder *recorder = iotide_recorder();
    struct iotide_journal_slot *slot =
        recorder && name && *name ? iotide_slot_hold(recorder) : NULL;
    if (!slot)
        return IOTIDE_FILE_OTHER;
    iotide_ref file = scheme_length(name) ? object_for_url(recorder, slot->scratch, name)
                                          : iotide_file_at(recorder, slot->scratch, AT_FDCWD, name);
    iotide_slot_release(slot);
    return file;
}

/* Busy time is credited to slots, so one is held for a moment. */
static bool change_busy(struct iotide_recorder *recorder, uint64_t now, int change)
{
    struct iotide_journal_slot *slot = iotide_slot_hold(recorder);
    if (!slot)
        return false;
    slot->busy_ticks += iotide_busy_change(recorder, now, change);
    iotide_slot_release(slot);
    return true;
}

bool iotide_pending_begin(struct iotide_pending *pending, enum iotide_layer layer, iotide_ref file)
{
    struct iotide_recorder *recorder = iotide_recorder();
    *pending = (struct iotide_pending){0};
    if (recorder != &iotide_process_recorder || !(recorder->layers >> layer & 1) ||
        file <= IOTIDE_FILE_OTHER || (iotide_thread.covered && iotide_layer_is_storage(layer)))
        return false;
    recorder->overlaps = true;
    *pending =
        (struct iotide_pending){iotide_now(recorder), 0, file, iotide_generation, layer, false};
    pending->shares_busy =
        (uint16_t)recorder->busy < MOST_SHARING_BUSY && change_busy(recorder, pending->start, 1);
    if (recorder->watched && iotide_layer_is_watched(layer))
        pending->watching = iotide_watches_enter(file, pending->start);
    return true;
}

bool iotide_pending_stop(struct iotide_pending *pending, struct iotide_call *call)
{
    struct iotide_recorder *recorder = iotide_recorder();
    struct iotide_pending begun = *pending;
    pending->file = 0;
    if (!begun.file || recorder != &iotide_process_recorder ||
        begun.generation != iotide_generation)
        return false;
    uint64_t now = iotide_now(recorder);
    *call = (struct iotide_call){.recorder = recorder,
                                 .slot = iotide_slot_hold(recorder),
                                 .file = begun.file,
                                 .fd = -1,
                                 .layer = begun.layer,
                                 .start = begun.start,
                                 .end = now > begun.start ? now : begun.start};
    if (call->slot) {
        call->slot->shares_busy = begun.shares_busy;
        call->slot->watching = begun.watching;
        return true;
    }
    if (begun.shares_busy)
        iotide_busy_change(recorder, now, -1);
    iotide_watches_leave(begun.watching);
    return false;
}

struct iotide_journal_record *iotide_pending_count(const struct iotide_call *call,
                                                   const struct iotide_transfer *transfer)
{
    struct iotide_journal_record *record =
        iotide_record(call->recorder, call->slot, call->file, call->layer);
    struct iotide_transfer placed = *transfer;
    if (placed.offset < 0) {
        placed.offset = INT64_MIN; /* the trace shows this as unknown */
        if (record)
            record->just_opened = IOTIDE_BOTH_DIRECTIONS; /* and it makes no stride */
    }
    /* It was not covered when it began, whatever the thread that ends it is doing. */
    unsigned covered = iotide_thread.covered;
    iotide_thread.covered = 0;
    iotide_count_transfer(call, &placed);
    iotide_thread.covered = covered;
    struct iotide_journal_span *span = record ? &record->transfers[placed.direction].span : NULL;
    if (span && call->start < span->first_start)
        span->first_start = call->start;
    return record;
}

void iotide_pending_end(struct iotide_pending *pending, const struct iotide_transfer *transfer)
{
    struct iotide_call call;
    if (!iotide_pending_stop(pending, &call))
        return;
    iotide_pending_count(&call, transfer);
    iotide_call_finish(&call);
}

void iotide_pending_cancel(struct iotide_pending *pending)
{
    struct iotide_call call;
    if (!iotide_pending_stop(pending, &call))
        return;
    iotide_watches_leave(call.slot->watching);
    call.slot->watching = 0;
    iotide_call_finish(&call);
}
