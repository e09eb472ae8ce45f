/* mapcost: what following mapped files costs. Run it under `iotide run`.
 *
 *   mapcost FOLDER
 *
 * Blocks of mappings are made through libc's inner names and through the ordinary ones by turns.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "iotide.h"

enum { PAGE = 4096, LARGE = 256 << 20, READINGS = 200000, MOST_BLOCKS = 1001 };

struct way {
    __typeof__(&mmap) map;
    __typeof__(&munmap) unmap;
};

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static char *map_and_touch(const struct way *way, int fd, size_t size)
{
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    char *start = way->map(NULL, size, PROT_READ, flags, fd, 0);
    if (start == MAP_FAILED)
        exit(1);
    for (size_t at = 0; at < size; at += PAGE)
        (void)((volatile char *)start)[at];
    return start;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void compare(const char *name, const struct way ways[2], int fd, size_t size, size_t blocks)
{
    static double plain[MOST_BLOCKS], added[MOST_BLOCKS];
    int repeats = size == PAGE ? 10 : 1;
    for (size_t block = 0; block < blocks; block++) {
        double ns[2];
        for (int side = 0; side < 2; side++) {
            double start = now_ns();
            for (int i = 0; i < repeats; i++)
                ways[side].unmap(map_and_touch(&ways[side], fd, size), size);
            ns[side] = (now_ns() - start) / repeats;
        }
        plain[block] = ns[0];
        added[block] = ns[1] - ns[0];
    }
    qsort(plain, blocks, sizeof *plain, by_value);
    qsort(added, blocks, sizeof *added, by_value);
    printf("%-36s%12.2f%12.2f\n", name, plain[blocks / 2] / 1e3, added[blocks / 2] / 1e3);
}

static double reading_ns(struct iotide_monitor *monitor)
{
    struct iotide_io_summary summary;
    double start = now_ns();
    for (int i = 0; i < READINGS; i++)
        iotide_monitor_get(monitor, &summary);
    return (now_ns() - start) / READINGS;
}

int main(int count, char **arguments)
{
    static char piece[PAGE];
    void *libc = dlopen("libc.so.6", RTLD_LAZY);
    const struct way ways[] = {{dlsym(libc, "__mmap"), dlsym(libc, "__munmap")}, {mmap, munmap}};
    int fd = count == 2 ? open(arguments[1], O_TMPFILE | O_RDWR, 0600) : -1;
    if (fd < 0 || !ways[0].map || !ways[0].unmap)
        return 2;
    for (size_t at = 0; at < LARGE; at += PAGE)
        if (write(fd, piece, PAGE) != PAGE)
            return 1;
    printf("%-36s%12s%12s\n", "map, touch and unmap", "plain, us", "added, us");
    compare("4 KiB of a file", ways, fd, PAGE, MOST_BLOCKS);
    compare("256 MiB of a file", ways, fd, LARGE, 15);

    struct iotide_monitor *monitor;
    if (iotide_monitor_create(NULL, &monitor, NULL) < 0)
        return 1;
    double bare = reading_ns(monitor);
    map_and_touch(&ways[1], fd, LARGE);
    compare("4 KiB of memory, beside that", ways, -1, PAGE, MOST_BLOCKS);
    printf("%-36s%12.2f%12.2f\n", "reading a monitor, beside that", bare / 1e3,
           (reading_ns(monitor) - bare) / 1e3);
    return 0;
}
