/* network.c: bytes on internet sockets, so that a client of an object store does not look idle.
 *
 * These calls are neither timed nor counted: waiting on a socket is not storage's time.
 */
#include <string.h>
#include <sys/socket.h>

#include "recorder/state/descriptors.h"
#include "recorder/wrap/libc/wrapper.h"

static ssize_t count_bytes(enum iotide_kind direction, int fd, int flags, ssize_t result)
{
    /* A peek leaves its bytes for the next call, and the queue of errors holds none. */
    struct iotide_recorder *recorder =
        result > 0 && !(flags & (MSG_PEEK | MSG_ERRQUEUE)) ? iotide_recorder() : NULL;
    struct iotide_descriptor *descriptor = recorder ? iotide_descriptor(recorder, fd) : NULL;
    if (iotide_descriptor_file(recorder, descriptor, fd) && iotide_is_network(descriptor))
        atomic_fetch_add_explicit(&recorder->journal->socket_bytes[direction], (uint64_t)result,
                                  memory_order_relaxed);
    return result;
}

static void forget_passed_descriptors(const struct msghdr *message)
{
    for (const struct cmsghdr *part = CMSG_FIRSTHDR(message); part;) {
        size_t left = (size_t)((const char *)message->msg_control + message->msg_controllen -
                               (const char *)part);
        bool has_descriptors = part->cmsg_level == SOL_SOCKET && part->cmsg_type == SCM_RIGHTS;
        int fd;
        for (size_t at = CMSG_LEN(0);
             has_descriptors && at + sizeof fd <= part->cmsg_len && at + sizeof fd <= left;
             at += sizeof fd) {
            memcpy(&fd, (const char *)part + at, sizeof fd);
            iotide_descriptor_forget(iotide_recorder(), fd);
        }
        /* CMSG_NXTHDR may call into glibc. */
        size_t step = CMSG_ALIGN(part->cmsg_len);
        part = step >= sizeof *part && step + sizeof *part <= left
                   ? (const void *)((const char *)part + step)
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
WRAP(__recv_chk, READ, (int fd, void *data, size_t count, size_t room, int flags),
     (fd, data, count, room, flags))
WRAP(recvfrom, READ, (int fd, void *data, size_t count, int flags, void *peer, void *size),
     (fd, data, count, flags, peer, size))
WRAP(__recvfrom_chk, READ,
     (int fd, void *data, size_t count, size_t room, int flags, void *peer, void *size),
     (fd, data, count, room, flags, peer, size))
WRAP(send, WRITE, (int fd, const void *data, size_t count, int flags), (fd, data, count, flags))
WRAP(sendto, WRITE,
     (int fd, const void *data, size_t count, int flags, const void *peer, socklen_t size),
     (fd, data, count, flags, peer, size))
WRAP(sendmsg, WRITE, (int fd, const void *message, int flags), (fd, message, flags))
/* clang-format on */
