/* made_up_descriptors.c: a stand-in for DAOS's libpil4dfs, to be preloaded after the recorder.
 *
 * Like that library, it gives files numbers from 2^29 and directories numbers from 2^30, of which
 * the kernel knows nothing. It does so for every path with "dfs" in it.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FILE_BASE = 0x20000000, DIRECTORY_BASE = 0x40000000 };

/* The kernel's number, got without libc's syscall(), through which the recorder would learn it. */
static long kernel(long number, long a, long b, long c, long d)
{
#if defined(__x86_64__)
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number < 0 ? -1 : number;
#else
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0 < 0 ? -1 : x0;
#endif
}

static int real(int fd)
{
    return fd < 0 ? fd : fd % FILE_BASE;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
int openat64(int at, const char *path, int flags, ...)
{
    int fd = (int)kernel(SYS_openat, real(at), (long)path, flags, 0644);
    if (fd < 0 || (at < FILE_BASE && !strstr(path, "dfs")))
        return fd;
    return fd + (flags & O_DIRECTORY ? DIRECTORY_BASE : FILE_BASE);
}

int open64(const char *path, int flags, ...)
{
    return openat64(AT_FDCWD, path, flags);
}

ssize_t read(int fd, void *buffer, size_t size)
{
    return kernel(SYS_read, real(fd), (long)buffer, (long)size, 0);
}

ssize_t write(int fd, const void *buffer, size_t size)
{
    return kernel(SYS_write, real(fd), (long)buffer, (long)size, 0);
}

int close(int fd)
{
    return (int)kernel(SYS_close, real(fd), 0, 0, 0);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
