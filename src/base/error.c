/* error.c: formats error messages. */
#include "base/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void iotide_error_set(struct iotide_error *error, const char *format, ...)
{
    /* Format into a temporary, because the previous message may be one of the arguments. */
    struct iotide_error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void iotide_error_set_at(struct iotide_error *error, const char *path, uint64_t offset,
                         const char *format, ...)
{
    char cause[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    iotide_error_set(error, "%.480s: offset %" PRIu64 ": %s", path, offset, cause);
}

void iotide_error_set_errno(struct iotide_error *error, const char *path, const char *action)
{
    iotide_error_set(error, "%.800s: cannot %s: %s", path, action, strerror(errno));
}

void iotide_error_set_about(struct iotide_error *error, const char *name,
                            const struct iotide_error *cause)
{
    if (strncmp(cause->message, name, strlen(name)) == 0)
        *error = *cause;
    else
        iotide_error_set(error, "%s: %s", name, cause->message);
}
