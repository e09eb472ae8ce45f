/* handler_forks.c: `handler_forks once|twice` forks in a signal handler that interrupts an open().
 *
 * The last child returns into the interrupted call. It writes 7 blocks and the parent 5.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static volatile sig_atomic_t forks_left, is_child;

static void fork_here(int signal)
{
    (void)signal;
    while (forks_left-- > 0) {
        int status;
        pid_t child = fork();
        if (child) {
            CHECK(waitpid(child, &status, 0) == child && status == 0);
            if (is_child)
                _exit(0);
            return;
        }
        is_child = 1;
    }
}

int main(int count, char **arguments)
{
    static const char BLOCK[100];
    CHECK(count == 2 && mkfifo("a.fifo", 0600) == 0);
    forks_left = strcmp(arguments[1], "twice") == 0 ? 2 : 1;
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = fork_here}, NULL) == 0);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200000}, NULL) == 0);
    CHECK(open("a.fifo", O_RDONLY) < 0 && errno == EINTR);
    int fd = creat(is_child ? "child" : "parent", 0644);
    for (int left = is_child ? 7 : 5; left; left--)
        CHECK(write(fd, BLOCK, sizeof BLOCK) == sizeof BLOCK);
    return 0;
}
