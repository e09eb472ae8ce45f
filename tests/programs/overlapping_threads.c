/* Threads that write, rest and write again, so that their calls overlap in part. */
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "check.h"

enum { THREADS = 6, ROUNDS = 40, SIZE = 1 << 20 };

static void *work(void *name)
{
    static const char data[SIZE];
    int fd = open(name, O_WRONLY | O_CREAT | O_DSYNC, 0600);
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(pwrite(fd, data, SIZE, 0) == SIZE);
        usleep(round % 8 ? 100 : 30000);
    }
    CHECK(close(fd) == 0);
    return NULL;
}

int main(void)
{
    static char names[THREADS][8];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        snprintf(names[i], sizeof names[i], "part%d", i);
        CHECK(pthread_create(&threads[i], NULL, work, names[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    return 0;
}
