/* captured.c: finds out whether the job has redirected this process's stderr.
 *
 * Inside a recording, the environment names the stderr that it began with. But a recording may
 * itself begin in a job script's `x=$(program 2>&1)`. So the nearest ancestor with another stderr
 * is looked up in /proc. A shell or a preloaded program is part of the job; anything else, such as
 * a batch system's daemon, has started the job and passes its stderr to the user.
 */
#include "spool/captured.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"

enum { MOST_ANCESTORS = 64, PROC_PATH_SIZE = 48, FIRST_SAVED_FD = 10, LAST_SAVED_FD = 13 };

#define proc_path(pid, ...)                   \
    proc_path_into((char[PROC_PATH_SIZE]){0}, \
                   (const char *const[]){"/proc/", iotide_decimal(pid), __VA_ARGS__, NULL})

static const char *proc_path_into(char path[PROC_PATH_SIZE], const char *const *parts)
{
    iotide_join_parts(path, PROC_PATH_SIZE, parts);
    return path;
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool stat_descriptor(uint64_t pid, int fd, int flags, struct stat *status)
{
    return iotide_sys(SYS_newfstatat, AT_FDCWD, proc_path(pid, "/fd/", iotide_decimal(fd)), status,
                      flags) == 0;
}

/* 0 if it cannot be read. The state and the parent follow the name, which may hold anything. */
static uint64_t parent_of(uint64_t pid)
{
    char text[96] = "";
    uint64_t parent = 0;
    iotide_sys_read_text(proc_path(pid, "/stat"), text, sizeof text);
    const char *end = strrchr(text, ')');
    return end && strlen(end) > strlen(") S ") &&
                   iotide_parse_decimal(end + strlen(") S "), &parent)
               ? parent
               : 0;
}

static bool runs_one_of(uint64_t pid, const char *const *programs)
{
    char path[256] = "";
    iotide_sys(SYS_readlinkat, AT_FDCWD, proc_path(pid, "/exe"), path, sizeof path - 1);
    return iotide_is_one_of(iotide_base_name(path), programs);
}

static bool is_shell(uint64_t pid)
{
    static const char *const SHELLS[] = {"sh",    "bash", "dash", "ash",  "busybox", "zsh", "ksh",
                                         "ksh93", "mksh", "csh",  "tcsh", "fish",    NULL};
    return runs_one_of(pid, SHELLS);
}

/* The pattern is matched as the file streams by, as this may run on a signal handler's stack. */
static bool was_preloaded(uint64_t pid)
{
    static const char PATTERN[] = "libiotide.so";
    char chunk[512];
    size_t matched = 0;
    int fd = iotide_sys_open(proc_path(pid, "/environ"), O_RDONLY);
    if (fd < 0)
        return false;
    for (long length;
         PATTERN[matched] && (length = iotide_sys(SYS_read, fd, chunk, sizeof chunk)) > 0;)
        for (long i = 0; i < length && PATTERN[matched]; i++)
            matched = chunk[i] == PATTERN[matched] ? matched + 1 : chunk[i] == *PATTERN;
    iotide_sys_close(fd);
    return !PATTERN[matched];
}

/* For `program 2>file`, dash redirects its own stderr, and saves the old one from descriptor 10 up.
 * A link in /proc/PID/fd is writable if its descriptor is. */
static bool has_saved_stream(uint64_t pid, const struct stat *own)
{
    struct stat status;
    for (int fd = FIRST_SAVED_FD; fd <= LAST_SAVED_FD; fd++)
        if (stat_descriptor(pid, fd, AT_SYMLINK_NOFOLLOW, &status) && (status.st_mode & S_IWUSR) &&
            stat_descriptor(pid, fd, 0, &status) && !is_same(&status, own))
            return true;
    return false;
}

/* A pipe that takes stdout too is what `2>&1` makes, whoever reads it. */
static bool shares_pipe_with_stdout(const struct stat *own)
{
    struct stat output = {0};
    return S_ISFIFO(own->st_mode) && iotide_sys(SYS_fstat, STDOUT_FILENO, &output) == 0 &&
           is_same(&output, own);
}

static bool was_redirected_by_job(const struct stat *own)
{
    static const char *const RUN[] = {"iotide", NULL};
    struct stat theirs;
    uint64_t pid = (uint64_t)iotide_sys(SYS_getppid);
    for (int i = 0; i < MOST_ANCESTORS && stat_descriptor(pid, STDERR_FILENO, 0, &theirs); i++) {
        if (!is_same(&theirs, own))
            return shares_pipe_with_stdout(own) || is_shell(pid) || was_preloaded(pid);
        if (runs_one_of(pid, RUN))
            return false; /* the user has sent iotide's own messages there */
        if (S_ISREG(own->st_mode) && is_shell(pid) && has_saved_stream(pid, own))
            return true;
        pid = parent_of(pid);
    }
    return shares_pipe_with_stdout(own);
}

void iotide_stderr_value(char value[IOTIDE_STDERR_VALUE_SIZE])
{
    struct stat status = {0};
    iotide_sys(SYS_fstat, STDERR_FILENO, &status);
    iotide_join(value, IOTIDE_STDERR_VALUE_SIZE, iotide_decimal(status.st_dev), ":",
                iotide_decimal(status.st_ino));
}

bool iotide_stderr_is_captured(void)
{
    /* A caller that was refused asks again at each failure, so the search is not repeated. */
    static _Atomic uint64_t captured_inode;
    char value[IOTIDE_STDERR_VALUE_SIZE];
    struct stat own = {0};
    const char *original = iotide_variable_or_empty(environ, IOTIDE_STDERR_VARIABLE);
    iotide_stderr_value(value);
    if (iotide_sys(SYS_fstat, STDERR_FILENO, &own) < 0 ||
        (*original && strcmp(original, value) != 0))
        return true;
    if (S_ISCHR(own.st_mode))
        return false; /* a terminal, or /dev/null */
    if (own.st_ino != captured_inode && !was_redirected_by_job(&own))
        return false;
    captured_inode = own.st_ino;
    return true;
}
