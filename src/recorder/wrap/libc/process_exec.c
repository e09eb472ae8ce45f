/* process_exec.c: interposes on the exec, posix_spawn and pidfd_spawn families, system() and
 * popen(), so that the new program's environment keeps it in the recording.
 *
 * No layer counts these calls. exec may run in a signal handler or a vfork child, so memory comes
 * from the stack or mmap(), never from malloc.
 */
#include <alloca.h>
#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "recorder/process/environment.h"
#include "recorder/process/lifecycle.h"
#include "recorder/state/descriptors.h"
#include "recorder/state/journal.h"

typedef char *const *string_list;

struct launch {
    const char *path;
    string_list arguments, environment;
    int fd, flags;
    int *child; /* gets a process id or, if `gives_pidfd`, a descriptor */
    bool gives_pidfd;
    const void *actions, *attributes;
};

typedef int launcher(const struct launch *launch);

/* Runs `run` with the recorder's variables added to the environment. The copy goes on the stack
 * where possible, because a mapping made by a vfork child would leak in its parent; a large copy is
 * mapped, because a thread's stack may be small. */
static int launch_recorded(launcher *run, struct launch launch)
{
    enum { ON_STACK = 4096 };
    struct iotide_environment_changes changes;
    if (!iotide_environment_needs(&changes, launch.environment))
        return run(&launch);
    size_t size = iotide_environment_changed_size(&changes, launch.environment);
    bool on_stack = size <= ON_STACK || iotide_sys_forbidden;
    void *memory = on_stack ? alloca(size) : iotide_sys_map(-1, size);
    if (memory)
        launch.environment = iotide_environment_change(&changes, launch.environment, memory);
    int result = run(&launch);
    if (memory && !on_stack)
        iotide_sys_unmap(memory, size);
    return result;
}

static int replace_process(launcher *run, struct launch launch)
{
    iotide_ref old_command = iotide_before_exec(launch.path, launch.arguments);
    int result = launch_recorded(run, launch);
    iotide_after_failed_exec(old_command);
    return result;
}

/* 0 if /proc does not say. */
static pid_t pid_behind(struct iotide_recorder *recorder, int pidfd)
{
    static const char KEY[] = "\nPid:\t";
    char path[48], text[256];
    uint64_t pid = 0;
    iotide_join(path, sizeof path, "/proc/thread-self/fdinfo/", iotide_decimal(pidfd));
    long length = iotide_sys_read_text(path, text, sizeof text);
    if (length <= 0)
        return 0;
    recorder->journal->own_bytes[IOTIDE_KIND_READ] += (uint64_t)length;
    const char *line = strstr(text, KEY);
    return line && iotide_parse_decimal(line + strlen(KEY), &pid) ? (pid_t)pid : 0;
}

static int spawn(launcher *run, struct launch launch)
{
    struct iotide_recorder *recorder = iotide_recorder();
    pid_t own_pid;
    if (!launch.child && !launch.gives_pidfd)
        launch.child = &own_pid;
    iotide_descriptors_share(recorder);
    uint64_t began = recorder ? iotide_now(recorder) : 0;
    int error = launch_recorded(run, launch);
    if (!recorder || error)
        return error;
    if (iotide_sys_forbidden)
        recorder->journal->stopped_by_sandbox = true;
    pid_t pid = launch.child ? *launch.child : 0;
    if (launch.child && launch.gives_pidfd) {
        iotide_descriptor_forget(recorder, *launch.child);
        pid = pid_behind(recorder, *launch.child);
    }
    iotide_ref command = pid ? iotide_store_command(recorder, launch.path, launch.arguments) : 0;
    if (command)
        iotide_note_child(recorder, &(struct iotide_journal_child){
                                        .command = command, .pid = pid, .ticks = began});
    return 0;
}

/* The wrapper fills a struct launch from its parameters; run_NAME takes it apart again. */
#define WRAP_LAUNCH(how, name, parameters, arguments, ...)    \
    static launcher run_##name;                               \
    IOTIDE_WRAP(int, name, parameters)                        \
    {                                                         \
        return how(run_##name, (struct launch){__VA_ARGS__}); \
    }                                                         \
    static int run_##name(const struct launch *l)             \
    {                                                         \
        return IOTIDE_REAL(name) arguments;                   \
    }

/* clang-format off */
#define EXEC(name) \
    WRAP_LAUNCH(replace_process, name, (const char *path, string_list argv, string_list envp), \
                (l->path, l->arguments, l->environment), path, argv, envp, .fd = -1)
EXEC(execve) EXEC(execvpe)

WRAP_LAUNCH(replace_process, fexecve, (int fd, string_list argv, string_list envp),
            (l->fd, l->arguments, l->environment), "", argv, envp, .fd = fd)
WRAP_LAUNCH(replace_process, execveat, (int fd, const char *path, string_list argv, string_list envp, int flags),
            (l->fd, l->path, l->arguments, l->environment, l->flags), path, argv, envp, .fd = fd,
            .flags = flags)

#define SPAWN(name) \
    WRAP_LAUNCH(spawn, name, \
                (pid_t *child, const char *path, const void *actions, const void *attributes, \
                 string_list argv, string_list envp), \
                (l->child, l->path, l->actions, l->attributes, l->arguments, l->environment), \
                path, argv, envp, .child = child, .actions = actions, .attributes = attributes)
SPAWN(posix_spawn) SPAWN(posix_spawnp)

/* glibc 2.39 added these. They are exported under that version alone, and not as its default, so
 * only a program that was linked against such a glibc finds them. dlsym(), a weak reference and a
 * configure check on an older glibc still find nothing. */
#ifdef IOTIDE_STATIC
#define NEWER_SYMBOL(name) IOTIDE_SYMBOL(name)
#define NEWER_EXPORT(name)
#else
#define NEWER_SYMBOL(name) "newer_" #name
#define NEWER_EXPORT(name) __asm__(".symver newer_" #name ", " #name "@GLIBC_2.39");
#endif
#define PIDFD_PARAMETERS \
    (int *pidfd, const char *path, const void *actions, const void *attributes, string_list argv, \
     string_list envp)
#define PIDFD_SPAWN(name) \
    IOTIDE_BINDING(name); \
    NEWER_EXPORT(name) \
    __attribute__((visibility("default"))) int wrap_##name PIDFD_PARAMETERS __asm__(NEWER_SYMBOL(name)); \
    static int run_##name(const struct launch *l) \
    { \
        return IOTIDE_REAL(name)(l->child, l->path, l->actions, l->attributes, l->arguments, \
                                 l->environment); \
    } \
    int wrap_##name PIDFD_PARAMETERS \
    { \
        return spawn(run_##name, (struct launch){path, argv, envp, .child = pidfd, .gives_pidfd = true, \
                                                 .actions = actions, .attributes = attributes}); \
    }
PIDFD_SPAWN(pidfd_spawn) PIDFD_SPAWN(pidfd_spawnp)

IOTIDE_WRAP(int, execv, (const char *path, string_list argv))
/* clang-format on */
{
    return replace_process(run_execve, (struct launch){path, argv, environ, .fd = -1});
}

IOTIDE_WRAP(int, execvp, (const char *path, string_list argv))
{
    return replace_process(run_execvpe, (struct launch){path, argv, environ, .fd = -1});
}

static int replace_from_list(launcher *run, const char *path, const char *first, va_list rest,
                             bool ends_with_environment)
{
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);
    char **argv = alloca(count * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        argv[i] = va_arg(rest, char *);
    string_list envp = ends_with_environment ? va_arg(rest, string_list) : environ;
    return replace_process(run, (struct launch){path, argv, envp, .fd = -1});
}

#define WRAP_LIST(name, run, ends_with_environment)                                    \
    IOTIDE_WRAP(int, name, (const char *path, const char *first, ...))                 \
    {                                                                                  \
        va_list rest;                                                                  \
        va_start(rest, first);                                                         \
        int result = replace_from_list(run, path, first, rest, ends_with_environment); \
        va_end(rest);                                                                  \
        return result;                                                                 \
    }

/* clang-format off */
WRAP_LIST(execl, run_execve, false) WRAP_LIST(execle, run_execve, true)
WRAP_LIST(execlp, run_execvpe, false)

IOTIDE_WRAP(int, system, (const char *command))
/* clang-format on */
{
    size_t size;
    iotide_descriptors_share(iotide_recorder());
    char *wrapped = iotide_environment_wrap_command(command, &size);
    int status = IOTIDE_REAL(system)(wrapped ? wrapped : command);
    if (wrapped)
        iotide_sys_unmap(wrapped, size);
    iotide_descriptors_refresh(iotide_recorder());
    return status;
}

IOTIDE_WRAP(FILE *, popen, (const char *command, const char *mode))
{
    size_t size;
    struct iotide_recorder *recorder = iotide_recorder();
    iotide_descriptors_share(recorder);
    char *wrapped = iotide_environment_wrap_command(command, &size);
    FILE *stream = IOTIDE_REAL(popen)(wrapped ? wrapped : command, mode);
    if (wrapped)
        iotide_sys_unmap(wrapped, size);
    if (recorder && stream)
        iotide_descriptor_forget(recorder, stream->_fileno);
    return stream;
}

IOTIDE_WRAP(int, pclose, (FILE * stream))
{
    struct iotide_recorder *recorder = iotide_recorder();
    int fd = recorder && stream ? stream->_fileno : -1;
    int status = IOTIDE_REAL(pclose)(stream);
    if (recorder && iotide_descriptor(recorder, fd) &&
        iotide_descriptor(recorder, fd)->file == IOTIDE_FILE_OTHER)
        iotide_descriptor_forget(recorder, fd);
    iotide_descriptors_refresh(recorder);
    return status;
}
