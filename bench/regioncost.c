/* regioncost.c: prints, for each case, the CPU time of a begin and end pair and how many it made.
 */
#include <iotide.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 21, PAIRS = 100000, SIBLINGS = 100 };

static const char LONG_NAME[] =
    "void solver::multigrid::smooth(const solver::level &, std::vector<double> &, int) const";
static char sibling_names[SIBLINGS][16];

static void literal(int pair)
{
    (void)pair;
    iotide_region_begin("solve");
    iotide_region_end("solve");
}

static void long_name(int pair)
{
    (void)pair;
    iotide_region_begin(LONG_NAME);
    iotide_region_end(LONG_NAME);
}

static void reused_buffer(int pair)
{
    static char name[sizeof *sibling_names];
    memcpy(name, sibling_names[pair % 4], sizeof name);
    iotide_region_begin(name);
    iotide_region_end(name);
}

static void many_siblings(int pair)
{
    iotide_region_begin(sibling_names[pair % SIBLINGS]);
    iotide_region_end(sibling_names[pair % SIBLINGS]);
}

static unsigned shuffled(int pair)
{
    return ((unsigned)pair * (unsigned)pair * 2654435761u >> 16) % SIBLINGS;
}

static void shuffled_siblings(int pair)
{
    const char *name = sibling_names[shuffled(pair)];
    iotide_region_begin(name);
    iotide_region_end(name);
}

static void shuffled_buffer(int pair)
{
    static char name[sizeof *sibling_names];
    memcpy(name, sibling_names[shuffled(pair)], sizeof name);
    iotide_region_begin(name);
    iotide_region_end(name);
}

static void iteration(int pair)
{
    iotide_iteration_begin(pair);
    iotide_iteration_end();
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    const double *x = a, *y = b;
    return (*x > *y) - (*x < *y);
}

/* Inlined, so that the loop calls the library directly. Its own cost is not taken off. */
static inline __attribute__((always_inline)) void measure(const char *name, void (*mark)(int))
{
    double costs[ROUNDS];
    iotide_loop_begin(name);
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_ns();
        for (int pair = 0; pair < PAIRS; pair++)
            mark(pair);
        costs[round] = (cpu_ns() - start) / PAIRS;
    }
    iotide_loop_end(name);
    qsort(costs, ROUNDS, sizeof *costs, ascending);
    printf("%s\t%.1f\t%d\n", name, costs[ROUNDS / 2], ROUNDS * PAIRS);
}

int main(void)
{
    for (int i = 0; i < SIBLINGS; i++)
        snprintf(sibling_names[i], sizeof sibling_names[i], "kernel %d", i);
    measure("a name of 5 bytes", literal);
    measure("a name of 87 bytes", long_name);
    measure("4 names in one buffer", reused_buffer);
    measure("100 names in turn", many_siblings);
    measure("100 names at random", shuffled_siblings);
    measure("those in one buffer", shuffled_buffer);
    measure("an iteration", iteration);
    return 0;
}
