/* stepped_forks.c: `stepped_forks pread|fwrite|fsync` forks in a signal handler at each instruction
 * of a call in turn, by x86's trap flag. Each child returns into the call and must survive it.
 *
 * It prints the number of instructions in the call.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "check.h"

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100, SYSCALL_OPCODE = 0x050f };
static volatile sig_atomic_t steps_left, has_returned, is_child;

static void on_step(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    unsigned short opcode;
    memcpy(&opcode, (void *)registers[REG_RIP], sizeof opcode);
    registers[REG_EFL] &= ~TRAP_FLAG;
    /* A trap while signals are blocked would kill the process. */
    if (has_returned || (opcode == SYSCALL_OPCODE && registers[REG_RAX] == SYS_rt_sigprocmask))
        return;
    if (--steps_left) {
        registers[REG_EFL] |= TRAP_FLAG;
        return;
    }
    int status;
    pid_t child = fork();
    is_child = !child;
    CHECK(is_child || (waitpid(child, &status, 0) == child && status == 0));
}

static void call(const char *name, FILE *stream)
{
    char byte = 0;
    if (name[0] == 'p')
        CHECK(pread(fileno(stream), &byte, 1, 0) >= 0);
    else if (name[1] == 'w')
        CHECK(fwrite(&byte, 1, 1, stream) == 1);
    else
        CHECK(fsync(fileno(stream)) == 0);
}

int main(int count, char **arguments)
{
    FILE *stream = fopen("file", "w+");
    struct sigaction action = {.sa_sigaction = on_step, .sa_flags = SA_SIGINFO};
    CHECK(count == 2 && stream && sigaction(SIGTRAP, &action, NULL) == 0);
    int steps = 0;
    for (int misses = 0; misses < 10; steps += !steps_left) {
        for (int warming = 0; warming < 8; warming++)
            call(arguments[1], stream);
        steps_left = steps + 1;
        has_returned = 0;
        __asm__ volatile("int3" ::: "memory");
        call(arguments[1], stream);
        has_returned = 1;
        if (is_child) {
            call(arguments[1], stream);
            _exit(0);
        }
        misses = steps_left ? misses + 1 : 0;
    }
    printf("%d\n", steps);
    return 0;
}
#else
int main(void)
{
    return 1;
}
#endif
