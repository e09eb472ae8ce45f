/* wait.c: poll() on a signalfd; see wait.h. */
#include "cli/wait.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>

static int stop_fd = -1;

void iotide_catch_stop_signals(void)
{
    sigset_t signals;
    struct sigaction hangup;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    /* A signalfd receives a blocked signal even if it is ignored, which would defeat nohup. */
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
    return iotide_value_seconds(arguments, "interval", seconds) &&
           ((*seconds >= 0.01 && *seconds <= 86400) ||
            iotide_reject_value(arguments, "interval", "seconds from 0.01 to 86400"));
}
