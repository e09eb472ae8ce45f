/* library_call.c: begins and counts a library's call; see the header. Uses no lock or malloc. */
#include "recorder/wrap/library/library_call.h"

#include <fcntl.h>

#include "base/fixed_text.h"
#include "recorder/count/transfer.h"
#include "recorder/state/paths.h"

/* Whether this thread is already in a call of `layer`. A slot with an odd serial is in use. */
static bool is_inside(const struct iotide_recorder *recorder, enum iotide_layer layer)
{
    const struct iotide_journal_slot *slot =
        recorder == &iotide_process_recorder ? iotide_thread.slot : NULL;
    for (; slot && slot->serial & 1; slot = iotide_slot_inner(slot))
        if (slot->library_serial == slot->serial && slot->library_layer == layer)
            return true;
    return false;
}

void iotide_library_begin(struct iotide_call *call, enum iotide_layer layer)
{
    struct iotide_recorder *recorder = iotide_call_prepare(call, layer);
    if (!recorder || is_inside(recorder, layer))
        return;
    iotide_call_start(call, recorder);
    if (call->slot) {
        call->slot->library_serial = call->serial;
        call->slot->library_layer = layer;
    }
}

iotide_ref iotide_object_for_path(const struct iotide_call *call, const char *path)
{
    return path && *path ? iotide_file_at(call->recorder, call->slot->scratch, AT_FDCWD, path)
                         : IOTIDE_FILE_OTHER;
}

iotide_ref iotide_object_within(const struct iotide_call *call, iotide_ref file, const char *name)
{
    struct iotide_recorder *recorder = call->recorder;
    if (file <= IOTIDE_FILE_OTHER)
        return IOTIDE_FILE_OTHER;
    const struct iotide_journal_file *outer = iotide_file(recorder, file);
    if (outer->kind != IOTIDE_NAME_FILE)
        return file;
    char *full_name = call->slot->scratch;
    iotide_join(full_name, sizeof call->slot->scratch, outer->name, ":", name);
    iotide_ref ref =
        iotide_name_add(recorder, IOTIDE_NAME_FILE, full_name, strlen(full_name), IOTIDE_NEED_FILE);
    if (!ref)
        return (ref = iotide_directory_fold(recorder, outer->name)) ? ref : file;
    iotide_file(recorder, ref)->traced = outer->traced;
    iotide_file(recorder, ref)->device = outer->device;
    return ref;
}

struct iotide_journal_record *iotide_count_library_transfer(const struct iotide_call *call,
                                                            enum iotide_kind direction,
                                                            int64_t offset, uint64_t bytes,
                                                            int error)
{
    if (call->file <= IOTIDE_FILE_OTHER)
        return NULL;
    struct iotide_journal_record *record =
        iotide_record(call->recorder, call->slot, call->file, call->layer);
    /* With an unknown offset there is no stride, so avoid allocating a tally of strides. */
    if (record && offset < 0)
        record->just_opened = IOTIDE_BOTH_DIRECTIONS;
    /* The trace shows an offset past INT64_MAX as unknown. */
    iotide_count_transfer(call, &(struct iotide_transfer){direction, error,
                                                          offset < 0 ? INT64_MIN : offset, bytes,
                                                          error ? 0 : bytes, 0});
    return error ? NULL : record;
}
