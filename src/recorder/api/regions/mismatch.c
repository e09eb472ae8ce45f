/* mismatch.c: describes a process's first mismatch, and unwinds the region stack. */
#include "recorder/api/regions/mismatch.h"

#include "base/fixed_text.h"
#include "recorder/state/journal.h"
#include "recorder/state/region_paths.h"
#include "spool/warning.h"

enum { SHOWN_NAME_SIZE = 120, TEXT_SIZE = 400 };

static const char *noun(unsigned kind)
{
    return kind == IOTIDE_REGION_LOOP ? "loop" : kind == IOTIDE_REGION_PHASE ? "phase" : "region";
}

static void describe(char *text, enum iotide_region_kind kind, const char *name, size_t length,
                     const struct iotide_journal_region *open)
{
    char ended[SHOWN_NAME_SIZE] = "", inside[SHOWN_NAME_SIZE];
    if (name)
        memcpy(ended, name, length < sizeof ended ? length : sizeof ended - 1);
    iotide_join(inside, sizeof inside, open->name);
    iotide_join(text, TEXT_SIZE, name ? "" : "a ", noun(kind), name ? " '" : "", ended,
                name ? "'" : "", " was ended ");
    if (open->depth)
        iotide_join(text, TEXT_SIZE, text, "inside ", noun(open->kind), " '", inside, "'");
    else
        iotide_join(text, TEXT_SIZE, text, "when none was open");
}

static void report(enum iotide_region_kind kind, const char *name, size_t length,
                   const struct iotide_journal_region *open)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    struct iotide_recording *recording = recorder->recording;
    iotide_ref ref = recorder->journal->mismatches++
                         ? 0
                         : iotide_allocate(recorder, TEXT_SIZE, IOTIDE_NEED_ESSENTIAL);
    if (!ref)
        return;
    describe(iotide_at(recorder, ref), kind, name, length, open);
    recorder->journal->first_mismatch = ref;
    /* Warn once per recording. `run` reports mismatches from the log instead, and a process with
     * only monitors does not use its regions. */
    if (recorder->keeps_records && !recording->under_run && iotide_stderr_is_original(recording) &&
        !atomic_exchange(&recording->warned_of_regions, true))
        iotide_warn(IOTIDE_MISMATCH_STR ": ", iotide_at(recorder, ref));
}

void iotide_end_mismatched(struct iotide_journal_slot *slot, enum iotide_region_kind kind,
                           const char *name, size_t length)
{
    if (iotide_thread.began_regions_unseen && !iotide_region_at(slot->region)->depth)
        return;
    report(kind, name, length, iotide_region_at(slot->region));
    for (iotide_ref ref = slot->region; name && iotide_region_at(ref)->depth;
         ref = iotide_region_at(ref)->parent) {
        if (iotide_region_is_named(iotide_region_at(ref), name, length)) {
            iotide_stack_unwind(slot, ref);
            iotide_stack_pop(slot, iotide_region_at(ref), iotide_now(&iotide_process_recorder));
            return;
        }
    }
}
