/* locking_allocator.c: an allocator that writes to a file under its own lock, from its first call
 * on. A recorder that allocated would find the lock taken.
 */
#include <stdatomic.h>

#include "../scenario.h"

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);

static void write_under_lock(void)
{
    static atomic_flag lock = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&lock))
        abort();
    put("allocator", 1);
    atomic_flag_clear(&lock);
}

void *malloc(size_t size)
{
    write_under_lock();
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    write_under_lock();
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    write_under_lock();
    return __libc_realloc(ptr, size);
}
