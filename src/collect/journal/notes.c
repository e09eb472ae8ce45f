#include <inttypes.h>

#include "base/fixed_text.h"
#include "base/hash.h"
#include "collect/journal/collector.h"
#include "collect/journal/executable.h"
#include "collect/journal/routes.h"
#include "spool/policy.h"
#include "spool/warning.h"

enum { MOST_PROGRAM_NOTES = 8 };

static int note_count(struct iotide_job *job, enum iotide_note_kind kind, uint64_t count,
                      const char *one, const char *many, const char *rest)
{
    return count ? iotide_job_add_note(job, kind, "%" PRIu64 " %s%s", count,
                                       count == 1 ? one : many, rest)
                 : 0;
}

static int note_running(struct iotide_collector *collector)
{
    if (collector->options->only_journal)
        return 0;
    if (collector->options->is_snapshot)
        return iotide_job_add_note(collector->job, IOTIDE_NOTE_LOSS,
                                   "This is a snapshot, taken while the job was running.");
    const struct iotide_member *first = NULL;
    size_t count = 0;
    for (size_t i = collector->members.count; i-- > 0;) {
        if (collector->members.items[i].ending == IOTIDE_ENDING_RUNNING) {
            first = &collector->members.items[i];
            count++;
        }
    }
    if (!first)
        return collector->options->has_stragglers
                   ? iotide_job_add_note(collector->job, IOTIDE_NOTE_LOSS,
                                         "A process was still running when the log was written; "
                                         "later I/O is missing.")
                   : 0;
    return iotide_job_add_note(collector->job, IOTIDE_NOTE_LOSS,
                               "%zu %s still running when the log was written (%s, pid %" PRIu64
                               "%s); later I/O is missing.",
                               count, count == 1 ? "process was" : "processes were",
                               iotide_base_name(first->program), first->identity.pid,
                               count == 1 ? "" : ", and others");
}

static int note_unseen_end(struct iotide_collector *collector)
{
    struct iotide_job *job = collector->job;
    if (!job->processes.count || job->processes.items[0].ending != IOTIDE_ENDING_UNKNOWN)
        return 0;
    return iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                               "The job was not seen to end, as happens when it is killed. It may "
                               "have run for longer than its wall time, which stops at the last "
                               "thing recorded.");
}

static const char *obstacle_of(const struct iotide_collector *collector,
                               const struct iotide_member *member)
{
    const char *obstacle = iotide_program_obstacle(member->program);
    if (!member->is_unrecorded)
        return obstacle && strstr(obstacle, "Go") ? obstacle : NULL;
    /* One that is running, or was killed, may just not have got far enough. */
    bool was_meant_to_be = *member->program && member->ending == IOTIDE_ENDING_EXITED &&
                           iotide_records_program(&collector->tree->settings, member->program);
    return obstacle || !was_meant_to_be ? obstacle
                                        : "did not join this recording (another user, root folder "
                                          "or environment can cause that)";
}

/* A Go program may have a journal and still hide its I/O, so each program is looked at. */
static int note_programs(struct iotide_collector *collector)
{
    struct iotide_map seen = {0};
    int result = 0, noted = 0;
    for (size_t i = 0; i < collector->members.count && result == 0 && noted < MOST_PROGRAM_NOTES;
         i++) {
        const struct iotide_member *member = &collector->members.items[i];
        uint64_t key =
            iotide_hash_bytes(member->program, strlen(member->program)) + member->is_unrecorded;
        if (iotide_map_get(&seen, key) != IOTIDE_NONE)
            continue;
        result = iotide_map_put(&seen, key, 0);
        const char *obstacle = obstacle_of(collector, member);
        if (result < 0 || !obstacle)
            continue;
        noted++;
        result =
            iotide_job_add_note(collector->job, IOTIDE_NOTE_INFO,
                                "%s %s, so its I/O is not recorded.", member->program, obstacle);
    }
    iotide_map_free(&seen);
    return result;
}

static int note_losses(struct iotide_collector *collector)
{
    struct iotide_job *job = collector->job;
    const struct iotide_recording *tree = collector->tree;
    char cause[160];
    iotide_join(cause, sizeof cause, ": ",
                tree->shortage         ? iotide_shortage_str(tree->shortage)
                : collector->sandboxed ? "a seccomp filter allows no more memory"
                                       : "IOTIDE_MEMORY_LIMIT is reached",
                ".");
    if (note_count(job, IOTIDE_NOTE_LOSS, tree->unrecorded, "process was not recorded",
                   "processes were not recorded", cause) < 0 ||
        note_count(job, IOTIDE_NOTE_LOSS, collector->lost, "operation was not recorded",
                   "operations were not recorded", cause) < 0 ||
        note_count(job, IOTIDE_NOTE_LOSS, collector->blinded, "process", "processes",
                   " entered a sandbox (seccomp) in which not all could be recorded.") < 0 ||
        note_count(job, IOTIDE_NOTE_LOSS, collector->unfollowed_streams, "stream call of cuFile",
                   "stream calls of cuFile",
                   " could not be followed, as in a CUDA graph; those bytes are not counted.") <
            0 ||
        note_count(job, IOTIDE_NOTE_LOSS, collector->damaged, "journal is damaged",
                   "journals are damaged", "; what could be read is here.") < 0)
        return -1;
    if (tree->shortage && !tree->unrecorded && !collector->lost &&
        iotide_job_add_note(job, IOTIDE_NOTE_INFO, "Totals are exact, but some detail is missing%s",
                            cause) < 0)
        return -1;
    if (collector->options->without_trace && !collector->options->is_snapshot &&
        iotide_setting_number(&tree->settings, IOTIDE_SETTING_TRACE))
        return iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                                   "The trace is left out; the counters are whole.");
    if (job->trace.lost < 0)
        return iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                                   "Some of the trace is gone from %s; the counters are whole.",
                                   tree->trace_path);
    return note_count(job, IOTIDE_NOTE_LOSS, (uint64_t)job->trace.lost, "operation is",
                      "operations are",
                      " not in the trace: IOTIDE_TRACE_LIMIT is reached, or IOTIDE_TRACE_DIR could "
                      "not be written. The counters are whole.");
}

static int note_filters(struct iotide_collector *collector)
{
    static const enum iotide_setting FILTERS[] = {
        IOTIDE_SETTING_INCLUDE,          IOTIDE_SETTING_EXCLUDE,
        IOTIDE_SETTING_INCLUDE_PROGRAMS, IOTIDE_SETTING_EXCLUDE_PROGRAMS,
        IOTIDE_SETTING_INCLUDE_LAYERS,   IOTIDE_SETTING_EXCLUDE_LAYERS,
        IOTIDE_SETTING_TRACE_FILES,      IOTIDE_SETTING_TRACE_RANKS};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(FILTERS); i++) {
        char value[512];
        iotide_setting_shown(&collector->tree->settings, FILTERS[i], value, sizeof value);
        if (*value &&
            iotide_job_add_note(collector->job, IOTIDE_NOTE_INFO, "Recorded with IOTIDE_%s=%s",
                                iotide_setting_name(FILTERS[i]), value) < 0)
            return -1;
    }
    return 0;
}

int iotide_collect_notes(struct iotide_collector *collector)
{
    struct iotide_job *job = collector->job;
    if (note_running(collector) < 0 || note_unseen_end(collector) < 0 ||
        note_losses(collector) < 0 || note_programs(collector) < 0 ||
        note_count(job, IOTIDE_NOTE_INFO, collector->guests, "forked child is",
                   "forked children are",
                   " counted under the parent, for want of a journal.") < 0 ||
        note_count(job, IOTIDE_NOTE_INFO, collector->inferred_streams, "process", "processes",
                   " had stdio's bytes and times inferred from the calls, as libc's own transfers "
                   "were not seen.") < 0)
        return -1;
    if (collector->unknown_mpi &&
        iotide_job_add_note(job, IOTIDE_NOTE_INFO, IOTIDE_UNKNOWN_MPI_WORDS ".") < 0)
        return -1;
    return iotide_note_routes(collector) < 0 ? -1 : note_filters(collector);
}
