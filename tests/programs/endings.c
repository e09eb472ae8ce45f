/* endings.c: writes seven blocks to "before", and then ends in the way named. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "scenario.h"

static void by_exit(void)
{
    exit(3);
}

static void by_bare_exit(void)
{
    _exit(4);
}

static void put_last(void)
{
    put("last", 2);
}

static void by_quick_exit(void)
{
    MUST(at_quick_exit(put_last) == 0);
    quick_exit(5);
}

static void by_system_call(void)
{
    syscall(SYS_exit_group, 6);
}

static void *outlive(void *first)
{
    MUST(pthread_join(*(pthread_t *)first, NULL) == 0);
    put_last();
    return NULL;
}

static void by_last_thread(void)
{
    static pthread_t first;
    first = pthread_self();
    start_thread(outlive, &first);
    pthread_exit(NULL);
}

static void by_signal(void)
{
    MUST(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    raise(atoi(operands[0]));
}

static void by_crash(void)
{
    int *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    *(volatile int *)forbidden = 1;
}

static void by_exec(void)
{
    execl(self, self, "put", "last", "2", (char *)NULL);
    MUST(0);
}

static void by_raw_exec(void)
{
    syscall(SYS_execve, self, (char *[]){self, "put", "last", "2", NULL}, environ);
    MUST(0);
}

static void after_failed_exec(void)
{
    int fd = open_for_blocks("last");
    MUST(execl("/no/such/program", "absent", (char *)NULL) < 0 && errno == ENOENT);
    write_blocks(fd, 2);
}

static void die(void)
{
    put_last();
    raise(SIGKILL);
}

static void killed_in_exit(void)
{
    MUST(atexit(die) == 0);
}

static void *write_for_ever(void *name)
{
    int fd = open_for_blocks(name);
    for (;;)
        write_blocks(fd, 1);
    return NULL;
}

static void busy(void)
{
    put("first", 1);
    put("second", 1);
    start_thread(write_for_ever, "first");
    announce();
    write_for_ever("second");
}

static void announce_and_exit(void)
{
    announce();
}

static void waiting(void)
{
    announce();
    wait_for_end_of_input();
    put_last();
}

static void ignoring_term(void)
{
    signal(SIGTERM, SIG_IGN);
    waiting();
}

/* Opening a FIFO that nobody writes to never returns. */
static void blocked(void)
{
    announce();
    MUST(open("fifo", O_RDONLY) >= 0);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "put") != 0)
        put("before", 7);
    return play((const struct scenario[]){{"put", put_operands},
                                          {"exit", by_exit},
                                          {"_exit", by_bare_exit},
                                          {"quick_exit", by_quick_exit},
                                          {"exit_group", by_system_call},
                                          {"last-thread", by_last_thread},
                                          {"signal", by_signal},
                                          {"crash", by_crash},
                                          {"exec", by_exec},
                                          {"raw-exec", by_raw_exec},
                                          {"failed-exec", after_failed_exec},
                                          {"killed-in-exit", killed_in_exit},
                                          {"busy", busy},
                                          {"exiting", announce_and_exit},
                                          {"waiting", waiting},
                                          {"ignoring-term", ignoring_term},
                                          {"blocked", blocked},
                                          {0}},
                argv);
}
