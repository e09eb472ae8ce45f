/* parallel_reads.c: a small I/O library whose reads do not block and may be split over threads.
 * One write, two reads and two split reads show as 5 operations, not as 11 system calls.
 *
 *   cc parallel_reads.c -pthread $(pkg-config --cflags --libs iotide)
 */
#include <errno.h>
#include <fcntl.h>
#include <iotide.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PARTS = 4, FILE_SIZE = 800 };

struct file {
    const char *path;
    int fd;
};

struct part {
    struct request *request;
    char *data;
    size_t size;
    off_t offset;
    pthread_t thread;
};

struct request {
    const struct file *file;
    struct iotide_io_operation *operation;
    struct part parts[MOST_PARTS];
    size_t part_count;
    atomic_size_t unfinished, bytes;
    atomic_int error;
};

static void check(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "parallel_reads: %s\n", what);
        exit(1);
    }
}

static void *read_part(void *argument)
{
    struct part *part = argument;
    struct request *request = part->request;

    iotide_operation_enter(request->operation);
    ssize_t got = pread(request->file->fd, part->data, part->size, part->offset);
    iotide_operation_leave(request->operation);

    if (got < 0)
        request->error = errno;
    else
        request->bytes += (size_t)got;
    /* The operation ends with its last part, however much later the caller asks. */
    if (--request->unfinished == 0)
        iotide_operation_end(request->operation, request->bytes, request->error);
    return NULL;
}

static void start_read(struct request *request, const struct file *file, char *data, size_t size,
                       off_t offset, size_t part_count)
{
    *request = (struct request){.file = file, .part_count = part_count, .unfinished = part_count};
    request->operation =
        iotide_operation_begin(IOTIDE_BACKEND_POSIX, IOTIDE_READ, file->path, offset, size);
    for (size_t i = 0; i < part_count; i++) {
        size_t start = size * i / part_count, end = size * (i + 1) / part_count;
        struct part *part = &request->parts[i];
        *part = (struct part){request, data + start, end - start, offset + (off_t)start, 0};
        check(pthread_create(&part->thread, NULL, read_part, part) == 0, "cannot start a thread");
    }
}

static size_t finish_read(struct request *request)
{
    for (size_t i = 0; i < request->part_count; i++)
        pthread_join(request->parts[i].thread, NULL);
    return request->bytes;
}

int main(void)
{
    struct iotide_monitor *monitor;
    struct iotide_reason reason;
    check(iotide_monitor_create(NULL, &monitor, &reason) == 0, reason.text);

    char written[FILE_SIZE], copies[3][FILE_SIZE];
    for (size_t i = 0; i < FILE_SIZE; i++)
        written[i] = (char)i;
    struct file file = {"parallel_reads.dat", -1};
    file.fd = open(file.path, O_RDWR | O_CREAT | O_TRUNC, 0666);
    /* A plain call needs no help to be counted. */
    check(pwrite(file.fd, written, FILE_SIZE, 0) == FILE_SIZE, "cannot write");

    struct request requests[4];
    start_read(&requests[0], &file, copies[0], FILE_SIZE, 0, 1);
    start_read(&requests[1], &file, copies[1], FILE_SIZE, 0, 1);
    start_read(&requests[2], &file, copies[2], FILE_SIZE / 2, 0, MOST_PARTS);
    start_read(&requests[3], &file, copies[2] + FILE_SIZE / 2, FILE_SIZE / 2, FILE_SIZE / 2,
               MOST_PARTS);
    size_t bytes = 0;
    for (size_t i = 0; i < 4; i++)
        bytes += finish_read(&requests[i]);
    for (size_t i = 0; i < 3; i++)
        check(bytes == sizeof copies && memcmp(copies[i], written, FILE_SIZE) == 0, "wrong data");
    close(file.fd);
    unlink(file.path);

    struct iotide_io_summary summary;
    char text[IOTIDE_TEXT_SIZE];
    iotide_monitor_get(monitor, &summary);
    iotide_io_summary_report(&summary, IOTIDE_REPORT_ALL_ROWS, text, sizeof text);
    fputs(text, stdout);
    iotide_monitor_destroy(monitor);
    return 0;
}
