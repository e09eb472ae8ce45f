/* raw_file_calls.h: counts the file calls that a program makes through syscall(). */
#ifndef IOTIDE_RECORDER_WRAP_LIBC_RAW_FILE_CALLS_H
#define IOTIDE_RECORDER_WRAP_LIBC_RAW_FILE_CALLS_H

#include <stdbool.h>

struct iotide_raw_request {
    long number, a[6];
};

typedef long iotide_syscall_function(long number, ...);

static inline long iotide_raw_forward(iotide_syscall_function *real,
                                      const struct iotide_raw_request *r)
{
    return real(r->number, r->a[0], r->a[1], r->a[2], r->a[3], r->a[4], r->a[5]);
}

/* Makes the call, counts it and returns true; or does nothing, if it is not one to count. */
bool iotide_raw_file_call(iotide_syscall_function *real, const struct iotide_raw_request *request,
                          long *result);

#endif
