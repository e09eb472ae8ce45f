/* fuzz_recorder_trace.c: Recorder's binary trace directory. The input holds its files, between
 * separators. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "harness.h"

static const char SEPARATOR[] = "<next>";
static const char *const NAMES[] = {"VERSION", "recorder.mt", "0.cst", "0.cfg", "0.ts", "ug.mt"};
static char directory[] = "/tmp/iotide-fuzz-XXXXXX";
static int directory_fd = -1;

static void remove_directory(void)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(NAMES); i++)
        unlinkat(directory_fd, NAMES[i], 0);
    rmdir(directory);
}

static void write_files(const uint8_t *at, const uint8_t *end)
{
    for (size_t i = 0; i < IOTIDE_COUNT_OF(NAMES); i++) {
        const uint8_t *next = memmem(at, (size_t)(end - at), SEPARATOR, sizeof SEPARATOR - 1);
        ssize_t size = (next ? next : end) - at;
        int fd = openat(directory_fd, NAMES[i], O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        if (write(fd, at, (size_t)size) != size || ftruncate(fd, size) != 0 || close(fd) != 0)
            abort();
        at = next ? next + sizeof SEPARATOR - 1 : end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (directory_fd < 0) {
        if (!mkdtemp(directory) || (directory_fd = open(directory, O_RDONLY | O_CLOEXEC)) < 0)
            abort();
        atexit(remove_directory);
    }
    write_files(data, data + size);
    struct iotide_error error;
    struct iotide_job *job = iotide_job_load(directory, &error);
    if (job)
        fuzz_use_job(job);
    iotide_job_free(job);
    return 0;
}
