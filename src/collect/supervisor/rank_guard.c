/* rank_guard.c: recovers a rank's recording when `run` is killed along with the rank.
 *
 * When one rank fails, a launcher kills the process group of every rank, which includes `run`. The
 * guard has a session of its own, and reads a pipe that reaches end of file when `run` dies. It
 * then executes `iotide recover --last-out`, which enters the state machine at LOCKING.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "collect/journal/spool.h"
#include "collect/supervisor/supervisor.h"

enum { PAUSE_US = 10000, MOST_PAUSES = 300 };

static void close_unless_kept(void *kept, const char *name)
{
    uint64_t fd;
    struct stat status;
    /* Directories stay open, since /proc/self/fd is being listed through one. */
    if (iotide_parse_decimal(name, &fd) && fd > STDERR_FILENO && (int)fd != *(int *)kept &&
        fstat((int)fd, &status) == 0 && !S_ISDIR(status.st_mode))
        close((int)fd);
}

/* The guard keeps stderr open, so a launcher that drains its ranks' output also waits for the log.
 */
static _Noreturn void guard(struct iotide_recording *recording, int lifeline)
{
    char path[IOTIDE_SPOOL_PATH_SIZE], nothing;
    iotide_join(path, sizeof path, recording->path);
    iotide_recording_stop_being_member(recording);
    setsid();
    signal(SIGTERM, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    for (int fd = STDIN_FILENO; fd < STDERR_FILENO; fd++)
        dup2(open("/dev/null", O_RDWR), fd);
    iotide_sys_list("/proc/self/fd", close_unless_kept, &lifeline);
    if (read(lifeline, &nothing, 1) != 0 || recording->spent || recording->launch.unguarded)
        _exit(0);
    for (int pauses = 0; iotide_recording_is_alive(path); pauses++) {
        if (pauses == MOST_PAUSES)
            _exit(0);
        usleep(PAUSE_US);
    }
    unsetenv("LD_PRELOAD");
    execl("/proc/self/exe", "iotide", "recover", "--last-out", path, NULL);
    _exit(1);
}

void iotide_guard_rank(struct iotide_recording *recording)
{
    int ends[2];
    if (recording->launch.role != IOTIDE_RECORDING_IS_RANK || pipe2(ends, O_CLOEXEC) < 0)
        return;
    pid_t middle = fork();
    if (middle == 0) {
        if (fork() == 0) {
            close(ends[1]);
            guard(recording, ends[0]);
        }
        _exit(0);
    }
    if (middle > 0)
        waitpid(middle, NULL, 0);
    close(ends[0]);
}
