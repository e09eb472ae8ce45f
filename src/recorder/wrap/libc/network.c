/* network.c: counts the bytes that send() and recv() carry on internet sockets, so that a client of
 * an object store does not look idle.
 *
 * The bytes go to a per-process total, by a relaxed atomic add, and to no layer. The calls are not
 * timed, since waiting on a socket is not storage time. The wrappers are async-signal-safe.
 */
#include <string.h>
#include <sys/socket.h>

#include "recorder/state/descriptors.h"
#include "recorder/wrap/libc/wrapper.h"

static ssize_t count_bytes(enum iotide_kind direction, int fd, int flags, ssize_t result)
{
    /* MSG_PEEK leaves its bytes for the next call, and MSG_ERRQUEUE returns no payload. */
    struct iotide_recorder *recorder =
        result > 0 && !(flags & (MSG_PEEK | MSG_ERRQUEUE)) ? iotide_recorder() : NULL;
    struct iotide_descriptor *descriptor = recorder ? iotide_descriptor(recorder, fd) : NULL;
    if (iotide_descriptor_file(recorder, descriptor, fd) && iotide_is_network(descriptor))
        atomic_fetch_add_explicit(&recorder->journal->socket_bytes[direction], (uint64_t)result,
                                  memory_order_relaxed);
    return result;
}

/* A descriptor received by SCM_RIGHTS may reuse the number of a file that was closed unseen. */
static void forget_passed_descriptors(const struct msghdr *message)
{
    for (const struct cmsghdr *header = CMSG_FIRSTHDR(message); header;) {
        size_t left = (size_t)((const char *)message->msg_control + message->msg_controllen -
                               (const char *)header);
        bool has_descriptors = header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS;
        int fd;
        for (size_t at = CMSG_LEN(0);
             has_descriptors && at + sizeof fd <= header->cmsg_len && at + sizeof fd <= left;
             at += sizeof fd) {
            memcpy(&fd, (const char *)header + at, sizeof fd);
            iotide_descriptor_forget(iotide_recorder(), fd);
        }
        /* Advance by hand, since CMSG_NXTHDR may call into glibc. */
        size_t step = CMSG_ALIGN(header->cmsg_len);
        header = step >= sizeof *header && step + sizeof *header <= left
                     ? (const void *)((const char *)header + step)
                     : NULL;
    }
}

IOTIDE_WRAP(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags))
{
    ssize_t result = IOTIDE_REAL(recvmsg)(fd, message, flags);
    if (result >= 0)
        forget_passed_descriptors(message);
    return count_bytes(IOTIDE_KIND_READ, fd, flags, result);
}

#define WRAP(name, direction, parameters, arguments)       \
    IOTIDE_WRAP_THEN(ssize_t, name, parameters, arguments, \
                     count_bytes(IOTIDE_KIND_##direction, fd, flags, result))

/* clang-format off */
WRAP(recv, READ, (int fd, void *data, size_t count, int flags), (fd, data, count, flags))
WRAP(__recv_chk, READ, (int fd, void *data, size_t count, size_t buffer_size, int flags),
     (fd, data, count, buffer_size, flags))
WRAP(recvfrom, READ, (int fd, void *data, size_t count, int flags, void *peer, void *size),
     (fd, data, count, flags, peer, size))
WRAP(__recvfrom_chk, READ,
     (int fd, void *data, size_t count, size_t buffer_size, int flags, void *peer, void *size),
     (fd, data, count, buffer_size, flags, peer, size))
WRAP(send, WRITE, (int fd, const void *data, size_t count, int flags), (fd, data, count, flags))
WRAP(sendto, WRITE,
     (int fd, const void *data, size_t count, int flags, const void *peer, socklen_t size),
     (fd, data, count, flags, peer, size))
WRAP(sendmsg, WRITE, (int fd, const void *message, int flags), (fd, message, flags))
/* clang-format on */
