/* children.c: the ways to start a child. Unless a scenario says otherwise, the parent writes two
 * blocks to "parent" before and three after, and the child writes seven to "child".
 */
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "scenario.h"

static int parents_file;

static char **child_arguments(void)
{
    static char *arguments[] = {NULL, "put", "child", "7", NULL};
    arguments[0] = self;
    return arguments;
}

static const char *child_command(void)
{
    static char command[4200];
    snprintf(command, sizeof command, "exec '%s' put child 7", self);
    return command;
}

static void await(pid_t child)
{
    MUST(status_of(child) == 0);
}

static void play_both_parts(pid_t child)
{
    if (child == 0) {
        put("child", 7);
        _exit(0);
    }
    await(child);
}

static void by_fork(void)
{
    play_both_parts(fork());
}

static void by_raw_clone(void)
{
    play_both_parts((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}

static int cloned(void *unused)
{
    (void)unused;
    put("child", 7);
    return 0;
}

static void clone_with(int flags)
{
    _Alignas(16) static char stack[64 * 1024];
    await(clone(cloned, stack + sizeof stack, flags | SIGCHLD, NULL));
}

static void by_clone(void)
{
    clone_with(0);
}

static void by_clone_sharing_memory(void)
{
    clone_with(CLONE_VM | CLONE_VFORK);
}

static void by_fork_and_exec(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(execv(self, child_arguments()));
    await(child);
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static void by_vfork(void)
{
    pid_t child = vfork();
    if (child == 0)
        _exit(execv(self, child_arguments()));
    await(child);
}

/* The child puts its own file in the place of the parent's descriptor, and moves elsewhere. */
static void by_meddling_vfork(void)
{
    pid_t child = vfork();
    if (child == 0) {
        MUST(dup2(open_for_blocks("child"), parents_file) == parents_file);
        write_blocks(parents_file, 7);
        _exit(chdir("/"));
    }
    await(child);
    put("parent", 0);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

static void by_spawn(void)
{
    pid_t child;
    MUST(posix_spawn(&child, self, NULL, NULL, child_arguments(), environ) == 0);
    await(child);
}

static void by_system(void)
{
    MUST(system(child_command()) == 0);
}

static void by_popen(void)
{
    FILE *pipe = popen(child_command(), "r");
    MUST(pipe && fgetc(pipe) == EOF && pclose(pipe) == 0);
}

/* The child's seven blocks go to "parent", through the descriptor that it inherits. */
static void sharing(void)
{
    pid_t child = fork();
    if (child == 0) {
        write_blocks(parents_file, 7);
        _exit(0);
    }
    await(child);
}

static void killed_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        put("child", 7);
        raise(SIGKILL);
    }
    MUST(WTERMSIG(status_of(child)) == SIGKILL);
}

static atomic_bool forks_are_over;

static void *keep_writing(void *name)
{
    do
        put(name, 3);
    while (!forks_are_over && !sched_yield());
    return NULL;
}

static void fork_among_threads(void)
{
    pthread_t threads[] = {start_thread(keep_writing, "one"), start_thread(keep_writing, "two")};
    for (int i = 0; i < 40; i++)
        by_fork();
    forks_are_over = 1;
    for (int i = 0; i < 2; i++)
        MUST(pthread_join(threads[i], NULL) == 0);
}

static void as_daemon(void)
{
    MUST(daemon(1, 1) == 0);
    put("child", 7);
    announce();
    close(STDERR_FILENO);
    wait_for_end_of_input();
}

/* With no descriptor to spare, children can make no journal. */
static void without_descriptors(void)
{
    int fd = open_for_blocks("child");
    MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 64}) == 0);
    for (long left = atol(operands[0]); left > 0; left--) {
        pid_t child = fork();
        if (child == 0) {
            write_blocks(fd, 7);
            _exit(0);
        }
        await(child);
    }
}

/* The parent goes on after the command has ended, in a child that has no journal. */
static void daemon_without_descriptors(void)
{
    MUST(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 64}) == 0);
    if (fork() > 0)
        exit(0);
    close(STDERR_FILENO);
    wait_for_end_of_input();
}

static void in_chroot(void)
{
    MUST(chroot(".") == 0 && chdir("/") == 0);
    by_fork();
}

static void as_nobody(void)
{
    pid_t child = fork();
    if (child == 0) {
        MUST(setuid(65534) == 0);
        _exit(execv(operands[0], operands));
    }
    await(child);
}

int main(int argc, char **argv)
{
    static const struct scenario SCENARIOS[] = {{"put", put_operands},
                                                {"fork", by_fork},
                                                {"raw-clone", by_raw_clone},
                                                {"clone", by_clone},
                                                {"clone-vm", by_clone_sharing_memory},
                                                {"fork-exec", by_fork_and_exec},
                                                {"vfork", by_vfork},
                                                {"meddling-vfork", by_meddling_vfork},
                                                {"posix_spawn", by_spawn},
                                                {"system", by_system},
                                                {"popen", by_popen},
                                                {"sharing", sharing},
                                                {"killed", killed_child},
                                                {"among-threads", fork_among_threads},
                                                {"daemon", as_daemon},
                                                {"no-descriptors", without_descriptors},
                                                {"guest-daemon", daemon_without_descriptors},
                                                {"chroot", in_chroot},
                                                {"nobody", as_nobody},
                                                {0}};
    if (argc < 2 || strcmp(argv[1], "put") == 0)
        return play(SCENARIOS, argv);
    if (strcmp(argv[argc - 1], "--emptied") == 0)
        clearenv();
    parents_file = open_for_blocks("parent");
    write_blocks(parents_file, 2);
    play(SCENARIOS, argv);
    write_blocks(parents_file, 3);
    return 0;
}
