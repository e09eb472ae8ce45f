/* scenario.h: for programs that play one of several named scenarios.
 *
 * Every write is one BLOCK, so a file's size tells exactly what its counters must be.
 */
#ifndef IOTIDE_TESTS_SCENARIO_H
#define IOTIDE_TESTS_SCENARIO_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCK = 100, EXIT_BROKEN = 99 };

#define MUST(condition) must(!!(condition), #condition, __LINE__)
static inline void must(int holds, const char *condition, int line)
{
    if (holds)
        return;
    dprintf(STDERR_FILENO, "line %d: %s: %s\n", line, condition, strerror(errno));
    _exit(EXIT_BROKEN);
}

static inline int open_for_blocks(const char *name)
{
    int fd = open(name, O_WRONLY | O_CREAT | O_APPEND, 0666);
    MUST(fd >= 0);
    return fd;
}

static inline void write_blocks(int fd, long count)
{
    static const char DATA[BLOCK];
    while (count-- > 0)
        MUST(write(fd, DATA, BLOCK) == BLOCK);
}

static inline void put(const char *name, long count)
{
    int fd = open_for_blocks(name);
    write_blocks(fd, count);
    MUST(close(fd) == 0);
}

static inline int status_of(pid_t child)
{
    int status = 0;
    MUST(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

static inline pthread_t start_thread(void *(*work)(void *), void *argument)
{
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, work, argument) == 0);
    return thread;
}

/* Gives the test this process's id, which it waits for. */
static inline void announce(void)
{
    dprintf(STDOUT_FILENO, "%d\n", getpid());
}

static inline void wait_for_end_of_input(void)
{
    char byte;
    while (read(STDIN_FILENO, &byte, 1) != 0)
        continue;
}

struct scenario {
    const char *name;
    void (*play)(void);
};

/* The program's path, and the arguments after the scenario's name. */
static char *self, **operands;

static inline int play(const struct scenario *scenarios, char **argv)
{
    while (scenarios->name && !(argv[1] && strcmp(scenarios->name, argv[1]) == 0))
        scenarios++;
    MUST(scenarios->name);
    self = argv[0];
    operands = argv + 2;
    scenarios->play();
    return 0;
}

/* The scenario "put NAME COUNT", as which a program starts itself. */
static inline void put_operands(void)
{
    put(operands[0], atol(operands[1]));
}

#endif
