/* error.h: errors that the caller owns. Library code never prints and never exits.
 *
 * A function that can fail takes an error last and returns 0, or -1 (or NULL) with the error set.
 */
#ifndef IOTIDE_BASE_ERROR_H
#define IOTIDE_BASE_ERROR_H

#include <stdint.h>

#define IOTIDE_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define IOTIDE_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct iotide_error {
    char message[1024]; /* may quote users' text, so it is escaped when printed */
};

IOTIDE_PRINTF(2, 3) void iotide_error_set(struct iotide_error *error, const char *format, ...);
IOTIDE_PRINTF(4, 5)
void iotide_error_set_at(struct iotide_error *error, const char *path, uint64_t offset,
                         const char *format, ...);
void iotide_error_set_errno(struct iotide_error *error, const char *path, const char *action);
/* "NAME: cause", unless the cause begins with the name, as a reader's does. */
void iotide_error_set_about(struct iotide_error *error, const char *name,
                            const struct iotide_error *cause);

/* These set the error and yield -1. They are macros so that static analysis sees the -1. */
#define iotide_fail(...) (iotide_error_set(__VA_ARGS__), -1)
/* "PATH: offset N: cause" */
#define iotide_fail_at(...) (iotide_error_set_at(__VA_ARGS__), -1)
/* "PATH: cannot ACTION: text of errno" */
#define iotide_fail_errno(error, path, action) (iotide_error_set_errno(error, path, action), -1)
#define iotide_fail_memory(error) iotide_fail(error, "out of memory")

#endif
