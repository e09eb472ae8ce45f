/* older_libc.h: what programs write for themselves where glibc is older than 2.34. */
#ifndef IOTIDE_TESTS_OLDER_LIBC_H
#define IOTIDE_TESTS_OLDER_LIBC_H

#include <unistd.h>

#if !__GLIBC_PREREQ(2, 34)
static inline void closefrom(int first)
{
    enum { CLOSE_RANGE = 436, HIGHEST_USED = 2000 };
    if (syscall(CLOSE_RANGE, first, ~0u, 0) < 0)
        for (int fd = first; fd <= HIGHEST_USED; fd++)
            close(fd);
}
#endif

#endif
