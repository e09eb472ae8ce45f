/* short_lived.h: arguments that are gone once a call has returned. Reading one then is a SIGSEGV.
 */
#ifndef IOTIDE_TESTS_SHORT_LIVED_H
#define IOTIDE_TESTS_SHORT_LIVED_H

#include <sys/mman.h>

#include "check.h"

enum { SHORT_LIVED_BYTES = 1 << 16 };

static char *short_lived_start;
static size_t short_lived_used;

static inline void *short_lived_copy(const void *value, size_t size)
{
    if (!short_lived_start)
        short_lived_start = mmap(NULL, SHORT_LIVED_BYTES, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(short_lived_start != MAP_FAILED && short_lived_used + size <= SHORT_LIVED_BYTES);
    void *copy = memcpy(short_lived_start + short_lived_used, value, size);
    short_lived_used += (size + 15) & ~(size_t)15;
    return copy;
}

/* An array of `type` with these elements, which lasts until end_short_lives(). */
#define SHORT_LIVED(type, ...) \
    ((type *)short_lived_copy((type[]){__VA_ARGS__}, sizeof(type[]){__VA_ARGS__}))

/* The pages stay reserved, so that no later mapping makes them readable again. */
static inline void end_short_lives(void)
{
    CHECK(!short_lived_start || mprotect(short_lived_start, SHORT_LIVED_BYTES, PROT_NONE) == 0);
    short_lived_start = NULL;
    short_lived_used = 0;
}

#endif
