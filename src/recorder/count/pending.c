/* pending.c: the out-of-line forms of pending_inline.h, and the names of URLs. */
#include "recorder/count/pending.h"

#include <fcntl.h>

#include "base/fixed_text.h"
#include "base/url.h"
#include "recorder/count/pending_inline.h"
#include "recorder/state/paths.h"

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
    return iotide_file_for_path(recorder, scratch, length);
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

bool iotide_pending_begin(struct iotide_pending *pending, enum iotide_layer layer, iotide_ref file)
{
    return iotide_pending_begin_inline(pending, layer, file);
}

bool iotide_pending_stop(struct iotide_pending *pending, struct iotide_call *call)
{
    return iotide_pending_stop_inline(pending, call);
}

struct iotide_journal_record *iotide_pending_count(const struct iotide_call *call,
                                                   const struct iotide_transfer *transfer)
{
    struct iotide_journal_record *record =
        iotide_record(call->recorder, call->slot, call->file, call->layer);
    iotide_pending_count_in(call, record, transfer);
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
    iotide_monitors_leave(call.slot->entered_monitors);
    call.slot->entered_monitors = 0;
    iotide_call_finish(&call);
}
