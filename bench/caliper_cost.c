/* caliper_cost.c: prints the least CPU time of a CALI_MARK pair, in ns. Given a recipe, it prints
 * the least wall time of a ConfigManager's stop and start instead, in ms. */
#include <caliper/cali.h>
#include <math.h>
#include <stdio.h>
#include <time.h>
#ifdef WITH_MANAGER
#include <caliper/cali-manager.h>
#endif

enum { ROUNDS = 21, PAIRS = 100000 };

static double now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int count, char **words)
{
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns(CLOCK_THREAD_CPUTIME_ID);
        for (int pair = 0; pair < PAIRS; pair++) {
            CALI_MARK_BEGIN("solve");
            CALI_MARK_END("solve");
        }
        least = fmin(least, (now_ns(CLOCK_THREAD_CPUTIME_ID) - start) / PAIRS);
    }
#ifdef WITH_MANAGER
    cali_ConfigManager manager;
    cali_ConfigManager_add(cali_ConfigManager_new(&manager), count > 1 ? words[1] : "");
    cali_ConfigManager_start(&manager);
    for (int round = 0; count > 1 && round < ROUNDS; round++) {
        double start = now_ns(CLOCK_MONOTONIC);
        cali_ConfigManager_stop(&manager);
        cali_ConfigManager_start(&manager);
        least = fmin(round ? least : INFINITY, (now_ns(CLOCK_MONOTONIC) - start) / 1e6);
    }
    cali_ConfigManager_delete(&manager);
#endif
    (void)count, (void)words;
    printf("%.1f\n", least);
    return 0;
}
