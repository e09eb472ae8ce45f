/* scripted.c: scripted PROCESSES THREADS makes the calls listed in "script-P-T" from thread T of
 * process P, all at once. A line is "CALL HANDLE A B RESULT PATH", and any other result is a
 * failure.
 */
#include <sys/stat.h>
#include <sys/uio.h>

#include "scenario.h"

enum { HANDLES = 8, MOST_THREADS = 16, LARGEST = 1 << 17 };

struct step {
    char call[16], path[64];
    int handle;
    long a, b, result;
};

#define IS(name) (strcmp(step->call, name) == 0)

static long move_data(const struct step *step, int fd)
{
    _Alignas(8) static __thread char data[LARGEST + 8];
    size_t size = (size_t)step->a;
    char *buffer = data + size % 8;
    struct iovec halves[] = {{data, size / 2}, {data, size - size / 2}};
    return IS("read")     ? read(fd, buffer, size)
           : IS("write")  ? write(fd, buffer, size)
           : IS("pread")  ? pread(fd, buffer, size, step->b)
           : IS("pwrite") ? pwrite(fd, buffer, size, step->b)
           : IS("readv")  ? readv(fd, halves, 2)
                          : writev(fd, halves, 2);
}

static long take(const struct step *step, int *fds)
{
    struct stat status;
    int *fd = &fds[step->handle];
    if (IS("open") || IS("dup")) {
        *fd = IS("open") ? open(step->path, (int)step->a, 0600) : dup(fds[step->a]);
        return *fd < 0 ? -1 : 0;
    }
    return IS("close")       ? close(*fd)
           : IS("lseek")     ? lseek(*fd, step->a, (int)step->b)
           : IS("fstat")     ? fstat(*fd, &status)
           : IS("ftruncate") ? ftruncate(*fd, step->a)
           : IS("fsync")     ? fsync(*fd)
           : IS("stat")      ? stat(step->path, &status)
           : IS("access")    ? access(step->path, F_OK)
                             : move_data(step, *fd);
}

static void *follow(void *script)
{
    int fds[HANDLES] = {0};
    struct step step;
    while (fscanf(script, "%15s %d %ld %ld %ld %63s", step.call, &step.handle, &step.a, &step.b,
                  &step.result, step.path) == 6)
        MUST(take(&step, fds) == step.result);
    return NULL;
}

static void run_threads(int process, int count)
{
    pthread_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++) {
        char name[48];
        snprintf(name, sizeof name, "script-%d-%d", process, i);
        FILE *script = fopen(name, "r");
        MUST(script);
        threads[i] = start_thread(follow, script);
    }
    for (int i = 0; i < count; i++)
        MUST(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv)
{
    MUST(argc == 3 && atoi(argv[2]) <= MOST_THREADS);
    for (int process = 0; process < atoi(argv[1]); process++) {
        if (fork() == 0) {
            run_threads(process, atoi(argv[2]));
            return 0;
        }
    }
    for (int status; wait(&status) > 0;)
        MUST(status == 0);
    return 0;
}
