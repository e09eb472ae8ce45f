/* timeline.h: each slot's bytes and busy time, a layer at a time, in bins.
 *
 * Bins are about 1 ms wide at first and double so that IOTIDE_TIMELINE_BINS of them cover the
 * process tree's life. A slot holds only the stretch that it was active in.
 */
#ifndef IOTIDE_RECORDER_TIMELINE_H
#define IOTIDE_RECORDER_TIMELINE_H

#include "recorder/recorder.h"

void iotide_timeline_spread(struct iotide_recorder *recorder, _Atomic iotide_ref *place,
                            uint64_t start, uint64_t end, unsigned direction, uint64_t bytes);

IOTIDE_INLINE void iotide_timeline_add(struct iotide_recorder *recorder, _Atomic iotide_ref *place,
                                       uint64_t start, uint64_t end, unsigned direction,
                                       uint64_t bytes)
{
    iotide_ref ref = atomic_load_explicit(place, memory_order_relaxed);
    if (iotide_likely(ref)) {
        struct iotide_journal_timeline *timeline = iotide_at(recorder, ref);
        uint64_t number = end >> timeline->shift, at = number - timeline->first;
        if (iotide_likely(start >> timeline->shift == number && at < timeline->capacity &&
                          number < IOTIDE_TIMELINE_BINS)) {
            timeline->bins[at].bytes[direction] += bytes;
            timeline->bins[at].busy_ticks += end - start;
            return;
        }
    }
    iotide_timeline_spread(recorder, place, start, end, direction, bytes);
}

#endif
