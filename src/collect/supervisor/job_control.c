/* job_control.c: stops the supervisor when the command stops, and continues each with the other.
 *
 * A shell sees only its own child, the supervisor. If that ran on while the command was stopped,
 * the shell would never take the terminal back.
 */
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "collect/supervisor/supervisor.h"

/* Also true if /proc cannot tell. */
static bool is_stopped(pid_t pid)
{
    char path[48], text[512];
    iotide_join(path, sizeof path, "/proc/", iotide_decimal(pid), "/stat");
    iotide_sys_read_text(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return !name_end || !name_end[1] || name_end[2] == 'T' || name_end[2] == 't';
}

/* The command alone may be continued or killed, by its pid, and a stopped parent cannot notice. So
 * a child watches it, from a session of its own, where the job's signals do not reach. */
static pid_t start_watcher(pid_t command)
{
    pid_t supervisor = getpid(), watcher = fork();
    if (watcher != 0)
        return watcher;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setsid();
    while (getppid() == supervisor) {
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
        if (!is_stopped(command))
            kill(supervisor, SIGCONT);
    }
    _exit(0);
}

/* Whether the command has continued, stopped again or ended since its stop was reported. */
static bool has_news(pid_t command)
{
    siginfo_t info = {0};
    waitid(P_PID, (id_t)command, &info, WCONTINUED | WSTOPPED | WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid != 0;
}

void iotide_stop_with_command(pid_t command, int number)
{
    pid_t watcher = start_watcher(command);
    sigset_t stop, resume, before;
    sigemptyset(&stop);
    sigaddset(&stop, number);
    sigemptyset(&resume);
    sigaddset(&resume, SIGCONT);
    if (!has_news(command)) {
        /* The same signal, so that the shell reports the same cause. Raising it while it is blocked
         * merges it with a copy from the terminal that is still pending. */
        void (*action)(int) = signal(number, SIG_DFL);
        raise(number);
        sigprocmask(SIG_UNBLOCK, &stop, &before);
        sigprocmask(SIG_SETMASK, &before, NULL);
        if (action != SIG_ERR)
            signal(number, action);
    }
    if (watcher > 0) {
        kill(watcher, SIGKILL);
        waitpid(watcher, NULL, 0);
    }
    /* A SIGCONT to the whole group has reached the command already. */
    if (sigtimedwait(&resume, NULL, &(struct timespec){0}) == SIGCONT && !has_news(command))
        kill(command, SIGCONT);
}
