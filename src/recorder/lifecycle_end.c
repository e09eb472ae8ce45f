/* lifecycle_end.c: the end of a program, by exec or by exit. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "recorder/block.h"
#include "recorder/farewell.h"
#include "recorder/journal.h"
#include "recorder/layers/stdio_inferred.h"
#include "recorder/lifecycle_state.h"
#include "recorder/membership.h"
#include "recorder/profile.h"
#include "recorder/routes/routes.h"
#include "recorder/slots.h"
#include "recorder/wake.h"

extern int on_exit(void (*handler)(int, void *), void *argument) __attribute__((weak));
extern int __cxa_at_quick_exit(void (*handler)(void *), void *object) __attribute__((weak));
#pragma weak fcloseall

static int exit_status;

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
    if (!iotide_own_recording && !recorder)
        return;
    bool is_other = iotide_is_other_process();
    if (!is_other && !iotide_life.finished)
        iotide_routes_settle(IOTIDE_SETTLE_FINALLY);
    leave_as_guest(recorder);
    if (is_other) {
        if (recorder != &iotide_process_recorder)
            iotide_farewell(recorder, status);
    } else if (!atomic_exchange(&iotide_life.finished, true)) {
        iotide_farewell(recorder, status);
        iotide_profile_finish();
        iotide_membership_end();
    }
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
    bool writes_log = (iotide_own_recording && !iotide_own_recording->under_run) ||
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
bool iotide_watch_exits(void)
{
    if (!on_exit)
        return false;
    on_exit(at_exit, NULL);
    if (__cxa_at_quick_exit)
        __cxa_at_quick_exit(after_quick_exit_handlers, NULL);
    return true;
}
