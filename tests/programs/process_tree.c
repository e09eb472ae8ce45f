/* process_tree.c: `process_tree SEED` grows a random tree of processes that do I/O meanwhile.
 *
 * Each process starts children in every way that libc offers, from several threads, and may replace
 * itself by exec. It counts the bytes that its own calls moved, and ends by printing
 * "PID PARENT READ WRITTEN" to standard output, which must be a pipe. PARENT is 0 where the kernel
 * alone knew it. The seed decides the tree and the sizes; the scheduler decides the interleaving.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { DEPTH = 2, LARGEST = 64 << 10, MOST_THREADS = 2, STEPS = 6, STACK = 256 << 10 };
enum start { FORK, RAW_FORK, CLONE, FORK_EXEC, VFORK_EXEC, VFORK_EXIT, SPAWN, START_COUNT };

/* All that a process hands to the next program, as its arguments. */
struct life {
    uint64_t seed;
    long depth, execs_left, parent, read, written;
};

struct arguments {
    char words[6][24], *list[8];
};

static const char *self;
static const int INHERITED = 100;
static char zeros[LARGEST];
static _Atomic long bytes_read, bytes_written;
static long depth;
static bool has_threads, waits;

static uint64_t draw(uint64_t *state, uint64_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (*state >> 24) % limit;
}

static long put(int fd, uint64_t *state)
{
    long size = 1 + (long)draw(state, draw(state, 2) ? 500 : LARGEST);
    CHECK(pwrite(fd, zeros, (size_t)size, 0) == size);
    return size;
}

static void do_io(uint64_t *state)
{
    char name[16], buffer[64];
    snprintf(name, sizeof name, "file-%d", (int)draw(state, 5));
    int fd = draw(state, 2) ? open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0644) : INHERITED;
    for (uint64_t left = 1 + draw(state, 8); left; left--)
        bytes_written += put(fd, state);
    long got = pread(fd, buffer, sizeof buffer, 0);
    CHECK(got > 0 && (fd == INHERITED || close(fd) == 0));
    bytes_read += got;
}

static void report(const struct life *life)
{
    char line[96];
    int length = snprintf(line, sizeof line, "%ld %ld %ld %ld\n", syscall(SYS_getpid), life->parent,
                          life->read, life->written);
    CHECK(write(STDOUT_FILENO, line, (size_t)length) == length);
}

static char **spell(struct arguments *out, const struct life *life)
{
    long values[] = {(long)life->seed, life->depth, life->execs_left,
                     life->parent,     life->read,  life->written};
    *out = (struct arguments){.list = {(char *)self}};
    for (int i = 0; i < 6; i++)
        snprintf(out->list[i + 1] = out->words[i], sizeof out->words[i], "%ld", values[i]);
    return out->list;
}

static void become(const struct life *life)
{
    struct arguments arguments;
    CHECK(execv(self, spell(&arguments, life)) == 0);
}

static int live(void *context);

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static __attribute__((noinline)) void start_by_vfork(struct life *child, bool execs)
{
    pid_t pid = vfork();
    if (pid == 0) {
        child->written = put(INHERITED, &child->seed);
        if (execs)
            become(child);
        report(child);
        _exit(0);
    }
    CHECK(pid > 0);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

static void start_child(uint64_t *state)
{
    enum start how = (enum start)draw(state, START_COUNT);
    struct life child = {draw(state, UINT32_MAX), depth + 1, (long)draw(state, 2), 0, 0, 0};
    struct arguments arguments;
    pid_t pid = 1;
    /* Only fork() itself leaves libc fit to start threads in the child of a threaded process. */
    if (has_threads && (how == RAW_FORK || how == CLONE))
        how = FORK;
    if (waits || how == FORK || how == FORK_EXEC)
        child.parent = syscall(SYS_getpid);
    /* An open() of this FIFO keeps the parent inside a call while its child starts. */
    char fifo[32];
    bool meets = (how == FORK || how == RAW_FORK || how == FORK_EXEC) && draw(state, 2);
    snprintf(fifo, sizeof fifo, "fifo-%ld", syscall(SYS_gettid));
    CHECK(!meets || mkfifo(fifo, 0600) == 0);
    if (how == VFORK_EXEC || how == VFORK_EXIT) {
        start_by_vfork(&child, how == VFORK_EXEC);
    } else if (how == SPAWN) {
        CHECK(posix_spawn(&pid, self, NULL, NULL, spell(&arguments, &child), environ) == 0);
    } else if (how == CLONE) {
        char *stack = malloc(STACK);
        pid = clone(live, stack + STACK, SIGCHLD, &child);
        free(stack);
    } else {
        pid = how == RAW_FORK ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
    }
    CHECK(pid >= 0);
    if (meets)
        CHECK(close(open(fifo, pid ? O_RDONLY : O_WRONLY)) == 0 && (!pid || unlink(fifo) == 0));
    if (pid == 0 && how == FORK_EXEC) {
        child.written = put(INHERITED, &child.seed);
        become(&child);
    }
    if (pid == 0)
        _exit(live(&child));
}

static void *work(void *seed)
{
    uint64_t state = (uintptr_t)seed;
    for (int step = 0; step < STEPS; step++) {
        if (depth < DEPTH && draw(&state, depth ? 8 : 3) == 0)
            start_child(&state);
        do_io(&state);
    }
    return NULL;
}

/* An exec ends this thread at any instant, so its calls move no bytes. */
static void *keep_calling(void *unused)
{
    while (pwrite(INHERITED, zeros, 0, 0) == 0)
        sched_yield();
    return unused;
}

static int live(void *context)
{
    struct life life = *(struct life *)context;
    pthread_t threads[MOST_THREADS];
    uint64_t count = draw(&life.seed, MOST_THREADS + 1);
    bytes_read = life.read;
    bytes_written = life.written;
    depth = life.depth;
    has_threads = count > 0;
    waits = draw(&life.seed, 4) || !depth; /* the others leave orphans */
    for (uint64_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, work, (void *)draw(&life.seed, UINT32_MAX)) == 0);
    work((void *)draw(&life.seed, UINT32_MAX));
    for (uint64_t i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    for (int status; waits && wait(&status) > 0;)
        CHECK(status == 0);
    life.read = bytes_read;
    life.written = bytes_written;
    if (life.execs_left-- > 0) {
        if (draw(&life.seed, 2))
            CHECK(pthread_create(threads, NULL, keep_calling, NULL) == 0 && sched_yield() == 0);
        life.depth = DEPTH;
        become(&life);
    }
    report(&life);
    return 0;
}

int main(int count, char **arguments)
{
    CHECK(count == 2 || count == 7);
    self = arguments[0];
    long values[6] = {0};
    for (int i = 1; i < count; i++)
        values[i - 1] = atol(arguments[i]);
    struct life life = {(uint64_t)values[0], values[1], values[2], values[3], values[4], values[5]};
    if (count == 7)
        return live(&life);

    /* Every descendant inherits this pipe, so its end of file means that the orphans are done. */
    int alive[2];
    char byte;
    CHECK(pipe(alive) == 0);
    CHECK(dup2(open("inherited", O_RDWR | O_CREAT, 0644), INHERITED) == INHERITED);
    live(&life);
    CHECK(close(alive[1]) == 0 && read(alive[0], &byte, 1) == 0);
    return 0;
}
