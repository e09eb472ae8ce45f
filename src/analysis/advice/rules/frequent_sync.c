/* frequent_sync.c: waiting for the device after every few writes. */
#include "analysis/advice/rules.h"

enum { LEAST_SYNCS = 50, MOST_WRITES_A_SYNC = 8, MOST_BYTES_A_SYNC = IOTIDE_MIB };
/* What the data would still take if it were synced once. */
static const double DEVICE_BYTES_PER_S = 5e8;

static void examine(struct iotide_case *found, const struct iotide_surveyed_file *file)
{
    const struct iotide_use *use = iotide_use_in(file, IOTIDE_LAYER_POSIX);
    if (!use)
        return;
    struct iotide_charge charge = {.calls = iotide_use_count(use, IOTIDE_CLUE_FSYNCS) +
                                            iotide_use_count(use, IOTIDE_CLUE_FDSYNCS)};
    if (!use->view->clues[IOTIDE_CLUE_FSYNCS] &&
        iotide_use_calls(use, IOTIDE_WRITING) >= LEAST_SYNCS)
        found->blind = "the input does not count syncs";
    /* A stream is synced through its descriptor. */
    for (size_t i = 0; charge.calls > 0 && i < file->use_count; i++) {
        if (iotide_is_storage(&file->uses[i])) {
            charge.base += iotide_max(0, file->uses[i].transfers[IOTIDE_WRITING]);
            charge.bytes += iotide_max(0, iotide_use_bytes(&file->uses[i], IOTIDE_WRITING));
        }
    }
    if (!(charge.calls > 0) || charge.base > charge.calls * MOST_WRITES_A_SYNC ||
        charge.bytes > charge.calls * MOST_BYTES_A_SYNC)
        return;
    double seconds = use->usage.seconds[IOTIDE_WRITING];
    double needed = seconds > 0 ? charge.bytes / DEVICE_BYTES_PER_S / seconds : 0;
    iotide_charge_share(&charge, IOTIDE_WRITING, iotide_sync_share(use) - needed);
    iotide_blame(found, file, use, &charge);
}

static void conclude(struct iotide_case *found, const struct iotide_surveyed_file *worst,
                     struct iotide_finding *finding)
{
    if (found->calls < LEAST_SYNCS)
        return;
    finding->evidence = iotide_words(
        found->inquiry, "fsync or fdatasync was called %s times for %s of %s, once for every %s.",
        iotide_rough_count(found->calls).text,
        iotide_count_str(found->inquiry, found->base, "write"), iotide_files_words(found),
        iotide_rough_size(found->bytes / found->calls).text);
    finding->action =
        iotide_use_in(worst, IOTIDE_LAYER_MPIIO)
            ? "Call MPI_File_sync, H5Fflush or ncmpi_sync once a checkpoint, or leave it to the "
              "close."
            : "Sync once for a batch of records, or once before the close, unless each record "
              "must survive a power cut. In a database, put many changes in one transaction.";
}

const struct iotide_rule iotide_rule_frequent_sync = {examine, conclude};
