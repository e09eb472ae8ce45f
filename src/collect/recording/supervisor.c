#include "collect/recording/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/message.h"
#include "collect/journal/remote_scan.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, STRAGGLER_SECONDS = 1 };
#define NS_PER_SECOND UINT64_C(1000000000)

int iotide_exec_command(char **command)
{
    execvp(command[0], command);
    int cause = errno;
    iotide_say("cannot run %s: %s", command[0],
               cause == ENOENT && !strchr(command[0], '/') ? "command not found" : strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static struct iotide_child_exit_status *sight(struct iotide_supervisor *supervisor, pid_t pid)
{
    static struct iotide_child_exit_status unkept;
    const struct iotide_recording *tree = supervisor->tree;
    struct iotide_child_exit_status *sighting = iotide_push(&supervisor->sightings);
    if (!sighting)
        sighting = &unkept;
    *sighting = (struct iotide_child_exit_status){
        iotide_own_identity().pid_namespace, iotide_ticks(tree->from_counter) - tree->origin.ticks,
        pid, getpid(), .rank = IOTIDE_UNKNOWN};
    return sighting;
}

static void watch_signals(struct iotide_supervisor *supervisor, sigset_t *before)
{
    static const int UNWATCHED[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT,
                                    SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};
    sigfillset(&supervisor->watched);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(UNWATCHED); i++)
        sigdelset(&supervisor->watched, UNWATCHED[i]);
    sigprocmask(SIG_BLOCK, &supervisor->watched, before);
}

int iotide_supervisor_start(struct iotide_supervisor *supervisor,
                            const struct iotide_recording *tree, char **command)
{
    *supervisor = (struct iotide_supervisor){.tree = tree, .has_kernel = true};
    supervisor->next_glimpse_ns = iotide_monotonic_ns() + NS_PER_SECOND;
    sigset_t mask;
    watch_signals(supervisor, &mask);
    void (*child_action)(int) = signal(SIGCHLD, SIG_DFL);
    /* Orphans come to us, so that we know how they end and whether any is left. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct iotide_child_exit_status *start = sight(supervisor, 0);
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) < 0 || (supervisor->child = fork()) < 0) {
        iotide_say("cannot start %s: %s", command[0], strerror(errno));
        return EXIT_CANNOT_RUN;
    }
    unsigned char status = 0;
    if (supervisor->child == 0) {
        signal(SIGCHLD, child_action);
        sigprocmask(SIG_SETMASK, &mask, NULL);
        status = (unsigned char)iotide_exec_command(command);
        _exit(write(failure[1], &status, 1) == 1 ? status : EXIT_CANNOT_RUN);
    }
    start->pid = supervisor->child;
    start->program = command[0];
    start->command = tree->command;
    close(failure[1]);
    if (read(failure[0], &status, 1) == 1)
        waitpid(supervisor->child, NULL, 0);
    close(failure[0]);
    return status;
}

/* Reaping adds a child's counts to ours. False once there is no child left. */
static bool reap(struct iotide_supervisor *supervisor)
{
    for (;;) {
        struct iotide_proc_io before, after;
        long own_reading = iotide_own_io(&before);
        int status;
        pid_t pid = waitpid(-1, &status, WNOHANG);
        if (pid <= 0)
            return pid == 0;
        supervisor->has_kernel &= own_reading && iotide_own_io(&after);
        if (supervisor->has_kernel) {
            supervisor->kernel.read += after.read - before.read - (uint64_t)own_reading;
            supervisor->kernel.written += after.written - before.written;
            supervisor->kernel.device_read += after.device_read - before.device_read;
            supervisor->kernel.device_written += after.device_written - before.device_written;
        }
        sight(supervisor, pid)->wait_status = status;
        if (pid == supervisor->child && !supervisor->child_ended) {
            supervisor->child_ended = true;
            supervisor->wait_status = status;
        }
    }
}

/* 0 once the deadline, if there is one, has passed. */
static int next_signal(const struct iotide_supervisor *supervisor, uint64_t deadline_ns,
                       siginfo_t *news)
{
    for (;;) {
        uint64_t now = iotide_monotonic_ns();
        if (deadline_ns && now >= deadline_ns)
            return 0;
        uint64_t left = deadline_ns - now;
        struct timespec wait = {(time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND)};
        int number = sigtimedwait(&supervisor->watched, news, deadline_ns ? &wait : NULL);
        if (number > 0)
            return number;
    }
}

/* What a terminal sends, the command gets too; but a hang-up goes to a session's leader alone. */
static bool is_for_command(const struct iotide_supervisor *supervisor, const siginfo_t *news)
{
    if (news->si_code > 0)
        return news->si_signo == SIGALRM || (news->si_signo == SIGHUP && getsid(0) == getpid());
    return news->si_pid != supervisor->child && news->si_pid != getpid();
}

/* A kill leaves no time to see what was touched in mapped files, so that is looked at now and then:
 * after a second, then after each further tenth of the job's life, and in 1 % of the time at most.
 */
static void glimpse(struct iotide_supervisor *supervisor)
{
    uint64_t start = iotide_monotonic_ns();
    iotide_remote_scan_recording(supervisor->tree->path);
    uint64_t now = iotide_monotonic_ns(),
             tenth = (now - supervisor->tree->origin.monotonic_ns) / 10;
    supervisor->next_glimpse_ns = now + NS_PER_SECOND + tenth + 100 * (now - start);
}

static void pass_on(struct iotide_supervisor *supervisor, int number)
{
    if (number == SIGTERM || number == SIGINT || number == SIGHUP)
        glimpse(supervisor);
    kill(supervisor->child, number);
}

enum iotide_supervisor_event iotide_supervisor_wait(struct iotide_supervisor *supervisor,
                                                    uint64_t seconds)
{
    uint64_t deadline =
        seconds && seconds < UINT32_MAX ? iotide_monotonic_ns() + seconds * NS_PER_SECOND : 0;
    while (!supervisor->child_ended) {
        siginfo_t news;
        bool glimpses_first = !deadline || supervisor->next_glimpse_ns < deadline;
        int number =
            next_signal(supervisor, glimpses_first ? supervisor->next_glimpse_ns : deadline, &news);
        if (number == 0 && !glimpses_first)
            return IOTIDE_TIME_IS_UP;
        if (number == 0)
            glimpse(supervisor);
        else if (number == SIGCHLD)
            reap(supervisor);
        else if (is_for_command(supervisor, &news))
            pass_on(supervisor, number);
        if (number == SIGTERM)
            return IOTIDE_TOLD_TO_END;
    }
    return IOTIDE_COMMAND_ENDED;
}

bool iotide_supervisor_wait_for_stragglers(struct iotide_supervisor *supervisor)
{
    uint64_t deadline = iotide_monotonic_ns() + STRAGGLER_SECONDS * NS_PER_SECOND;
    siginfo_t news;
    while (reap(supervisor))
        if (next_signal(supervisor, deadline, &news) != SIGCHLD)
            return false;
    return true;
}

int iotide_supervisor_end_alike(struct iotide_supervisor *supervisor)
{
    free(supervisor->sightings.items);
    if (!WIFSIGNALED(supervisor->wait_status))
        return WEXITSTATUS(supervisor->wait_status);
    int number = WTERMSIG(supervisor->wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0); /* the command's core dump must not be replaced by ours */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}
