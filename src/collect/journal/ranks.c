/* ranks.c: decides which rank each process belongs to, from what its launchers told it. */
#include <stdlib.h>

#include "collect/journal/collector.h"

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

int iotide_collect_ranks(struct iotide_collector *collector)
{
    struct iotide_member *members = collector->members.items;
    size_t count = collector->members.count;
    uint32_t *parents = calloc(count + 1, sizeof *parents);
    int result = parents ? find_parents(collector, parents) : -1;
    if (result == 0)
        assign_ranks(members, count, parents);
    free(parents);
    /* A rank that makes a log by itself must not report the other ranks as absent. */
    bool speaks_for_job = collector->recording->launch.role != IOTIDE_RECORDING_ALONE &&
                          (collector->recording->launch.role != IOTIDE_RECORDING_LEADS ||
                           collector->recording->launch.size <= 1);
    for (size_t i = 0; speaks_for_job && i < count; i++)
        if (members[i].rank >= 0 && members[i].launch_size > collector->job->rank_count)
            collector->job->rank_count = members[i].launch_size;
    return result;
}
