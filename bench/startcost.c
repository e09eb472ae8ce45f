/* startcost: what a preloaded library adds to a process that does no I/O.
 *
 *   startcost LIBRARY [NAME=VALUE...]
 *
 * Starts itself many times, by turns with the library and the variables and without, and prints the
 * median microseconds added from spawn to reaping, and the KiB added to the resident set.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 501, KIB_PER_STEP = 32, MOST_VARIABLES = 16 };

/* As an exit status, since printing would be I/O. */
static int resident_steps(void)
{
    char text[4096] = {0};
    int fd = open("/proc/self/smaps_rollup", O_RDONLY);
    const char *line = fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strstr(text, "Rss:") : NULL;
    return line ? (int)(strtol(line + 4, NULL, 10) / KIB_PER_STEP) : 0;
}

static double run(char *mode, char **environment, int *status)
{
    char *arguments[] = {"startcost", mode, NULL};
    struct timespec start, end;
    pid_t child;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (posix_spawn(&child, "/proc/self/exe", NULL, NULL, arguments, environment) != 0 ||
        waitpid(child, status, 0) != child || !WIFEXITED(*status)) {
        fprintf(stderr, "startcost: a child failed\n");
        exit(1);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    *status = WEXITSTATUS(*status);
    return (double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3;
}

static int by_value(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
    return values[count / 2];
}

int main(int argc, char **argv)
{
    if (argc == 2 && argv[1][0] == '-')
        return strcmp(argv[1], "--memory") == 0 ? resident_steps() : 0;
    if (argc < 2 || argc > MOST_VARIABLES) {
        fprintf(stderr, "usage: startcost LIBRARY [NAME=VALUE...]\n");
        return 2;
    }
    char preload[4096], *plain[] = {NULL}, *loaded[MOST_VARIABLES + 1] = {preload};
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s", argv[1]);
    for (int i = 2; i < argc; i++)
        loaded[i - 1] = argv[i];
    double time[ROUNDS], memory[ROUNDS / 10];
    int with, without;
    for (int i = 0; i < ROUNDS; i++)
        time[i] = run("--idle", loaded, &with) - run("--idle", plain, &without);
    for (int i = 0; i < ROUNDS / 10; i++) {
        run("--memory", loaded, &with);
        run("--memory", plain, &without);
        memory[i] = (with - without) * KIB_PER_STEP;
    }
    printf("%.0f %.0f\n", median(time, ROUNDS), median(memory, ROUNDS / 10));
    return 0;
}
