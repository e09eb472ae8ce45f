#include <stdlib.h>
#include <sys/wait.h>

#include "base/order.h"
#include "collect/journal/collector.h"

static int add_sightings(struct iotide_collector *collector, struct iotide_journal_view *view)
{
    const struct iotide_journal *journal = view->journal;
    size_t steps = 0;
    const struct iotide_journal_child *child =
        iotide_view_as(iotide_journal_child, view, journal->children);
    for (; child && iotide_view_step(view, &steps);
         child = iotide_view_as(iotide_journal_child, view, child->next)) {
        struct iotide_child_exit_status *sighting = iotide_push(&collector->sightings);
        if (!sighting)
            return -1;
        *sighting = (struct iotide_child_exit_status){
            journal->identity.pid_namespace, child->ticks,  child->pid,
            (int64_t)journal->identity.pid,  journal->rank, .wait_status = child->wait_status};
        if (!child->command)
            continue;
        iotide_view_command(view, child->command, &sighting->program, &sighting->command);
        if (!(sighting->program = iotide_job_text(collector->job, sighting->program)) ||
            !(sighting->command = iotide_job_text(collector->job, sighting->command)))
            return -1;
    }
    return 0;
}

static int add_member(struct iotide_collector *collector, struct iotide_journal_view *view,
                      const char *name)
{
    const struct iotide_journal *journal = view->journal;
    struct iotide_job *job = collector->job;
    struct iotide_member *member = iotide_push(&collector->members);
    if (!member)
        return -1;
    bool running = collector->is_same_boot && iotide_view_is_running(view) &&
                   (int64_t)journal->identity.pid != collector->options->ended_pid;
    uint32_t state = journal->state;
    *member = (struct iotide_member){
        .journal_name = name,
        .identity = journal->identity,
        .parent_pid = journal->parent_pid,
        .rank = journal->rank >= 0 && journal->rank < INT32_MAX ? journal->rank : IOTIDE_UNKNOWN,
        .launch_size = journal->launch_size,
        .launcher = journal->launcher,
        .start_ticks = journal->start_ticks,
        .ending = running ? IOTIDE_ENDING_RUNNING : IOTIDE_ENDING_UNKNOWN,
        .is_unrecorded = state == IOTIDE_STATE_EXECING};
    if (state == IOTIDE_STATE_EXITED) {
        member->ending = IOTIDE_ENDING_EXITED;
        member->ending_code = journal->exit_status;
        member->end_ticks = journal->end_ticks;
        if (journal->anchor.ticks > collector->latest_anchor.ticks)
            collector->latest_anchor = journal->anchor;
    }
    iotide_view_command(view, journal->command, &member->program, &member->command);
    member->program = iotide_job_text(job, member->program);
    member->command = iotide_job_text(job, member->command);
    member->host =
        iotide_arena_text(&job->arena, journal->host, strnlen(journal->host, sizeof journal->host));
    return member->program && member->command && member->host ? add_sightings(collector, view) : -1;
}

static int compare(uint64_t a, uint64_t b)
{
    return iotide_order(a, b);
}

static int by_start(const void *a, const void *b)
{
    return compare(((const struct iotide_member *)a)->start_ticks,
                   ((const struct iotide_member *)b)->start_ticks);
}

static int by_time(const void *a, const void *b)
{
    return compare(((const struct iotide_child_exit_status *)a)->ticks,
                   ((const struct iotide_child_exit_status *)b)->ticks);
}

static uint64_t key_of(uint64_t pid_namespace, int64_t pid)
{
    return pid_namespace << 32 | (uint32_t)pid;
}

static void sort_members(struct iotide_collector *collector)
{
    if (collector->members.count)
        qsort(collector->members.items, collector->members.count, sizeof *collector->members.items,
              by_start);
}

/* Pids are reused, so both of the following go through time with the holder of each pid in hand. */

/* A spawned child that made no journal ran a program that could not be recorded. */
static int add_unrecorded(struct iotide_collector *collector, struct iotide_map *next_holder)
{
    size_t member = collector->members.count;
    for (size_t i = collector->sightings.count; i-- > 0;) {
        const struct iotide_child_exit_status *sighting = &collector->sightings.items[i];
        while (member && collector->members.items[member - 1].start_ticks >= sighting->ticks) {
            const struct iotide_identity *identity = &collector->members.items[--member].identity;
            if (iotide_map_put(next_holder, key_of(identity->pid_namespace, (int64_t)identity->pid),
                               1) < 0)
                return -1;
        }
        uint64_t key = key_of(sighting->pid_namespace, sighting->pid);
        bool has_journal = iotide_map_get(next_holder, key) == 1;
        if (iotide_map_put(next_holder, key, 0) < 0)
            return -1;
        if (!sighting->program || has_journal)
            continue;
        struct iotide_member *added = iotide_push(&collector->members);
        if (!added)
            return -1;
        *added = (struct iotide_member){
            .program = sighting->program,
            .command = sighting->command,
            .host = "",
            .identity = {sighting->pid_namespace, (uint64_t)sighting->pid, 0},
            .parent_pid = sighting->parent_pid,
            .rank = sighting->rank,
            .start_ticks = sighting->ticks,
            .is_unrecorded = true};
    }
    return 0;
}

static void apply_ending(struct iotide_member *member,
                         const struct iotide_child_exit_status *sighting)
{
    int status = sighting->wait_status;
    member->ending = WIFSIGNALED(status) ? IOTIDE_ENDING_KILLED : IOTIDE_ENDING_EXITED;
    member->ending_code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (!member->end_ticks)
        member->end_ticks = sighting->ticks;
}

static int apply_endings(struct iotide_collector *collector, struct iotide_map *holder)
{
    size_t member = 0;
    for (size_t i = 0; i < collector->sightings.count; i++) {
        const struct iotide_child_exit_status *sighting = &collector->sightings.items[i];
        for (; member < collector->members.count &&
               collector->members.items[member].start_ticks <= sighting->ticks;
             member++) {
            const struct iotide_identity *identity = &collector->members.items[member].identity;
            if (iotide_map_put(holder, key_of(identity->pid_namespace, (int64_t)identity->pid),
                               (uint32_t)member) < 0)
                return -1;
        }
        uint64_t key = key_of(sighting->pid_namespace, sighting->pid);
        uint32_t index = sighting->program ? IOTIDE_NONE : iotide_map_get(holder, key);
        if (index >= collector->members.count)
            continue;
        apply_ending(&collector->members.items[index], sighting);
        if (iotide_map_put(holder, key, IOTIDE_NONE - 1) < 0)
            return -1;
    }
    return 0;
}

static int match_sightings(struct iotide_collector *collector)
{
    const struct iotide_collect_options *options = collector->options;
    for (size_t i = 0; i < options->child_count; i++) {
        struct iotide_child_exit_status *sighting = iotide_push(&collector->sightings);
        if (!sighting)
            return -1;
        *sighting = options->children[i];
    }
    if (collector->sightings.count)
        qsort(collector->sightings.items, collector->sightings.count,
              sizeof *collector->sightings.items, by_time);
    struct iotide_map holders = {0};
    sort_members(collector);
    int result = add_unrecorded(collector, &holders);
    iotide_map_free(&holders);
    sort_members(collector);
    if (result == 0)
        result = apply_endings(collector, &holders);
    iotide_map_free(&holders);
    return result;
}

int iotide_collect_members(struct iotide_collector *collector)
{
    for (size_t i = 0; i < collector->journal_names.count; i++) {
        const char *name = collector->journal_names.items[i];
        const char *only = collector->options->only_journal;
        if (only && strcmp(name, only) != 0)
            continue;
        struct iotide_journal_view view;
        int found = iotide_view_open(&view, collector->folder, name);
        collector->damaged += found < 0;
        int result = found > 0 ? add_member(collector, &view, name) : 0;
        iotide_view_close(&view);
        if (result < 0)
            return -1;
    }
    return collector->options->only_journal ? 0 : match_sightings(collector);
}
