/* loop_passes.c: the passes (iterations) of a loop region, as a series of bounded length. When the
 * series is full, neighbouring entries are merged.
 */
#include "recorder/state/journal.h"
#include "recorder/state/region_stack.h"

static void join(struct iotide_journal_block *to, const struct iotide_journal_block *next)
{
    to->count += next->count;
    to->ticks += next->ticks;
    to->shortest = next->shortest < to->shortest ? next->shortest : to->shortest;
    to->longest = next->longest > to->longest ? next->longest : to->longest;
    to->io_ticks += next->io_ticks;
    to->bytes[IOTIDE_KIND_READ] += next->bytes[IOTIDE_KIND_READ];
    to->bytes[IOTIDE_KIND_WRITE] += next->bytes[IOTIDE_KIND_WRITE];
}

static void add(struct iotide_journal_passes *passes, const struct iotide_journal_block *pass)
{
    uint32_t count = atomic_load_explicit(&passes->block_count, memory_order_relaxed);
    if (count && passes->blocks[count - 1].count < passes->width) {
        join(&passes->blocks[count - 1], pass);
        return;
    }
    if (count == IOTIDE_LOOP_BLOCKS) {
        passes->block_count = 0;
        count /= 2;
        for (size_t i = 0; i < count; i++) {
            passes->blocks[i] = passes->blocks[2 * i];
            join(&passes->blocks[i], &passes->blocks[2 * i + 1]);
        }
        passes->width *= 2;
    }
    passes->blocks[count] = *pass;
    atomic_store_explicit(&passes->block_count, count + 1, memory_order_release);
}

void iotide_pass_end(struct iotide_journal_slot *slot, struct iotide_journal_region *loop,
                     uint64_t now)
{
    struct iotide_journal_passes *passes = iotide_at(&iotide_process_recorder, loop->passes);
    if (!loop->passes || !passes->is_open)
        return;
    struct iotide_journal_io io = {0};
    iotide_io_add_since(&io, &iotide_stack_of(slot)->settled, &passes->io_before);
    uint64_t ticks = now > passes->start ? now - passes->start : 0;
    passes->is_open = false;
    add(passes, &(struct iotide_journal_block){passes->number,
                                               1,
                                               passes->start,
                                               ticks,
                                               ticks,
                                               ticks,
                                               io.ticks,
                                               {io.bytes[0], io.bytes[1]}});
}

void iotide_pass_begin(struct iotide_journal_slot *slot, struct iotide_journal_region *loop,
                       int64_t number, uint64_t now)
{
    struct iotide_journal_passes *passes;
    iotide_pass_end(slot, loop, now);
    if (!loop->iterations++)
        loop->passes =
            iotide_allocate(&iotide_process_recorder, sizeof *passes, IOTIDE_NEED_DETAIL);
    if (!loop->passes)
        return;
    passes = iotide_at(&iotide_process_recorder, loop->passes);
    passes->width += !passes->width;
    passes->number = number;
    passes->start = now;
    passes->io_before = iotide_stack_of(slot)->settled;
    passes->is_open = true;
}
