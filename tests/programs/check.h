/* check.h: ends a test program at the first call that does not do what it must. */
#ifndef IOTIDE_TESTS_CHECK_H
#define IOTIDE_TESTS_CHECK_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void check_at(int holds, const char *file, int line, const char *condition)
{
    if (holds)
        return;
    fprintf(stderr, "%s:%d: %s does not hold (errno: %s)\n", file, line, condition,
            strerror(errno));
    _Exit(99);
}

#define CHECK(condition) check_at(!!(condition), __FILE__, __LINE__, #condition)

#endif
