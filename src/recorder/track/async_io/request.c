/* request.c: sizes a vectored request. */
#include "recorder/track/async_io/request.h"

#include <sys/uio.h>

#include "recorder/sys/readable.h"

void iotide_request_of_vector(struct iotide_request *request, uintptr_t parts, uint64_t count)
{
    const struct iovec *part = (const struct iovec *)parts;
    request->asked = request->address = 0;
    if (!count || count > UIO_MAXIOV || !iotide_is_readable(parts, count * sizeof *part))
        return;
    for (; count; count--, part++) {
        request->asked += part->iov_len;
        request->address |= (uintptr_t)part->iov_base;
    }
}
