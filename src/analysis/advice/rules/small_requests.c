#include "analysis/advice/rules.h"

enum { LEAST_CALLS = 1000, SMALL_BYTES = 10 << 10, CALL_BYTES = 4 << 10 };

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = iotide_use_in(file, IOTIDE_LAYER_POSIX);
    struct iotide_charge charge = {0};
    for (size_t way = 0; use && way < IOTIDE_DIRECTION_COUNT; way++) {
        double calls = (double)iotide_use_calls(use, way);
        double bytes = (double)iotide_use_bytes(use, way);
        if (calls < LEAST_CALLS || bytes < 0 || bytes > calls * SMALL_BYTES)
            continue;
        charge.shares[way] = calls * CALL_BYTES / (calls * CALL_BYTES + bytes);
        charge.calls += calls;
        charge.bytes += bytes;
    }
    if (charge.calls > 0)
        iotide_blame(found, file, use, &charge);
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    (void)worst;
    finding->evidence =
        iotide_say(found->inquiry, "%s %s of %s moved %s each on average.",
                   iotide_rough_count(found->calls).text, iotide_say_directions(found),
                   iotide_say_files(found), iotide_rough_size(found->bytes / found->calls).text);
    finding->action = "Gather the pieces in a buffer and move 1 MiB or more a call.";
}

const struct iotide_rule iotide_rule_small_requests = {examine, conclude};
