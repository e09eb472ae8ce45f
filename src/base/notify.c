/* notify.c: the "iotide: " line on stderr. */
#include "base/notify.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/safe_text.h"

void iotide_notify(const char *format, ...)
{
    char text[2048], safe[4 * sizeof text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "iotide: %s\n", iotide_safe_copy(safe, sizeof safe, text));
}
