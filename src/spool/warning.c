/* warning.c: prints warnings from inside a job, without blocking or raising a signal. */
#include "spool/warning.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "spool/captured.h"

static bool is_outside_job;

void iotide_warn_always(void)
{
    is_outside_job = true;
}

static bool stderr_takes(size_t length)
{
    struct pollfd ready = {.fd = STDERR_FILENO, .events = POLLOUT};
    struct timespec no_wait = {0};
    struct stat status = {0};
    iotide_sys(SYS_ppoll, &ready, 1, &no_wait);
    iotide_sys(SYS_fstat, STDERR_FILENO, &status);
    return ready.revents == POLLOUT &&
           (!S_ISREG(status.st_mode) ||
            (size_t)status.st_size + length <= iotide_sys_limit(RLIMIT_FSIZE));
}

void iotide_warn_parts(const char *const *parts)
{
    char line[768] = "iotide: ";
    size_t length = strlen(line);
    iotide_join_parts(line + length, sizeof line - length, parts);
    for (; line[length]; length++)
        if (line[length] < ' ' || line[length] > '~')
            line[length] = '?';
    line[length++] = '\n';
    if ((is_outside_job || !iotide_stderr_is_captured()) && stderr_takes(length))
        iotide_sys(SYS_write, STDERR_FILENO, line, length);
}

bool iotide_stderr_is_original(const struct iotide_recording *recording)
{
    struct stat status = {0};
    return iotide_sys(SYS_fstat, STDERR_FILENO, &status) == 0 &&
           status.st_dev == recording->stderr_device && status.st_ino == recording->stderr_inode &&
           !iotide_stderr_is_captured();
}

bool iotide_may_warn(struct iotide_recording *recording)
{
    return !recording->under_run && !recording->warned && iotide_stderr_is_original(recording) &&
           !atomic_exchange(&recording->warned, true);
}

void iotide_warn_of_settings(const struct iotide_settings *settings)
{
    if (settings->fault_count == 1)
        iotide_warn(settings->first_fault, "; ignored");
    else if (settings->fault_count > 1)
        iotide_warn(settings->first_fault, "; ignored, with ",
                    iotide_decimal(settings->fault_count - 1), " more");
}

const char *iotide_shortage_str(int number)
{
    return number == EDQUOT   ? "IOTIDE_SPOOL_LIMIT is reached"
           : number == ENOSPC ? "the spool is full"
                              : iotide_errno_str(number);
}

const char *iotide_log_directory_fault(const char *directory)
{
    char nearest[1024];
    if (!iotide_join(nearest, sizeof nearest, directory, "/"))
        return NULL;
    long result;
    while ((result = iotide_sys(SYS_faccessat, AT_FDCWD, nearest, W_OK | X_OK)) == -ENOENT) {
        nearest[strlen(nearest) - 1] = '\0';
        char *slash = strrchr(nearest, '/');
        if (!slash)
            break;
        slash[1] = '\0';
    }
    struct statfs space = {0};
    if (result == 0 && iotide_sys(SYS_statfs, nearest, &space) == 0 && space.f_blocks &&
        !space.f_bfree)
        result = -ENOSPC;
    return result < 0 ? iotide_errno_str((int)-result) : NULL;
}
