/* loop_iterations.c: the passes (iterations) of a loop region, as a series of bounded length. When
 * the series is full, neighbouring entries are merged.
 */
#include "recorder/state/journal.h"
#include "recorder/state/region_stack.h"

static void join(struct iotide_journal_iteration_bucket *to,
                 const struct iotide_journal_iteration_bucket *next)
{
    to->count += next->count;
    to->ticks += next->ticks;
    to->shortest = next->shortest < to->shortest ? next->shortest : to->shortest;
    to->longest = next->longest > to->longest ? next->longest : to->longest;
    to->io_ticks += next->io_ticks;
    to->bytes[IOTIDE_KIND_READ] += next->bytes[IOTIDE_KIND_READ];
    to->bytes[IOTIDE_KIND_WRITE] += next->bytes[IOTIDE_KIND_WRITE];
}

static void add(struct iotide_journal_iterations *iteration_buckets,
                const struct iotide_journal_iteration_bucket *iteration)
{
    uint32_t count = atomic_load_explicit(&iteration_buckets->bucket_count, memory_order_relaxed);
    if (count && iteration_buckets->buckets[count - 1].count < iteration_buckets->width) {
        join(&iteration_buckets->buckets[count - 1], iteration);
        return;
    }
    if (count == IOTIDE_LOOP_BUCKETS) {
        iteration_buckets->bucket_count = 0;
        count /= 2;
        for (size_t i = 0; i < count; i++) {
            iteration_buckets->buckets[i] = iteration_buckets->buckets[2 * i];
            join(&iteration_buckets->buckets[i], &iteration_buckets->buckets[2 * i + 1]);
        }
        iteration_buckets->width *= 2;
    }
    iteration_buckets->buckets[count] = *iteration;
    atomic_store_explicit(&iteration_buckets->bucket_count, count + 1, memory_order_release);
}

void iotide_loop_iteration_end(struct iotide_journal_slot *slot, struct iotide_journal_region *loop,
                               uint64_t now)
{
    struct iotide_journal_iterations *iteration_buckets =
        iotide_at(&iotide_process_recorder, loop->iteration_buckets);
    if (!loop->iteration_buckets || !iteration_buckets->is_open)
        return;
    struct iotide_journal_io io = {0};
    iotide_io_add_since(&io, &iotide_stack_of(slot)->settled, &iteration_buckets->io_before);
    uint64_t ticks = now > iteration_buckets->start ? now - iteration_buckets->start : 0;
    iteration_buckets->is_open = false;
    add(iteration_buckets, &(struct iotide_journal_iteration_bucket){iteration_buckets->number,
                                                                     1,
                                                                     iteration_buckets->start,
                                                                     ticks,
                                                                     ticks,
                                                                     ticks,
                                                                     io.ticks,
                                                                     {io.bytes[0], io.bytes[1]}});
}

void iotide_loop_iteration_begin(struct iotide_journal_slot *slot,
                                 struct iotide_journal_region *loop, int64_t number, uint64_t now)
{
    struct iotide_journal_iterations *iteration_buckets;
    iotide_loop_iteration_end(slot, loop, now);
    if (!loop->iterations++)
        loop->iteration_buckets = iotide_allocate(&iotide_process_recorder,
                                                  sizeof *iteration_buckets, IOTIDE_NEED_DETAIL);
    if (!loop->iteration_buckets)
        return;
    iteration_buckets = iotide_at(&iotide_process_recorder, loop->iteration_buckets);
    iteration_buckets->width += !iteration_buckets->width;
    iteration_buckets->number = number;
    iteration_buckets->start = now;
    iteration_buckets->io_before = iotide_stack_of(slot)->settled;
    iteration_buckets->is_open = true;
}
