#include "cli/live/waiting.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <time.h>

#include "base/ticks.h"

static int stop_fd = -1;

double iotide_now_s(void)
{
    return (double)iotide_monotonic_ns() / 1e9;
}

void iotide_catch_stop_signals(void)
{
    sigset_t signals;
    struct sigaction hangup;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    /* A blocked signal arrives even if it is ignored, which would undo nohup. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    if ((stop_fd = signalfd(-1, &signals, SFD_CLOEXEC)) >= 0)
        sigprocmask(SIG_BLOCK, &signals, NULL);
}

bool iotide_wait(int fd, double seconds)
{
    struct pollfd fds[] = {{stop_fd, POLLIN, 0}, {fd, POLLIN, 0}};
    poll(fds, IOTIDE_COUNT_OF(fds), isinf(seconds) ? -1 : (int)ceil(fmax(seconds, 0) * 1e3));
    return !fds[0].revents;
}

bool iotide_value_interval(const struct iotide_arguments *arguments, double *seconds)
{
    *seconds = 1;
    if (!iotide_value_seconds(arguments, "interval", seconds))
        return false;
    if (*seconds >= 0.01 && *seconds <= 86400)
        return true;
    iotide_usage_error(arguments->command, "--interval takes seconds from 0.01 to 86400, not '%s'",
                       iotide_value(arguments, "interval"));
    return false;
}
