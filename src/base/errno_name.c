/* errno_name.c: the symbolic names of errno values. */
#include "base/errno_name.h"

#include <errno.h>
#include <stdio.h>

#include "base/error.h"

/* The errors that file systems return. strerrorname_np() exists only from glibc 2.32 on. */
#define NAME(error) [error] = #error
static const char *const NAMES[] = {
    NAME(EPERM),        NAME(ENOENT),       NAME(ESRCH),        NAME(EINTR),
    NAME(EIO),          NAME(ENXIO),        NAME(E2BIG),        NAME(EBADF),
    NAME(EAGAIN),       NAME(ENOMEM),       NAME(EACCES),       NAME(EFAULT),
    NAME(EBUSY),        NAME(EEXIST),       NAME(EXDEV),        NAME(ENODEV),
    NAME(ENOTDIR),      NAME(EISDIR),       NAME(EINVAL),       NAME(ENFILE),
    NAME(EMFILE),       NAME(ENOTTY),       NAME(ETXTBSY),      NAME(EFBIG),
    NAME(ENOSPC),       NAME(ESPIPE),       NAME(EROFS),        NAME(EMLINK),
    NAME(EPIPE),        NAME(ERANGE),       NAME(EDEADLK),      NAME(ENAMETOOLONG),
    NAME(ENOLCK),       NAME(ENOSYS),       NAME(ENOTEMPTY),    NAME(ELOOP),
    NAME(ENODATA),      NAME(EBADMSG),      NAME(EOVERFLOW),    NAME(EILSEQ),
    NAME(EOPNOTSUPP),   NAME(ECONNRESET),   NAME(ENOTCONN),     NAME(ESHUTDOWN),
    NAME(ETIMEDOUT),    NAME(EHOSTDOWN),    NAME(ESTALE),       NAME(EUCLEAN),
    NAME(EREMOTEIO),    NAME(EDQUOT),       NAME(ECANCELED),    NAME(ENOKEY),
    NAME(EKEYEXPIRED),  NAME(ECONNREFUSED), NAME(EHOSTUNREACH), NAME(ENETUNREACH),
    NAME(ECONNABORTED), NAME(EINPROGRESS),  NAME(ENOBUFS),      NAME(ETIME),
    NAME(EPROTO),
};

struct iotide_number iotide_errno_name(int number)
{
    struct iotide_number name;
    if (number >= 0 && (size_t)number < IOTIDE_COUNT_OF(NAMES) && NAMES[number])
        snprintf(name.text, sizeof name.text, "%s", NAMES[number]);
    else
        snprintf(name.text, sizeof name.text, "E%d", number);
    return name;
}
