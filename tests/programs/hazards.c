/* hazards.c: I/O in the places where a recorder is most likely to hurt a program, or to miscount.
 */
#include <dirent.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "older_libc.h"
#include "scenario.h"

static volatile sig_atomic_t handled;
static int common_file;

static void tick_every(long microseconds, void (*handler)(int))
{
    struct timeval period = {0, microseconds};
    MUST(sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
                   NULL) == 0);
    MUST(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL) == 0);
}

static void write_in_handler(int number)
{
    (void)number;
    int saved_errno = errno;
    write_blocks(common_file, 1);
    put("handler", 1);
    handled++;
    errno = saved_errno;
}

static void signal_handlers(void)
{
    common_file = open_for_blocks("common");
    tick_every(100, write_in_handler);
    while (handled < 500) {
        write_blocks(common_file, 1);
        put("main", 1);
    }
    tick_every(0, SIG_IGN);
}

static size_t signal_frame_size(void)
{
#ifdef _SC_MINSIGSTKSZ
    return (size_t)sysconf(_SC_MINSIGSTKSZ);
#else
    enum { FRAME_SIZE = 51 }; /* AT_MINSIGSTKSZ */
    return getauxval(FRAME_SIZE) ? getauxval(FRAME_SIZE) : SIGSTKSZ;
#endif
}

/* The handler's stack has what the kernel needs, and 2 KiB. */
static void small_signal_stack(void)
{
    size_t size = signal_frame_size() + 2048, guard = 16384;
    static char memory[128 * 1024];
    common_file = open_for_blocks("common");
    memset(memory, 'g', guard);
    MUST(sigaltstack(&(stack_t){.ss_sp = memory + guard, .ss_size = size}, NULL) == 0);
    MUST(sigaction(SIGUSR1,
                   &(struct sigaction){.sa_handler = write_in_handler, .sa_flags = SA_ONSTACK},
                   NULL) == 0);
    raise(SIGUSR1);
    MUST(strspn(memory, "g") >= guard);
}

static pthread_key_t key;

/* It asks to be called again, and so also runs after every other destructor. */
static void write_in_destructor(void *rounds)
{
    put("destructor", 1);
    pthread_setspecific(key, rounds);
}

static void *set_key(void *name)
{
    if (name)
        put(name, 1);
    pthread_setspecific(key, &key);
    return NULL;
}

static void thread_destructors(void)
{
    MUST(pthread_key_create(&key, write_in_destructor) == 0);
    for (int i = 0; i < 50; i++)
        MUST(pthread_join(start_thread(set_key, i % 2 ? "thread" : NULL), NULL) == 0);
}

static void clean_up(void *unused)
{
    (void)unused;
    put("cleanup", 1);
}

/* The cancellation is pending, so it strikes inside the write, before any byte moves. */
static void *get_cancelled(void *unused)
{
    pthread_cleanup_push(clean_up, NULL);
    write_blocks(common_file, 2);
    pthread_cancel(pthread_self());
    write_blocks(common_file, 1);
    pthread_cleanup_pop(0);
    return unused;
}

static void cancelled_threads(void)
{
    common_file = open_for_blocks("common");
    for (int i = 0; i < 20; i++) {
        void *result = NULL;
        MUST(pthread_join(start_thread(get_cancelled, NULL), &result) == 0);
        MUST(result == PTHREAD_CANCELED);
    }
    write_blocks(common_file, 1);
}

static sigjmp_buf way_out;

static void jump_out(int number)
{
    siglongjmp(way_out, number);
}

/* A write past the size limit raises a signal inside the call, whose handler never returns. */
static void jumps(void)
{
    common_file = open_for_blocks("limited");
    write_blocks(common_file, 10000);
    MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000 * BLOCK, RLIM_INFINITY}) == 0);
    signal(SIGXFSZ, jump_out);
    for (handled = 0; handled < 1000; handled++) {
        if (!sigsetjmp(way_out, 1))
            write_blocks(common_file, 1);
        put("after", 1);
    }
}

static void *write_one(void *unused)
{
    write_blocks(common_file, 1);
    return unused;
}

static void many_threads(void)
{
    enum { AT_ONCE = 10 };
    common_file = open_for_blocks("common");
    for (int round = 0; round < 10000 / AT_ONCE; round++) {
        pthread_t threads[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++)
            threads[i] = start_thread(write_one, NULL);
        for (int i = 0; i < AT_ONCE; i++)
            MUST(pthread_join(threads[i], NULL) == 0);
    }
}

static void *work_in_little_room(void *unused)
{
    volatile char taken[4096];
    taken[0] = 0;
    struct stat status;
    put("old", 0);
    MUST(rename("old", "small") == 0 && stat("small", &status) == 0);
    put("small", 50000); /* enough for a trace to spill */
    pid_t child = fork();
    if (child == 0)
        _exit(execl(self, self, "put", "child", "7", (char *)NULL));
    MUST(status_of(child) == 0);
    exit(taken[0]);
    return unused;
}

static void small_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    size_t least = (size_t)PTHREAD_STACK_MIN;
    pthread_attr_init(&attributes);
    MUST(pthread_attr_setstacksize(&attributes, least > 16384 ? least : 16384) == 0);
    MUST(pthread_create(&thread, &attributes, work_in_little_room, NULL) == 0);
    pthread_join(thread, NULL);
}

static void close_unseen(int fd)
{
#if defined(__x86_64__)
    long number = SYS_close;
    __asm__ volatile("syscall" : "+a"(number) : "D"(fd) : "rcx", "r11", "memory");
#else
    register long x8 __asm__("x8") = SYS_close, x0 __asm__("x0") = fd;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8) : "memory");
#endif
}

static void close_by_syscall(int fd)
{
    syscall(SYS_close, fd);
}

static void close_by_stream(int fd)
{
    fclose(fdopen(fd, "a"));
}

static void reuse_after(void (*closer)(int), int as_socket)
{
    char data[BLOCK];
    int first = open_for_blocks("file"), second = open_for_blocks("file"), ends[2];
    write_blocks(first, 1);
    write_blocks(second, 1);
    closer(second);
    closer(first);
    MUST((as_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0);
    MUST(ends[0] == first && ends[1] == second);
    write_blocks(ends[1], 1);
    MUST(read(ends[0], data, BLOCK) == BLOCK && close(ends[0]) == 0 && close(ends[1]) == 0);
}

static void reused_descriptors(void)
{
    void (*const closers[])(int) = {close_unseen, close_by_syscall, close_by_stream, closefrom};
    for (int i = 0; i < 8; i++)
        reuse_after(closers[i / 2], i % 2);
}

static void high_descriptor(void)
{
    int wanted = atoi(operands[0]);
    struct rlimit limit;
    MUST(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max;
    MUST(setrlimit(RLIMIT_NOFILE, &limit) == 0 && dup2(open_for_blocks("high"), wanted) == wanted);
    write_blocks(wanted, 7);
    pid_t child = fork();
    write_blocks(wanted, 1);
    if (child)
        MUST(status_of(child) == 0);
}

static void put_many(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "many-%d", i);
        put(name, 1);
    }
}

static void in_chroot(void)
{
    common_file = open_for_blocks("outside");
    MUST(mkdir("root", 0777) == 0 && chroot("root") == 0 && chdir("/") == 0);
    write_blocks(common_file, 3);
    put_many(500);
}

static void low_size_limit(void)
{
    MUST(setrlimit(RLIMIT_FSIZE, &(struct rlimit){10 * BLOCK, RLIM_INFINITY}) == 0);
    put_many(500);
    for (int i = 0; i < 60000; i++) /* enough for a trace to want to spill */
        MUST(access("many-0", F_OK) == 0);
}

/* The one free descriptor is always the program's, and at the end there is none. */
static void low_descriptor_limit(void)
{
    closefrom(3);
    MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){4, 64}) == 0);
    put_many(500);
    MUST(open_for_blocks("held") == 3);
    write_blocks(3, 5);
}

/* It takes nearly all of what it is allowed. */
static void take_address_space(void)
{
    MUST(mmap(NULL, 260 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    put_many(500);
}

static void low_address_limit(void)
{
    MUST(setrlimit(RLIMIT_AS, &(struct rlimit){300 << 20, 300 << 20}) == 0);
    take_address_space();
}

static void locked_memory(void)
{
    struct rusage before, after;
    MUST(getrusage(RUSAGE_SELF, &before) == 0 && mlockall(MCL_CURRENT) == 0);
    MUST(getrusage(RUSAGE_SELF, &after) == 0 && after.ru_maxrss < before.ru_maxrss + 32 * 1024);
    put_many(500);
}

/* Alone, the process has no child, and is gone before this thread can do anything. */
static void *crash_once_there_is_a_child(void *nowhere)
{
    siginfo_t news;
    while (waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT) < 0)
        sched_yield();
    *(volatile int *)nowhere = 1;
    return NULL;
}

static void thread_left_running(void)
{
    start_thread(crash_once_there_is_a_child, NULL);
    put_many(500);
}

static void same_errno(void)
{
    struct stat status;
    errno = EDOM;
    put_many(500);
    MUST(stat(".", &status) == 0 && errno == EDOM);
    MUST(open("absent/file", O_RDONLY) < 0 && errno == ENOENT);
    MUST(syscall(SYS_getpid) > 0 && open((const char *)1, O_RDONLY) < 0 && errno == EFAULT);
    MUST(write(-1, "", 1) < 0 && errno == EBADF);
}

/* Prints what a program can see of a guest: threads, descriptors, handlers and blocked signals. */
static void footprint(void)
{
    put_many(500);
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "Threads", 7) || (!strncmp(line, "Sig", 3) && line[3] != 'Q'))
            fputs(line, stdout);
    DIR *descriptors = opendir("/proc/self/fd");
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));)
        puts(entry->d_name);
    MUST(wait(NULL) < 0 && errno == ECHILD);
}

/* The instruction itself, as in a Go program: libc's syscall() is wrapped. */
static long write_unseen(long fd, const void *data, size_t size)
{
#ifdef __x86_64__
    long result = SYS_write;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(fd), "S"(data), "d"(size)
                     : "rcx", "r11", "memory");
#else
    register long number __asm__("x8") = SYS_write, result __asm__("x0") = fd;
    register const void *from __asm__("x1") = data;
    register size_t count __asm__("x2") = size;
    __asm__ volatile("svc 0" : "+r"(result) : "r"(number), "r"(from), "r"(count) : "memory");
#endif
    return result;
}

static void raw_calls(void)
{
    static char data[1 << 20];
    int fd = open_for_blocks("raw");
    MUST(write_unseen(fd, data, sizeof data) == sizeof data);
    put("seen", 7);
}

int main(int argc, char **argv)
{
    (void)argc;
    return play((const struct scenario[]){{"put", put_operands},
                                          {"signal-handlers", signal_handlers},
                                          {"small-signal-stack", small_signal_stack},
                                          {"thread-destructors", thread_destructors},
                                          {"cancelled-threads", cancelled_threads},
                                          {"jumps", jumps},
                                          {"many-threads", many_threads},
                                          {"small-stack", small_stack},
                                          {"reused-descriptors", reused_descriptors},
                                          {"high-descriptor", high_descriptor},
                                          {"chroot", in_chroot},
                                          {"size-limit", low_size_limit},
                                          {"descriptor-limit", low_descriptor_limit},
                                          {"address-limit", low_address_limit},
                                          {"address-space", take_address_space},
                                          {"mlockall", locked_memory},
                                          {"thread-left-running", thread_left_running},
                                          {"errno", same_errno},
                                          {"footprint", footprint},
                                          {"raw-calls", raw_calls},
                                          {0}},
                argv);
}
