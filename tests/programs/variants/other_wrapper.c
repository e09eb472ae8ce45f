/* other_wrapper.c: another tool's preloaded library, which counts writes and prints the count. */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static int writes;

ssize_t write(int fd, const void *buf, size_t n)
{
    writes++;
    return ((__typeof__(&write))dlsym(RTLD_NEXT, "write"))(fd, buf, n);
}

__attribute__((destructor)) static void report(void)
{
    dprintf(STDOUT_FILENO, "%d\n", writes);
}
