#include "recorder/routes/look.h"

#include <fcntl.h>

#include "base/pagemap.h"
#include "base/sys.h"
#include "recorder/monitor/watch.h"
#include "recorder/records.h"
#include "recorder/slots.h"
#include "recorder/timeline.h"
#include "recorder/trace.h"
#include "schema/own_counters.h"

enum { TIME_SHARE = 20, FREE_NS = 10 * 1000 * 1000 };

static struct iotide_pagemap pagemap;
static _Atomic uint64_t paid_until;

bool iotide_look_begin(struct iotide_look *look)
{
    struct iotide_recorder *recorder = iotide_recorder();
    *look = (struct iotide_look){.recorder = recorder};
    /* A vfork child only borrows the mappings. */
    if (recorder != &iotide_process_recorder || !(recorder->layers >> IOTIDE_LAYER_MMAP & 1))
        return false;
    look->now = iotide_now(recorder);
    if (iotide_mappings_lock(recorder, &look->signals))
        return true;
    recorder->journal->unmeasured_mappings++;
    return false;
}

void iotide_look_end(struct iotide_look *look)
{
    if (look->has_opened && pagemap.fd >= 0) {
        iotide_sys_close(pagemap.fd);
        look->recorder->journal->own_bytes[IOTIDE_KIND_READ] += pagemap.bytes_read;
        pagemap.bytes_read = 0;
    }
    iotide_mappings_unlock(look->signals);
}

uint64_t iotide_look_at(struct iotide_look *look, const struct iotide_mapping *mapping,
                        uint64_t start, uint64_t end)
{
    start = start > mapping->start ? start : mapping->start;
    end = end < mapping->end ? end : mapping->end;
    if (!look->has_opened) {
        /* The process's own entry is empty once its first thread has ended. */
        pagemap.fd = iotide_sys_open("/proc/thread-self/pagemap", O_RDONLY);
        look->has_opened = true;
    }
    int64_t bytes = iotide_pagemap_count(&pagemap, start, end, mapping->makes_copies);
    look->recorder->journal->unmeasured_mappings += bytes < 0;
    return bytes < 0 ? 0 : (uint64_t)bytes;
}

static void count_bytes(const struct iotide_look *look, struct iotide_journal_slot *slot,
                        const struct iotide_mapping *mapping, enum iotide_kind direction,
                        uint64_t bytes)
{
    struct iotide_recorder *recorder = look->recorder;
    if (!bytes || iotide_file(recorder, mapping->file)->has_reported_copies)
        return;
    if (recorder->watched)
        iotide_watches_count(0,
                             &(struct iotide_watched){mapping->file, IOTIDE_LAYER_MMAP, direction,
                                                      false, look->now, look->now, bytes, bytes});
    struct iotide_journal_record *record =
        iotide_record(recorder, slot, mapping->file, IOTIDE_LAYER_MMAP);
    if (!record)
        return;
    struct iotide_journal_span span = {mapping->looked,
                                       look->now > mapping->looked ? look->now : mapping->looked};
    struct iotide_journal_transfers *totals = &record->transfers[direction];
    totals->bytes += bytes;
    if (!totals->span.first_start || span.first_start < totals->span.first_start)
        totals->span.first_start = span.first_start;
    totals->span.last_end = span.last_end;
    iotide_timeline_spread(recorder, slot, IOTIDE_LAYER_MMAP, span, direction, bytes);
    /* The trace shows an offset past INT64_MAX as unknown. */
    if (recorder->tracing)
        iotide_trace_add(recorder, slot,
                         &(struct iotide_event){.layer = IOTIDE_LAYER_MMAP,
                                                .kind = direction,
                                                .file = record->file,
                                                .start = span.first_start,
                                                .end = span.last_end,
                                                .offset = (uint64_t)INT64_MIN,
                                                .moved = bytes});
}

void iotide_look_count(struct iotide_look *look, struct iotide_mapping *mapping, uint64_t touched)
{
    uint64_t written =
        iotide_mapped_writes_add(look->recorder, &mapping->writes, mapping->file, touched);
    struct iotide_journal_slot *slot = touched || written ? iotide_slot_hold(look->recorder) : NULL;
    if (slot) {
        count_bytes(look, slot, mapping, IOTIDE_KIND_READ,
                    touched > written ? touched - written : 0);
        count_bytes(look, slot, mapping, IOTIDE_KIND_WRITE, written);
        iotide_slot_release(slot);
    }
    mapping->looked = look->now;
}

void iotide_look_count_call(struct iotide_look *look, iotide_ref file, enum iotide_kind kind,
                            uint64_t mapped)
{
    struct iotide_recorder *recorder = look->recorder;
    struct iotide_journal_slot *slot = iotide_slot_hold(recorder);
    if (!slot)
        return;
    struct iotide_journal_record *record = iotide_record(recorder, slot, file, IOTIDE_LAYER_MMAP);
    if (record && kind != IOTIDE_KIND_COUNT)
        iotide_count_kind(recorder, record, kind);
    iotide_record_own(recorder, record, IOTIDE_MMAP_COUNT)[IOTIDE_MMAP_BYTES_MAPPED] += mapped;
    iotide_slot_release(slot);
}

void iotide_look_show(struct iotide_look *look, struct iotide_mapping *mapping, bool is_live)
{
    struct iotide_recorder *recorder = look->recorder;
    struct iotide_journal_mapping *shown;
    if (!mapping->shown) {
        if (!is_live || recorder->is_guest ||
            !(mapping->shown = iotide_allocate(recorder, sizeof *shown, IOTIDE_NEED_FILE)))
            return;
        shown = iotide_at(recorder, mapping->shown);
        iotide_publish(&recorder->journal->mappings, mapping->shown, &shown->next);
    }
    shown = iotide_at(recorder, mapping->shown);
    shown->file = 0;
    shown->changes++;
    shown->start = mapping->start;
    shown->end = mapping->end;
    shown->counted = mapping->resident;
    shown->glimpsed = 0;
    shown->modified_ns = mapping->writes.modified_ns;
    shown->makes_copies = mapping->makes_copies;
    shown->writes_file = mapping->writes.are_possible;
    atomic_store_explicit(&shown->file, is_live ? mapping->file : 0, memory_order_release);
}

bool iotide_look_is_affordable(const struct iotide_recorder *recorder)
{
    uint64_t free_ticks = ((uint64_t)TIME_SHARE * FREE_NS << 24) / recorder->ns_per_tick;
    return paid_until < iotide_now(recorder) + free_ticks;
}

void iotide_look_charge(const struct iotide_look *look)
{
    uint64_t from = paid_until > look->now ? paid_until : look->now;
    paid_until = from + TIME_SHARE * (iotide_now(look->recorder) - look->now);
}
