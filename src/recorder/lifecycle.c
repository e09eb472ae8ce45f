/* lifecycle.c: how a process starts to be recorded, and how a thread finds its recorder. */
#include <errno.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "recorder/copies.h"
#include "recorder/farewell.h"
#include "recorder/foreign/rebind.h"
#include "recorder/journal.h"
#include "recorder/layers/stdio_buffer.h"
#include "recorder/lifecycle_state.h"
#include "recorder/loading.h"
#include "recorder/membership.h"
#include "recorder/monitor/monitor.h"
#include "recorder/profile.h"
#include "recorder/program.h"
#include "recorder/regions/run_metadata.h"
#include "recorder/slots.h"
#include "spool/batch.h"
#include "spool/warning.h"

__thread struct iotide_thread iotide_thread;
struct iotide_recorder iotide_process_recorder;
uint32_t iotide_generation;
bool iotide_is_passing;
struct iotide_life iotide_life;

extern const char *gnu_get_libc_version(void) __attribute__((weak));

static void report_unrecorded(struct iotide_recording *tree, int failure)
{
    int32_t none = 0;
    tree->unrecorded++;
    atomic_compare_exchange_strong(&tree->shortage, &none, -failure);
    if (iotide_may_warn(tree))
        iotide_warn(iotide_shortage_str(-failure), ", so a process is not recorded");
}

static void begin_counting(struct iotide_recorder *recorder, const struct iotide_program *program,
                           struct iotide_rank_place place)
{
    recorder->journal->launch_size = (int32_t)place.size;
    recorder->journal->launcher = place.launcher;
    recorder->journal->command = iotide_store_command(recorder, program->path, program->arguments);
    iotide_slots_take_over(recorder);
    iotide_slots_start();
    iotide_stdio_start(recorder);
}

static bool begin_recording(void)
{
    if (getauxval(AT_SECURE))
        return false;
#ifndef IOTIDE_STATIC
    if (!gnu_get_libc_version) {
        iotide_warn((const char *)getauxval(AT_EXECFN),
                    " uses musl, not glibc, and is not recorded");
        return false;
    }
#endif
    struct iotide_recorder *recorder = &iotide_process_recorder;
    const struct iotide_program *program = iotide_this_program();
    iotide_life.pid = iotide_sys(SYS_getpid);
    bool wanted = iotide_membership_begin(program);
    struct iotide_rank_place place = iotide_launcher_place(environ);
    int failure = wanted ? iotide_journal_open(recorder, iotide_own_recording, place.rank) : 0;
    if (failure < 0)
        report_unrecorded(iotide_own_recording, failure);
    if (iotide_membership_ends_here(program)) {
        iotide_farewell(recorder, 0);
        iotide_membership_end();
        iotide_own_recording = NULL;
        recorder->journal = NULL;
        return false;
    }
    if (!recorder->journal)
        return false;
    begin_counting(recorder, program, place);
    return true;
}

/* Other libraries' constructors make calls before ours has run, so the first call starts us. */
static void start(void)
{
    enum iotide_life_stage expected = IOTIDE_LIFE_NOT_STARTED;
    if (!environ || iotide_thread.starting)
        return; /* libc itself is not ready, or this is our own doing */
    iotide_copies_start();
    /* The reason for "off" may be a seccomp filter, so not one call is made. */
    if (iotide_membership_is_off() || iotide_is_spare_copy || !iotide_is_loaded_to_record()) {
        atomic_compare_exchange_strong(&iotide_life.stage, &expected, IOTIDE_LIFE_PASSING);
        return;
    }
    int saved_errno = errno;
    uint64_t signals = iotide_block_signals();
    if (atomic_compare_exchange_strong(&iotide_life.stage, &expected, IOTIDE_LIFE_STARTING)) {
        iotide_thread.starting = true;
        iotide_life.stage = begin_recording() ? IOTIDE_LIFE_RECORDING : IOTIDE_LIFE_PASSING;
        iotide_thread.starting = false;
    }
    while (iotide_life.stage == IOTIDE_LIFE_STARTING)
        iotide_sys(SYS_sched_yield);
    iotide_sys_restore_signals(signals);
    errno = saved_errno;
}

static const char *obstacle_to_counting(const struct iotide_recorder *recorder)
{
    if (iotide_life.stage == IOTIDE_LIFE_STARTING)
        return "the recorder is still starting";
    if (getauxval(AT_SECURE))
        return "it runs with raised privileges";
    if (iotide_sys_forbidden || recorder->journal)
        return "a sandbox forbids it";
#ifndef IOTIDE_STATIC
    if (!gnu_get_libc_version)
        return "it uses musl, not glibc";
#endif
    return NULL;
}

const char *iotide_start_privately(void)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    if (iotide_life.stage == IOTIDE_LIFE_RECORDING)
        return NULL;
    const char *obstacle = obstacle_to_counting(recorder);
    if (obstacle)
        return obstacle;
    const struct iotide_program *program = iotide_this_program();
    struct iotide_rank_place place = iotide_launcher_place(environ);
    struct iotide_recording *tree = iotide_membership_private_recording(program);
    if (!tree || iotide_journal_open(recorder, tree, place.rank) < 0) {
        iotide_recording_close(tree);
        return "there is no memory for a journal";
    }
    iotide_life.pid = recorder->pid;
    begin_counting(recorder, program, place);
    iotide_metadata_wake(recorder);
    iotide_life.stage = IOTIDE_LIFE_RECORDING;
    iotide_is_passing = false;
    return NULL;
}

struct iotide_recorder *iotide_recorder_find(void)
{
    struct iotide_thread *thread = &iotide_thread;
    if (iotide_life.stage < IOTIDE_LIFE_RECORDING)
        start();
    /* Another library's fork handler may run before ours. */
    if (thread->forking && iotide_life.stage == IOTIDE_LIFE_RECORDING && iotide_is_other_process())
        iotide_after_fork(0);
    if (iotide_life.stage != IOTIDE_LIFE_RECORDING)
        return NULL;
    if (thread->vfork_checks) {
        if (iotide_is_other_process())
            return iotide_vfork_child(thread);
        iotide_vfork_check_in_parent(thread);
    }
    if (!thread->vfork_checks && !thread->forking)
        thread->recorder = &iotide_process_recorder;
    return &iotide_process_recorder;
}

void iotide_stop_recording(void)
{
    if (iotide_life.stage == IOTIDE_LIFE_RECORDING)
        iotide_process_recorder.journal->blinded = true;
    iotide_life.stage = IOTIDE_LIFE_PASSING;
    iotide_is_passing = true;
    iotide_take_slow_way();
}

__attribute__((constructor(101))) static void at_load(int count, char **arguments)
{
    int saved_errno = errno;
    if (count > 0)
        iotide_program_offer_arguments(arguments); /* from musl it is garbage, but is never used */
    iotide_recorder();
    iotide_is_passing = iotide_life.stage == IOTIDE_LIFE_PASSING && !iotide_is_spare_copy;
    /* Even while dormant, for they must come in this order with the program's. */
    if (!iotide_is_spare_copy && iotide_watch_exits())
        iotide_watch_forks();
#ifndef IOTIDE_STATIC
    if (iotide_life.stage == IOTIDE_LIFE_RECORDING)
        iotide_foreign_start();
#endif
    if (!iotide_is_spare_copy && !getauxval(AT_SECURE)) {
        if (iotide_life.stage != IOTIDE_LIFE_RECORDING && !iotide_is_loaded_to_record())
            iotide_profile_start();
        iotide_monitors_join();
    }
    errno = saved_errno;
}
