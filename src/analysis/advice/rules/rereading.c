/* rereading.c: the same bytes read again, by one process or by every rank. */
#include "analysis/advice/rules.h"

enum { LEAST_BYTES = 4 * IOTIDE_MIB, LEAST_RANKS = 4, LEAST_COPIES = 100 };
/* Just under two, as a second pass may skip a header. */
static const double LEAST_PASSES = 1.9;
/* One rank still reads, and the others wait for it and for the broadcast. */
static const double BROADCAST_SHARE = 0.5;

static const struct iotide_use *reading_use(struct iotide_case *found,
                                            const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = iotide_is_users_file(file) ? file->bottom : NULL;
    if (!use || iotide_use_bytes(use, IOTIDE_READING) <= 0)
        return NULL;
    if (use->extents[IOTIDE_READING] < 0) {
        if (iotide_use_bytes(use, IOTIDE_READING) >= LEAST_BYTES)
            found->blind = "some files' offsets are not in the input";
        return NULL;
    }
    return iotide_use_most(use, IOTIDE_CLUE_OFFSETS_INFERRED) > 0 ? NULL : use;
}

static void examine_rereading(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = reading_use(found, file);
    if (!use ||
        iotide_use_bytes(use, IOTIDE_READING) < use->extents[IOTIDE_READING] * LEAST_PASSES ||
        iotide_cuts_chunks(file, IOTIDE_READING))
        return;
    /* What a library reads beyond what it was asked for is amplification. */
    const struct iotide_use *library = file->library;
    if (library && iotide_use_bytes(library, IOTIDE_READING) * LEAST_PASSES <
                       iotide_use_bytes(use, IOTIDE_READING))
        return;
    for (size_t at = 0; at < use->row_count; at++) {
        struct iotide_use one = iotide_use_of_row(&found->inquiry->survey, use, at);
        double bytes = iotide_use_bytes(&one, IOTIDE_READING);
        /* A file that is written over has new bytes at the old offsets. */
        double fresh = iotide_max(one.extents[IOTIDE_READING] * (double)one.users,
                                  iotide_use_bytes(use, IOTIDE_WRITING));
        struct iotide_charge charge = {.bytes = bytes, .base = fresh};
        if (fresh > 0 && bytes >= fresh * LEAST_PASSES)
            iotide_charge_share(&charge, IOTIDE_READING, 1 - fresh / bytes);
        iotide_blame(found, file, &one, &charge);
    }
}

static void conclude_rereading(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                               struct iotide_finding *finding)
{
    if (found->bytes - found->base < LEAST_BYTES)
        return;
    finding->evidence = iotide_words(
        found->inquiry,
        "%s was read from %s, which is each byte at least %.10g times by "
        "the same process. Once would be %s.",
        iotide_rough_size(found->bytes).text, iotide_files_words(found),
        floor(found->bytes / found->base * 10 + 0.05) / 10, iotide_rough_size(found->base).text);
    finding->action =
        worst->medium == IOTIDE_MEDIUM_REMOTE
            ? "Keep the data in memory after the first pass. If it does not fit, "
              "copy it to the node's own disk first."
            : "Keep the data in memory after the first pass, or map the file with mmap.";
}

static void examine_same_input(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use =
        found->inquiry->lanes.rank_count < LEAST_RANKS ? NULL : reading_use(found, file);
    if (!use || use->users < LEAST_RANKS || file->library ||
        iotide_use_bytes(use, IOTIDE_WRITING) > 0)
        return;
    struct iotide_charge charge = {.bytes = iotide_use_bytes(use, IOTIDE_READING),
                                   .base = use->extents[IOTIDE_READING]};
    if (charge.bytes < charge.base * (double)use->users * 3 / 4)
        return;
    charge.calls = (double)use->users - 1;
    iotide_charge_share(&charge, IOTIDE_READING, BROADCAST_SHARE);
    iotide_charge_share(&charge, IOTIDE_METADATA, BROADCAST_SHARE);
    iotide_blame(found, file, use, &charge);
}

static void conclude_same_input(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                                struct iotide_finding *finding)
{
    if (found->bytes - found->base < LEAST_BYTES && found->calls < LEAST_COPIES)
        return;
    finding->evidence = iotide_words(
        found->inquiry, "The ranks each read the same %s of %s, which makes %s in all.",
        iotide_rough_size(found->base).text, iotide_files_words(found),
        iotide_rough_size(found->bytes).text);
    if (iotide_is_python_module(worst)) {
        finding->action = "Start Python from a container or squashfs image, or from a copy of the "
                          "environment on each node's own disk.";
        return;
    }
    finding->action = "Let one rank read the data and broadcast it.";
    finding->snippet = "MPI_Bcast(data, size, MPI_BYTE, 0, MPI_COMM_WORLD);";
}

const struct iotide_rule iotide_rule_rereading = {examine_rereading, conclude_rereading};
const struct iotide_rule iotide_rule_same_input = {examine_same_input, conclude_same_input};
