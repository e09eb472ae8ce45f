/* process_fork.c: interposes on fork(), vfork(), clone() and the libc functions that fork, so that
 * process/lifecycle.h can give each child its own journal. No layer counts these calls, and the
 * wrappers never call malloc.
 */
#include <sched.h>
#include <stdarg.h>
#include <sys/types.h>

#include "recorder/process/lifecycle.h"
#include "recorder/state/descriptors.h"
#include "recorder/state/directories.h"

#define WRAP_FORK(name)                    \
    IOTIDE_WRAP(pid_t, name, (void))       \
    {                                      \
        iotide_before_fork();              \
        pid_t child = IOTIDE_REAL(name)(); \
        iotide_after_fork(child);          \
        return child;                      \
    }

/* clang-format off */
WRAP_FORK(fork) WRAP_FORK(__fork) WRAP_FORK(_Fork)

/* daemon() and forkpty() fork inside libc, where the fork handlers see it, and then replace the
 * standard descriptors, which no wrapper sees. */
IOTIDE_WRAP(int, daemon, (int keep_directory, int keep_streams))
/* clang-format on */
{
    int result = IOTIDE_REAL(daemon)(keep_directory, keep_streams);
    iotide_descriptors_forget(iotide_recorder(), 0, 2);
    return result;
}

IOTIDE_WRAP(pid_t, forkpty, (int *master, char *name, const void *modes, const void *size))
{
    pid_t child = IOTIDE_REAL(forkpty)(master, name, modes, size);
    if (child == 0)
        iotide_descriptors_forget(iotide_recorder(), 0, 2);
    else if (child > 0)
        iotide_descriptor_forget(iotide_recorder(), *master);
    return child;
}

struct cloned {
    int (*function)(void *);
    void *argument;
};

static int begin_clone(void *context)
{
    const struct cloned *cloned =
        context; /* on the parent's stack, of which the child has a copy */
    iotide_after_fork(0);
    int status = cloned->function(cloned->argument);
    iotide_finish(status);
    return status;
}

IOTIDE_WRAP(int, clone, (int (*function)(void *), void *stack, int flags, void *argument, ...))
{
    va_list rest;
    va_start(rest, argument);
    void *parent_id = va_arg(rest, void *), *tls = va_arg(rest, void *),
         *child_id = va_arg(rest, void *);
    va_end(rest);
    struct iotide_recorder *recorder =
        flags & CLONE_FS && !(flags & CLONE_VM) ? iotide_recorder() : NULL;
    if (recorder) /* each process will change the other's working directory */
        recorder->directory_moves = true;
    iotide_forget_directory(recorder);
    if (flags & CLONE_VM && flags & CLONE_VFORK && !(flags & CLONE_THREAD))
        iotide_before_vfork();
    if (flags & (CLONE_VM | CLONE_SETTLS) || !function)
        return IOTIDE_REAL(clone)(function, stack, flags, argument, parent_id, tls, child_id);
    struct cloned cloned = {function, argument};
    iotide_before_fork();
    int child = IOTIDE_REAL(clone)(begin_clone, stack, flags, &cloned, parent_id, tls, child_id);
    iotide_after_fork(child);
    return child;
}

/* vfork returns twice on one stack, so its wrapper can have no frame: it prepares, then jumps. */
IOTIDE_BINDING(vfork);

__attribute__((used)) iotide_function *iotide_prepare_vfork(void);
iotide_function *iotide_prepare_vfork(void)
{
    iotide_function *real = iotide_real(&binding_vfork);
    iotide_before_vfork();
    return real;
}

#if defined(__x86_64__)
#define VFORK_BODY "endbr64; sub $8, %rsp; call iotide_prepare_vfork; add $8, %rsp; jmp *%rax\n"
#else
#define VFORK_BODY                                                              \
    "hint 34; stp x29, x30, [sp, -16]!; bl iotide_prepare_vfork; mov x16, x0\n" \
    "ldp x29, x30, [sp], 16; br x16\n"
#endif
#define VFORK_ENTRY(symbol) ".globl " symbol "\n.type " symbol ", %function\n" symbol ":\n"

__asm__(".pushsection .text\n.balign 16\n" VFORK_ENTRY(IOTIDE_SYMBOL(vfork))
            VFORK_ENTRY(IOTIDE_SYMBOL(__vfork)) VFORK_BODY ".popsection\n");
