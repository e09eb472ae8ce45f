#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/pagemap.h"
#include "unit.h"

/* Holes in shared memory have no neighbours for a fault to bring along. */
static int64_t count_touched(size_t size, size_t touched, size_t stride, bool cannot_scan)
{
    int fd = memfd_create("pages", 0);
    assert_int_equal(ftruncate(fd, (off_t)size), 0);
    volatile char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    assert_true(start != MAP_FAILED);
    for (size_t i = 0; i < touched; i++)
        start[i * stride] = 1;
    struct iotide_pagemap map = {open("/proc/self/pagemap", O_RDONLY), cannot_scan, 0, {0}};
    int64_t bytes = iotide_pagemap_count(&map, (uintptr_t)start, (uintptr_t)start + size, false);
    assert_true(map.bytes_read <= 8 << 20);
    munmap((void *)start, size);
    close(map.fd);
    close(fd);
    return bytes;
}

static void scanning_and_reading_agree(void **state)
{
    (void)state;
    size_t page = (size_t)getpagesize();
    assert_int_equal(count_touched(3001 * page, 1000, 3 * page, false), 1000 * page);
    assert_int_equal(count_touched(3001 * page, 1000, 3 * page, true), 1000 * page);
    assert_int_equal(count_touched(10, 1, 1, true), 10);
}

static void a_huge_range_is_sampled(void **state)
{
    (void)state;
    size_t page = (size_t)getpagesize(), pages = 4 << 20, touched = 2048;
    int64_t bytes = count_touched(pages * page, touched, pages / touched * page, true);
    assert_in_range(bytes, touched * page * 8 / 10, touched * page * 12 / 10);
}

static void no_file_gives_no_answer(void **state)
{
    (void)state;
    struct iotide_pagemap map = {.fd = -1};
    assert_int_equal(iotide_pagemap_count(&map, 1 << 20, 2 << 20, true), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(scanning_and_reading_agree),
                                       cmocka_unit_test(a_huge_range_is_sampled),
                                       cmocka_unit_test(no_file_gives_no_answer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
