/* bulk_stdio.c: much data through a stream, whose buffer cuts it into pieces of a few KiB. */
#include "analysis/advice/rules.h"

enum {
    LEAST_BYTES_A_FILE = IOTIDE_MIB,
    LEAST_BYTES = 16 * IOTIDE_MIB,
    USUAL_BUFFER = 4 * IOTIDE_KIB,
    LARGEST_MEAN = IOTIDE_MIB / 2,
};

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = iotide_use_in(file, IOTIDE_LAYER_STDIO);
    struct iotide_charge charge = {0};
    for (size_t way = 0; use && way < IOTIDE_DIRECTION_COUNT; way++) {
        double bytes = iotide_use_bytes(use, way), transfers = use->transfers[way];
        /* Darshan counts only the program's calls, which the buffer joins. */
        if (!use->view->clues[IOTIDE_CLUE_BUFFER_READS])
            transfers = iotide_min(transfers, bytes / USUAL_BUFFER);
        if (bytes < LEAST_BYTES_A_FILE || bytes > transfers * LARGEST_MEAN ||
            bytes < transfers * USUAL_BUFFER / 2 || iotide_is_random(use, way))
            continue;
        double share = iotide_spared_share(use, way, use->transfers[way], iotide_call_bytes(file));
        iotide_charge_share(&charge, way, share);
        charge.calls += iotide_use_calls(use, way);
        charge.base += transfers;
        charge.bytes += bytes;
    }
    iotide_blame(found, file, use, &charge);
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    const struct iotide_use *use = iotide_use_in(worst, IOTIDE_LAYER_STDIO);
    if (found->bytes < LEAST_BYTES)
        return;
    finding->evidence =
        iotide_words(found->inquiry, "%s of %s went through stdio in %s, %s.",
                     iotide_rough_size(found->bytes).text, iotide_files_words(found),
                     iotide_count_str(found->inquiry, found->calls, "call"),
                     use->view->clues[IOTIDE_CLUE_BUFFER_READS]
                         ? iotide_words(found->inquiry, "and reached storage %s at a time",
                                        iotide_rough_size(found->bytes / found->base).text)
                         : "whose buffer is usually a few KiB");
    finding->action = "Give the stream a buffer of 4 MiB right after fopen, or move whole arrays "
                      "with read and write.";
    finding->snippet = "setvbuf(stream, malloc(4 << 20), _IOFBF, 4 << 20);";
}

const struct iotide_rule iotide_rule_bulk_stdio = {examine, conclude};
