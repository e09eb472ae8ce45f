/* readingcost: the time of iotide_monitor_get() once many files have been written, on 8 threads.
 *
 *   readingcost DIR FILES
 *
 * Prints a line a kind of monitor: its name, and the median and 99th percentile in nanoseconds.
 */
#include <fcntl.h>
#include <iotide.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { THREADS = 8, READINGS = 10001, KINDS = 3 };

static const char *folder;
static long files;

static void check(int ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "readingcost: %s failed\n", what);
        exit(1);
    }
}

static void *write_files(void *first)
{
    for (long i = *(long *)first; i < files; i += THREADS) {
        char path[4096];
        snprintf(path, sizeof path, "%s/file.%ld", folder, i);
        int fd = open(path, O_WRONLY | O_CREAT, 0600);
        check(fd >= 0 && write(fd, "x", 1) == 1 && close(fd) == 0 && unlink(path) == 0, path);
    }
    return NULL;
}

static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
    return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

int main(int argc, char **argv)
{
    static const char *const NAMES[KINDS] = {"plain", "children", "timeline"};
    static const uint64_t FLAGS[KINDS] = {0, IOTIDE_MONITOR_CHILDREN, IOTIDE_MONITOR_TIMELINE};
    check(argc == 3, "reading the operands DIR FILES");
    folder = argv[1];
    files = atol(argv[2]);
    struct iotide_monitor *monitors[KINDS];
    for (int kind = 0; kind < KINDS; kind++) {
        struct iotide_monitor_options options = {.size = sizeof options, .flags = FLAGS[kind]};
        check(iotide_monitor_create(&options, &monitors[kind], NULL) == 0, "making a monitor");
    }
    pthread_t threads[THREADS];
    long firsts[THREADS];
    for (int i = 0; i < THREADS; i++) {
        firsts[i] = i;
        check(pthread_create(&threads[i], NULL, write_files, &firsts[i]) == 0, "pthread_create");
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    static long times[READINGS];
    for (int kind = 0; kind < KINDS; kind++) {
        for (int i = 0; i < READINGS; i++) {
            struct iotide_io_summary summary;
            long start = now_ns();
            iotide_monitor_get(monitors[kind], &summary);
            times[i] = now_ns() - start;
            check(summary.num_writes == (uint64_t)files, "counting every file");
        }
        qsort(times, READINGS, sizeof *times, by_value);
        printf("%s %ld %ld\n", NAMES[kind], times[READINGS / 2], times[READINGS * 99 / 100]);
    }
    return 0;
}
