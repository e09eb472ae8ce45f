/* reader.c: the reader process's loop; see reader.h. It runs after fork(), and leaves by _exit()
 * so that the parent's stdio buffers are not flushed twice. */
#include "fleet/index/reader.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fixed_text.h"
#include "fleet/index/store.h"
#include "fleet/rows.h"
#include "formats/format.h"

enum { BATCH = 16, KEPT_HEAP = 32 << 20 };
static const double LONGEST_SILENCE_S = 0.1;

static const char *without_path(const char *message, const char *path)
{
    const char *rest = iotide_starts_with(message, path) ? message + strlen(path) : "";
    return iotide_starts_with(rest, ": ") ? rest + 2 : message;
}

/* Whether the error lies with this machine or this build and not with the log, so that a later
 * pass should try again. */
static bool is_transient(const char *problem)
{
    return iotide_starts_with(problem, "cannot ") || strstr(problem, "out of memory") ||
           strstr(problem, "newer iotide") || strstr(problem, "built without");
}

static void read_log(const char *path, struct iotide_buffer *replies)
{
    struct iotide_reply reply = {IOTIDE_LOG_INDEXED, 0};
    struct iotide_error error;
    size_t start = replies->size;
    iotide_buffer_add(replies, &reply, sizeof reply);
    struct iotide_job *job = iotide_job_load(path, &error);
    if (!job || iotide_job_rows_of(job, replies) < 0) {
        const char *problem = job ? "out of memory" : without_path(error.message, path);
        reply.state = is_transient(problem) ? IOTIDE_LOG_UNREADABLE : IOTIDE_LOG_DAMAGED;
        replies->size = start + sizeof reply;
        iotide_buffer_add(replies, problem, strlen(problem) + 1);
    }
    if (replies->failed)
        _exit(1);
    reply.size = (uint32_t)(replies->size - start - sizeof reply);
    memcpy(replies->bytes + start, &reply, sizeof reply);
    iotide_job_free(job);
}

static void flush(int socket, struct iotide_buffer *replies)
{
    for (size_t done = 0; done < replies->size;) {
        ssize_t sent =
            TEMP_FAILURE_RETRY(write(socket, replies->bytes + done, replies->size - done));
        if (sent <= 0)
            _exit(1);
        done += (size_t)sent;
    }
    replies->size = 0;
}

_Noreturn void iotide_reader_serve(int socket, struct iotide_reader_status *status)
{
#ifdef M_TRIM_THRESHOLD
    /* Keep freed heap: returning it to the kernel would fault it in again for each log. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP / 8);
#endif
    struct iotide_buffer replies = {0};
    char paths[4 * PATH_MAX];
    for (size_t held = 0;;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(socket, paths + held, sizeof paths - held));
        if (got <= 0)
            _exit(0);
        held += (size_t)got;
        char *path = paths;
        double flushed_at = iotide_now_s();
        for (char *end; (end = memchr(path, 0, held));
             held -= (size_t)(end + 1 - path), path = end + 1) {
            double now = iotide_now_s();
            if (status->finished % BATCH == 0 || now - flushed_at > LONGEST_SILENCE_S) {
                flush(socket, &replies);
                flushed_at = now = iotide_now_s();
            }
            status->reading_since = now;
            read_log(path, &replies);
            status->reading_since = 0;
            status->finished++;
        }
        flush(socket, &replies);
        memmove(paths, path, held);
    }
}
