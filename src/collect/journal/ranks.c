/* ranks.c: decides which rank each process belongs to, from what its launchers told it. */
#include <inttypes.h>
#include <stdlib.h>

#include "collect/journal/collector.h"
#include "formats/parts/parts.h"

/* Members are in the order in which they began, so a parent comes before its children. */
static int find_parents(const struct iotide_collector *collector, uint32_t *parents)
{
    struct iotide_map holders = {0};
    int result = 0;
    for (uint32_t i = 0; result == 0 && i < collector->members.count; i++) {
        const struct iotide_member *member = &collector->members.items[i];
        uint64_t space = member->identity.pid_namespace;
        parents[i] = iotide_map_get(&holders, iotide_pid_key(space, (uint64_t)member->parent_pid));
        result = iotide_map_put(&holders, iotide_pid_key(space, member->identity.pid), i);
    }
    iotide_map_free(&holders);
    return result;
}

/* Slurm numbers the agents of torchrun or mpiexec too, but those are not the job's ranks. */
static bool launches(const struct iotide_member *outer, const struct iotide_member *inner)
{
    return outer->launcher > inner->launcher && inner->launcher &&
           outer->launch_size != inner->launch_size;
}

static void assign_ranks(struct iotide_member *members, size_t count, const uint32_t *parents)
{
    for (size_t i = 0; i < count; i++)
        for (uint32_t above = parents[i]; members[i].launcher && above != IOTIDE_NONE;
             above = parents[above])
            members[above].is_agent |= launches(&members[above], &members[i]);
    for (size_t i = 0; i < count; i++) {
        struct iotide_member *member = &members[i];
        const struct iotide_member *parent =
            parents[i] == IOTIDE_NONE ? NULL : &members[parents[i]];
        if (parent && parent->is_agent && member->rank == parent->given_rank &&
            (!member->launcher || member->launcher == parent->launcher))
            member->is_agent = true;
        member->given_rank = member->rank;
        if (member->is_agent)
            member->rank = IOTIDE_UNKNOWN;
        else if (member->rank < 0 && parent)
            member->rank = parent->rank; /* a helper whose environment was emptied */
    }
}

/* True if there is a rank of which no process knows the size of its launch, and whose launcher is
 * outside this recording. A launcher inside it has started no local rank unseen. */
static bool lacks_size(const struct iotide_collector *collector, const uint32_t *parents)
{
    const struct iotide_member *members = collector->members.items;
    bool is_lead = collector->recording->launch.role == IOTIDE_RECORDING_LEADS;
    bool has_rank = false;
    for (size_t i = 0; i < collector->members.count; i++) {
        if (members[i].rank >= 0 && members[i].launch_size > 0)
            return false;
        has_rank |= members[i].rank >= 0 && (!is_lead || (i > 0 && parents[i] == IOTIDE_NONE));
    }
    return has_rank && collector->recording->launch.size < 0;
}

/* A log that may lack ranks must say so, unless the user asked for a log of each rank. */
static int note_other_ranks(const struct iotide_collector *collector, const uint32_t *parents)
{
    const struct iotide_recording *recording = collector->recording;
    const struct iotide_launch *launch = &recording->launch;
    if (collector->options->only_journal || recording->is_scope)
        return 0; /* one process has asked for a log or a profile of itself */
    if (launch->role != IOTIDE_RECORDING_ALONE)
        return lacks_size(collector, parents)
                   ? iotide_job_add_note(collector->job, IOTIDE_NOTE_LOSS, IOTIDE_SIZE_UNKNOWN_STR)
                   : 0;
    if (launch->rank < 0 || launch->size == 1 ||
        iotide_setting_number(&recording->settings, IOTIDE_SETTING_RANK_LOGS))
        return 0;
    return iotide_job_add_note(collector->job, IOTIDE_NOTE_LOSS,
                               "This log is of rank %" PRId64 " alone. Give all the ranks of a "
                               "launch the same --job-id to have one log of them.",
                               launch->rank);
}

int iotide_collect_ranks(struct iotide_collector *collector)
{
    struct iotide_member *members = collector->members.items;
    size_t count = collector->members.count;
    uint32_t *parents = calloc(count + 1, sizeof *parents);
    int result = parents ? find_parents(collector, parents) : -1;
    if (result == 0) {
        assign_ranks(members, count, parents);
        result = note_other_ranks(collector, parents);
    }
    free(parents);
    /* A rank that makes a log by itself must not report the other ranks as absent. */
    bool speaks_for_job = collector->recording->launch.role != IOTIDE_RECORDING_ALONE &&
                          (collector->recording->launch.role != IOTIDE_RECORDING_LEADS ||
                           collector->recording->launch.size <= 1);
    for (size_t i = 0; speaks_for_job && i < count; i++)
        if (members[i].rank >= 0 && members[i].launch_size > collector->job->rank_count)
            collector->job->rank_count = members[i].launch_size;
    /* Only the recording knows a size that was read from PALS's file. */
    for (size_t i = 0; speaks_for_job && i < count; i++)
        if (members[i].rank >= 0 && members[i].launcher && members[i].launch_size < 0 &&
            collector->recording->launch.size > collector->job->rank_count)
            collector->job->rank_count = collector->recording->launch.size;
    return result;
}
