/* random_access.c: short reads or writes that keep going backwards, as in a random order. */
#include "analysis/advice/rules.h"

enum { LEAST_CALLS_A_FILE = 64, LEAST_CALLS = 1000, LARGEST_MEAN = IOTIDE_MIB };
/* In a random order half of the calls go backwards. */
static const double LEAST_BACKWARD_SHARE = 0.25;

static double backward_calls(const struct iotide_use *use, size_t way)
{
    double forward = iotide_use_sum(use, iotide_clue_for(IOTIDE_CLUE_SEQ_READS, way));
    double firsts = iotide_max(use->opens, (double)use->row_count);
    return forward < 0 ? IOTIDE_UNKNOWN : iotide_max(0, use->transfers[way] - forward - firsts);
}

bool iotide_is_random(const struct iotide_use *use, size_t direction)
{
    double calls = use->transfers[direction];
    double mean = iotide_use_bytes(use, direction) / calls;
    /* Going back over a few records is rereading or rewriting, not a random order. */
    return calls >= LEAST_CALLS_A_FILE && mean < LARGEST_MEAN &&
           backward_calls(use, direction) >= calls * LEAST_BACKWARD_SHARE &&
           use->extents[direction] >= mean * LEAST_CALLS_A_FILE;
}

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = file->bottom;
    struct iotide_charge charge = {0};
    for (size_t way = 0; use && iotide_is_users_file(file) && way < IOTIDE_DIRECTION_COUNT; way++) {
        if (use->layer == IOTIDE_LAYER_POSIX && use->transfers[way] >= LEAST_CALLS &&
            backward_calls(use, way) < 0)
            found->blind = "the input does not count accesses by their order";
        if (!iotide_is_random(use, way) || iotide_needs_collective(file, way) ||
            iotide_cuts_chunks(file, way))
            continue;
        double jumps = iotide_max(iotide_jumps(use, way), backward_calls(use, way));
        iotide_charge_share(&charge, way,
                            iotide_spared_share(use, way, jumps, iotide_jump_bytes(file)));
        charge.calls += jumps;
        charge.base += use->transfers[way];
        charge.bytes += iotide_use_bytes(use, way);
    }
    iotide_blame(found, file, use, &charge);
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    (void)worst;
    if (found->base < LEAST_CALLS)
        return;
    finding->evidence = iotide_words(
        found->inquiry,
        "%s of %s %s of %s jumped to another offset, often backwards. They moved %s a call.",
        iotide_rough_count(found->calls).text, iotide_rough_count(found->base).text,
        iotide_directions_words(found), iotide_files_words(found),
        iotide_rough_size(found->bytes / found->base).text);
    finding->action = "Sort the requests by offset and join neighbours, or move the whole range "
                      "once and pick from it in memory. To shuffle samples, shuffle blocks of "
                      "1 MiB or more, and then within a buffer.";
}

const struct iotide_rule iotide_rule_random_access = {examine, conclude};
