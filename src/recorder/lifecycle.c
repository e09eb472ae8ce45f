#include "recorder/lifecycle.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "recorder/block.h"
#include "recorder/copies.h"
#include "recorder/descriptors.h"
#include "recorder/farewell.h"
#include "recorder/foreign/rebind.h"
#include "recorder/journal.h"
#include "recorder/layers/stdio_buffer.h"
#include "recorder/layers/stdio_inferred.h"
#include "recorder/loading.h"
#include "recorder/membership.h"
#include "recorder/monitor/monitor.h"
#include "recorder/profile.h"
#include "recorder/program.h"
#include "recorder/regions/run_metadata.h"
#include "recorder/regions/stack.h"
#include "recorder/routes/routes.h"
#include "recorder/slots.h"
#include "recorder/wake.h"
#include "spool/batch.h"
#include "spool/warning.h"

__thread struct iotide_thread iotide_thread;
struct iotide_recorder iotide_process_recorder;
uint32_t iotide_generation;
bool iotide_is_passing;

enum state { NOT_STARTED, STARTING, RECORDING, PASSING };
static _Atomic enum state state;
static int64_t own_pid;
static atomic_bool finished;
static int exit_status;

/* More than one, as a signal handler may make a call between iotide_before_vfork() and the vfork.
 */
enum { VFORK_CHECKS = 8 };

extern const char *gnu_get_libc_version(void) __attribute__((weak));
extern int on_exit(void (*handler)(int, void *), void *argument) __attribute__((weak));
extern int __cxa_at_quick_exit(void (*handler)(void *), void *object) __attribute__((weak));
#pragma weak fcloseall
extern int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                             void *object) __attribute__((weak));

/* A handler that ran while the state is half made would lose its calls. */
static uint64_t block_signals(void)
{
    uint64_t all = UINT64_MAX, before = 0;
    iotide_sys(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    return before;
}

static void restore_signals(uint64_t before)
{
    iotide_sys(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}

static void report_unrecorded(struct iotide_tree *tree, int failure)
{
    int32_t none = 0;
    tree->unrecorded++;
    atomic_compare_exchange_strong(&tree->shortage, &none, -failure);
    if (iotide_may_warn(tree))
        iotide_warn(iotide_shortage_words(-failure), ", so a process is not recorded");
}

/* Where a child's journal goes. It is private if its parent's is, unless a block wants it. */
static struct iotide_tree *tree_for_child(void)
{
    struct iotide_tree *tree = iotide_own_tree;
    return tree && tree->is_block ? tree : iotide_process_recorder.tree;
}

static bool open_journal(struct iotide_recorder *recorder, int64_t rank)
{
    if (iotide_journal_open(recorder, tree_for_child(), rank) < 0)
        return false;
    const struct iotide_program *program = iotide_this_program();
    recorder->journal->command = iotide_store_command(recorder, program->path, program->arguments);
    return true;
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
    own_pid = iotide_sys(SYS_getpid);
    bool wanted = iotide_membership_begin(program);
    struct iotide_rank_place place = iotide_launcher_place(environ);
    int failure = wanted ? iotide_journal_open(recorder, iotide_own_tree, place.rank) : 0;
    if (failure < 0)
        report_unrecorded(iotide_own_tree, failure);
    if (iotide_membership_ends_here(program)) {
        iotide_farewell(recorder, 0);
        iotide_membership_end();
        iotide_own_tree = NULL;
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
    enum state expected = NOT_STARTED;
    if (!environ || iotide_thread.starting)
        return; /* libc itself is not ready, or this is our own doing */
    iotide_copies_start();
    /* The reason for "off" may be a seccomp filter, so not one call is made. */
    if (iotide_membership_is_off() || iotide_is_spare_copy || !iotide_is_loaded_to_record()) {
        atomic_compare_exchange_strong(&state, &expected, PASSING);
        return;
    }
    int saved_errno = errno;
    uint64_t signals = block_signals();
    if (atomic_compare_exchange_strong(&state, &expected, STARTING)) {
        iotide_thread.starting = true;
        state = begin_recording() ? RECORDING : PASSING;
        iotide_thread.starting = false;
    }
    while (state == STARTING)
        iotide_sys(SYS_sched_yield);
    restore_signals(signals);
    errno = saved_errno;
}

static const char *obstacle_to_counting(const struct iotide_recorder *recorder)
{
    if (state == STARTING)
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
    if (state == RECORDING)
        return NULL;
    const char *obstacle = obstacle_to_counting(recorder);
    if (obstacle)
        return obstacle;
    const struct iotide_program *program = iotide_this_program();
    struct iotide_rank_place place = iotide_launcher_place(environ);
    struct iotide_tree *tree = iotide_membership_private_tree(program);
    if (!tree || iotide_journal_open(recorder, tree, place.rank) < 0) {
        iotide_tree_close(tree);
        return "there is no memory for a journal";
    }
    own_pid = recorder->pid;
    begin_counting(recorder, program, place);
    iotide_metadata_wake(recorder);
    state = RECORDING;
    iotide_is_passing = false;
    return NULL;
}

static void release_vfork_child(struct iotide_thread *thread)
{
    struct iotide_recorder *child = thread->vfork_recorder;
    thread->vfork_recorder = NULL;
    thread->vfork_slot = NULL;
    if (!child)
        return;
    if (child->journal)
        iotide_journal_close(child->journal);
    iotide_descriptors_free(child);
    iotide_sys_unmap(child, sizeof *child);
}

/* It gets a recorder of its own, which its parent frees, and leaves the parent's alone. */
static struct iotide_recorder *vfork_child(struct iotide_thread *thread)
{
    if (!thread->vfork_recorder && !iotide_tree_is_private(tree_for_child())) {
        uint64_t signals = block_signals();
        thread->vfork_recorder = iotide_sys_map(-1, sizeof *thread->vfork_recorder);
        if (thread->vfork_recorder)
            open_journal(thread->vfork_recorder, iotide_process_recorder.journal->rank);
        restore_signals(signals);
    }
    return thread->vfork_recorder && thread->vfork_recorder->journal ? thread->vfork_recorder
                                                                     : NULL;
}

static bool is_other_process(void)
{
    long pid = iotide_sys(SYS_getpid);
    return pid > 0 && pid != own_pid;
}

struct iotide_recorder *iotide_recorder_find(void)
{
    struct iotide_thread *thread = &iotide_thread;
    if (state < RECORDING)
        start();
    /* Another library's fork handler may run before ours. */
    if (thread->forking && state == RECORDING && is_other_process())
        iotide_after_fork(0);
    if (state != RECORDING)
        return NULL;
    if (thread->vfork_checks) {
        if (is_other_process())
            return vfork_child(thread);
        thread->vfork_checks = thread->vfork_recorder ? 0 : thread->vfork_checks - 1;
        release_vfork_child(thread);
    }
    if (!thread->vfork_checks && !thread->forking)
        thread->recorder = &iotide_process_recorder;
    return &iotide_process_recorder;
}

static void take_slow_way(void)
{
    iotide_thread.recorder = NULL;
    iotide_thread.ready_slot = NULL;
}

void iotide_before_vfork(void)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (recorder != &iotide_process_recorder)
        return;
    iotide_descriptors_share(recorder);
    iotide_thread.vfork_checks = VFORK_CHECKS;
    take_slow_way();
}

void iotide_before_fork(void)
{
    if (iotide_thread.forking)
        return;
    iotide_descriptors_share(iotide_recorder());
    iotide_regions_before_fork();
    iotide_thread.forking = true;
    take_slow_way();
}

static void after_fork_in_parent(void)
{
    iotide_thread.forking = false;
}

static void record_fork_child(struct iotide_recorder *recorder)
{
    struct iotide_journal *parent = recorder->journal;
    /* A fork in a signal handler returns into a call that still points at the parent's journal. */
    if (!iotide_thread_is_in_call() && open_journal(recorder, parent->rank)) {
        iotide_descriptors_inherit(recorder, parent);
        recorder->journal->streams_inferred = parent->streams_inferred;
    } else {
        recorder->is_guest = true;
        recorder->directory = 0;
        parent->guests++;
    }
    iotide_thread.slot = NULL;
    recorder->busy = recorder->taken_lanes = 0;
    iotide_generation++;
    iotide_regions_inherit(parent);
    iotide_routes_inherit(recorder, parent);
    if (recorder->journal != parent)
        iotide_journal_close(parent);
}

static void after_fork_in_child(void)
{
    if (!iotide_thread.forking || (!iotide_own_tree && state != RECORDING)) {
        iotide_thread.forking = false;
        return;
    }
    uint64_t signals = block_signals();
    iotide_thread.forking = false;
    iotide_thread.vfork_checks = 0;
    own_pid = iotide_sys(SYS_getpid);
    finished = false;
    if (state == RECORDING)
        record_fork_child(&iotide_process_recorder);
    iotide_wake_after_fork();
    iotide_block_after_fork();
    iotide_monitors_after_fork();
    restore_signals(signals);
}

void iotide_after_fork(long result)
{
    if (result == 0)
        after_fork_in_child();
    else
        after_fork_in_parent();
}

/* The journal outlives a guest, and the next one needs the room. */
static void leave_as_guest(struct iotide_recorder *recorder)
{
    if (recorder && recorder->is_guest && !iotide_thread_is_in_call())
        iotide_slots_give_back();
}

iotide_ref iotide_before_exec(const char *program, char *const *arguments)
{
    struct iotide_recorder *recorder = iotide_recorder();
    iotide_routes_settle(IOTIDE_SETTLE_FINALLY);
    leave_as_guest(recorder);
    if (recorder && iotide_sys_forbidden)
        recorder->journal->blinded = true;
    if (!recorder || recorder->is_guest)
        return 0;
    struct iotide_journal *journal = recorder->journal;
    iotide_ref old_command = journal->command;
    /* A path that cannot be read must fail with EFAULT, not crash here. */
    bool is_readable = program && iotide_sys(SYS_faccessat, AT_FDCWD, program, F_OK) != -EFAULT;
    iotide_ref command = is_readable ? iotide_store_command(recorder, program, arguments) : 0;
    if (command)
        journal->command = command;
    journal->state = IOTIDE_STATE_EXECING;
    return old_command;
}

void iotide_after_failed_exec(iotide_ref old_command)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (!recorder || recorder->is_guest)
        return;
    recorder->journal->command = old_command;
    recorder->journal->state = IOTIDE_STATE_RUNNING;
}

void iotide_finish(int status)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (!iotide_own_tree && !recorder)
        return;
    bool is_other = is_other_process();
    if (!is_other && !finished)
        iotide_routes_settle(IOTIDE_SETTLE_FINALLY);
    leave_as_guest(recorder);
    if (is_other) {
        if (recorder != &iotide_process_recorder)
            iotide_farewell(recorder, status);
    } else if (!atomic_exchange(&finished, true)) {
        iotide_farewell(recorder, status);
        iotide_profile_finish();
        iotide_membership_end();
    }
}

void iotide_stop_recording(void)
{
    if (state == RECORDING)
        iotide_process_recorder.journal->blinded = true;
    state = PASSING;
    iotide_is_passing = true;
    take_slow_way();
}

void iotide_note_exit_status(int status)
{
    exit_status = status;
}

static void after_quick_exit_handlers(void *unused)
{
    (void)unused;
    iotide_finish(exit_status);
}

static void after_destructors(void)
{
    iotide_inferred_settle();
    iotide_block_at_exit();
    /* libc would flush the streams next, in the same way, but too late for the log. */
    bool writes_log = (iotide_own_tree && !iotide_own_tree->under_run) ||
                      iotide_wakefulness >= IOTIDE_WAKE_RECORDS;
    if (writes_log && fcloseall)
        fcloseall();
    iotide_finish(exit_status);
}

static void at_exit(int status, void *unused)
{
    (void)unused;
    iotide_note_exit_status(status);
#ifndef IOTIDE_STATIC
    after_destructors();
#endif
}

#ifdef IOTIDE_STATIC
/* With no loader, destructors come after every exit handler, and this is the last of them. */
__attribute__((destructor(101))) static void at_unload(void)
{
    after_destructors();
}
#endif

/* The loader registers its own exit handler, which runs the destructors, after all libraries'
 * constructors. Handlers run in reverse, so ours comes after every destructor. */
__attribute__((constructor(101))) static void at_load(int count, char **arguments)
{
    int saved_errno = errno;
    if (count > 0)
        iotide_program_offer_arguments(arguments); /* from musl it is garbage, but is never used */
    iotide_recorder();
    iotide_is_passing = state == PASSING && !iotide_is_spare_copy;
    /* Even while dormant, for they must come in this order with the program's. */
    if (!iotide_is_spare_copy && on_exit && __register_atfork) {
        on_exit(at_exit, NULL);
        if (__cxa_at_quick_exit)
            __cxa_at_quick_exit(after_quick_exit_handlers, NULL);
        __register_atfork(iotide_before_fork, after_fork_in_parent, after_fork_in_child, NULL);
    }
#ifndef IOTIDE_STATIC
    if (state == RECORDING)
        iotide_foreign_start();
#endif
    if (!iotide_is_spare_copy && !getauxval(AT_SECURE)) {
        if (state != RECORDING && !iotide_is_loaded_to_record())
            iotide_profile_start();
        iotide_monitors_join();
    }
    errno = saved_errno;
}
