/* descriptors.c: the slow paths of the descriptor table, and the positions that dup() shares. */
#include "recorder/state/descriptors.h"

#include <sys/socket.h>
#include <unistd.h>

#include "base/sys.h"
#include "recorder/state/paths.h"
#include "recorder/state/slots.h"

enum { PAGE_BYTES = IOTIDE_DESCRIPTOR_PAGE * sizeof(struct iotide_descriptor) };

struct iotide_descriptor *iotide_high_descriptor(struct iotide_recorder *recorder, int fd)
{
    unsigned number = (unsigned)fd / IOTIDE_DESCRIPTOR_PAGE;
    if (number >= IOTIDE_DESCRIPTOR_PAGES)
        return NULL;
    struct iotide_descriptor *page = recorder->descriptor_pages[number];
    if (!page) {
        struct iotide_descriptor *fresh = iotide_sys_map(-1, PAGE_BYTES);
        if (!fresh)
            return NULL;
        if (atomic_compare_exchange_strong(&recorder->descriptor_pages[number], &page, fresh))
            page = fresh;
        else
            iotide_sys_unmap(fresh, PAGE_BYTES);
    }
    return &page[fd % IOTIDE_DESCRIPTOR_PAGE];
}

static bool is_internet_socket(int fd)
{
    int family = 0;
    socklen_t size = sizeof family;
    iotide_sys(SYS_getsockopt, fd, SOL_SOCKET, SO_DOMAIN, &family, &size);
    return family == AF_INET || family == AF_INET6;
}

iotide_ref iotide_descriptor_learn(struct iotide_recorder *recorder, int fd)
{
    struct iotide_journal_slot *slot = iotide_slot_hold(recorder);
    if (!slot)
        return IOTIDE_FILE_UNKNOWN;
    iotide_ref file = iotide_file_behind(recorder, slot->scratch, fd);
    /* The process that opened this descriptor may still share its position. */
    uint8_t flags = file == IOTIDE_FILE_OTHER && is_internet_socket(fd) ? IOTIDE_INTERNET_SOCKET
                                                                        : IOTIDE_POSITION_UNSURE;
    if (file != IOTIDE_FILE_UNKNOWN)
        iotide_descriptor_fill(recorder, fd, file, flags, 0);
    iotide_slot_release(slot);
    return file;
}

int64_t iotide_position_advance(struct iotide_recorder *recorder,
                                struct iotide_descriptor *descriptor, int fd, int64_t transferred)
{
    _Atomic int64_t *position = iotide_position(recorder, descriptor);
    uint8_t flags = atomic_load_explicit(&descriptor->flags, memory_order_relaxed);
    if (iotide_unlikely(flags & IOTIDE_POSITION_STALE || (flags && recorder->tracing))) {
        descriptor->flags &= (uint8_t)~IOTIDE_POSITION_STALE;
        long now = iotide_sys(SYS_lseek, fd, 0, SEEK_CUR);
        if (now >= transferred) {
            *position = now;
            return now - transferred;
        }
    }
    return atomic_fetch_add_explicit(position, transferred, memory_order_relaxed);
}

/* Moves a descriptor's position into `positions`, where a duplicate can share it. Returns its index
 * plus one, or 0 if all are in use. */
static uint16_t share_position(struct iotide_recorder *recorder,
                               struct iotide_descriptor *descriptor)
{
    uint16_t shared = descriptor->shared;
    for (uint16_t i = 0; !shared && i < IOTIDE_SHARED_POSITIONS; i++) {
        struct iotide_shared_position *place = &recorder->positions[i];
        uint32_t none = 0;
        if (place->users || !atomic_compare_exchange_strong(&place->users, &none, 1))
            continue;
        place->position = descriptor->position;
        if (atomic_compare_exchange_strong(&descriptor->shared, &shared, i + 1))
            shared = i + 1;
        else
            place->users--;
    }
    if (shared)
        recorder->positions[shared - 1].users++;
    return shared;
}

void iotide_descriptor_duplicate(struct iotide_recorder *recorder, int from, int to)
{
    if (from == to)
        return;
    struct iotide_descriptor *source = iotide_descriptor_known(recorder, from);
    iotide_ref file = source ? source->file : IOTIDE_FILE_UNKNOWN;
    if (!source || file <= IOTIDE_FILE_OTHER) {
        iotide_descriptor_fill(recorder, to, file, source ? source->flags : 0, 0);
        return;
    }
    uint16_t shared = share_position(recorder, source);
    if (!shared)
        source->flags |= IOTIDE_POSITION_UNSURE;
    iotide_descriptor_fill(recorder, to, file, source->flags, shared);
}

void iotide_descriptor_appends(struct iotide_recorder *recorder, int fd)
{
    struct iotide_descriptor *descriptor = iotide_descriptor_known(recorder, fd);
    if (descriptor)
        descriptor->flags |= IOTIDE_POSITION_UNSURE;
}

void iotide_descriptors_forget(struct iotide_recorder *recorder, unsigned first, unsigned last)
{
    for (unsigned fd = first;
         recorder && fd <= last && fd <= (unsigned)recorder->highest_descriptor; fd++)
        iotide_descriptor_forget(recorder, (int)fd);
}

void iotide_descriptors_forget_system(struct iotide_recorder *recorder)
{
    for (int fd = 0; recorder && fd <= recorder->highest_descriptor; fd++) {
        struct iotide_descriptor *descriptor = iotide_descriptor_known(recorder, fd);
        iotide_ref file = descriptor ? descriptor->file : IOTIDE_FILE_UNKNOWN;
        if (file > IOTIDE_FILE_OTHER && iotide_file(recorder, file)->kind == IOTIDE_NAME_SYSTEM)
            iotide_descriptor_clear(recorder, descriptor);
    }
}

void iotide_descriptors_share(struct iotide_recorder *recorder)
{
    for (int fd = 0; recorder && fd <= recorder->highest_descriptor; fd++)
        iotide_descriptor_appends(recorder, fd);
}

void iotide_descriptors_refresh(struct iotide_recorder *recorder)
{
    for (int fd = 0; recorder && fd <= recorder->highest_descriptor; fd++) {
        struct iotide_descriptor *descriptor = iotide_descriptor_known(recorder, fd);
        if (descriptor && descriptor->flags)
            descriptor->flags |= IOTIDE_POSITION_STALE;
    }
}

void iotide_descriptors_inherit(struct iotide_recorder *recorder,
                                const struct iotide_journal *parent)
{
    for (int fd = 0; fd <= recorder->highest_descriptor; fd++) {
        struct iotide_descriptor *descriptor = iotide_descriptor_known(recorder, fd);
        if (!descriptor || descriptor->file == IOTIDE_FILE_OTHER)
            continue;
        iotide_ref ref = iotide_name_inherit(recorder, parent, descriptor->file);
        if (ref)
            descriptor->file = ref;
        else
            iotide_descriptor_clear(recorder, descriptor);
    }
}

void iotide_descriptors_free(struct iotide_recorder *recorder)
{
    for (int page = 1; page <= recorder->highest_descriptor / IOTIDE_DESCRIPTOR_PAGE; page++)
        if (recorder->descriptor_pages[page])
            iotide_sys_unmap(recorder->descriptor_pages[page], PAGE_BYTES);
}
