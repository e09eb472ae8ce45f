/* pool.c: the parent's side of the readers: queues paths, polls their sockets, and replaces a
 * reader that dies or exceeds the timeout. reader.h gives the protocol. */
#include "fleet/index/pool.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "fleet/index/reader.h"

/* WINDOW paths are queued for each reader, enough to keep it busy while the parent commits. */
enum { WINDOW = 256, CHUNK = 64 * 1024, TICK_MS = 200 };

struct reader_task {
    char *path;
    struct iotide_stamp stamp;
};

struct pool_reader {
    pid_t pid; /* 0 if it is not running */
    int socket;
    struct reader_task tasks[WINDOW]; /* a ring, oldest first */
    size_t first, count, asked;       /* the first `asked` have been put in `requests` */
    uint64_t answered;
    struct iotide_buffer requests, replies;
};

struct iotide_pool {
    struct iotide_pool_plan plan;
    struct pool_reader *readers;
    struct iotide_reader_status *statuses;
    struct pollfd *polls;
};

struct iotide_pool *iotide_pool_new(const struct iotide_pool_plan *plan)
{
    struct iotide_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    *pool = (struct iotide_pool){*plan, calloc(plan->readers, sizeof *pool->readers),
                                 mmap(NULL, plan->readers * sizeof *pool->statuses,
                                      PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                                 calloc(plan->readers, sizeof *pool->polls)};
    if (pool->readers && pool->statuses != MAP_FAILED && pool->polls)
        return pool;
    iotide_pool_free(pool);
    return NULL;
}

static struct reader_task *task_at(struct pool_reader *reader, size_t position)
{
    return &reader->tasks[(reader->first + position) % WINDOW];
}

static struct iotide_reader_status *status_of(struct iotide_pool *pool,
                                              const struct pool_reader *reader)
{
    return &pool->statuses[reader - pool->readers];
}

/* The child closes the descriptors that it inherits, so that a reader stuck in a dead file
 * system cannot keep the database's lock after the parent has exited. */
static int start(struct iotide_pool *pool, struct pool_reader *reader, struct iotide_error *error)
{
    struct iotide_reader_status *status = status_of(pool, reader);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return iotide_fail(error, "cannot start a reader: %s", strerror(errno));
    status->finished = reader->answered = 0;
    status->reading_since = 0;
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent)
            _exit(1);
        for (int fd = STDERR_FILENO + 1; fd < ends[1]; fd++)
            close(fd);
        iotide_reader_serve(ends[1], status);
    }
    int result = child < 0 ? iotide_fail(error, "cannot start a reader: %s", strerror(errno)) : 0;
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    reader->pid = child < 0 ? 0 : child;
    reader->socket = ends[0];
    return result;
}

/* Kills the reader and returns its wait status. A reader stuck in a dead file system ignores
 * SIGKILL, so with `may_be_stuck` the wait is limited to 0.2 s. */
static int stop(struct pool_reader *reader, bool may_be_stuck)
{
    int ending = 0;
    kill(reader->pid, SIGKILL);
    for (int tries = 0;
         waitpid(reader->pid, &ending, may_be_stuck ? WNOHANG : 0) == 0 && tries < 100; tries++)
        usleep(2000);
    close(reader->socket);
    reader->pid = 0;
    reader->asked = reader->requests.size = reader->replies.size = 0;
    return ending;
}

/* Passes the result of the task at `position` to the plan's `take`, and removes it from the
 * ring. */
static int finish(struct iotide_pool *pool, struct pool_reader *reader, size_t position,
                  struct iotide_log_entry *log, struct iotide_error *error)
{
    struct reader_task task = *task_at(reader, position);
    for (; position > 0; position--)
        *task_at(reader, position) = *task_at(reader, position - 1);
    reader->first++;
    reader->count--;
    log->path = task.path;
    log->stamp = task.stamp;
    int result = pool->plan.take(pool->plan.context, log, error);
    free(task.path);
    return result;
}

/* Stops a dead or stalled reader, and marks the log that it was reading as unreadable. Its other
 * tasks stay queued, and are sent again to the next process. */
static int replace(struct iotide_pool *pool, struct pool_reader *reader, bool is_stalled,
                   struct iotide_error *error)
{
    int ending = stop(reader, is_stalled);
    size_t position = status_of(pool, reader)->finished - reader->answered;
    char problem[96];
    if (!reader->count)
        return 0;
    position = position < reader->count ? position : reader->count - 1;
    if (is_stalled)
        snprintf(problem, sizeof problem, "was not read within %g s (see --timeout)",
                 pool->plan.timeout_s);
    else
        snprintf(problem, sizeof problem, "its reader died (%s)",
                 WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "out of memory");
    struct iotide_log_entry log = {.state = IOTIDE_LOG_UNREADABLE, .problem = problem};
    return finish(pool, reader, position, &log, error);
}

static int send_requests(struct iotide_pool *pool, struct pool_reader *reader,
                         struct iotide_error *error)
{
    struct iotide_buffer *requests = &reader->requests;
    if (reader->count && !reader->pid && start(pool, reader, error) < 0)
        return -1;
    for (; reader->asked < reader->count; reader->asked++) {
        const char *path = task_at(reader, reader->asked)->path;
        iotide_buffer_add(requests, path, strlen(path) + 1);
    }
    if (requests->failed)
        return iotide_fail_memory(error);
    ssize_t sent = requests->size ? send(reader->socket, requests->bytes, requests->size,
                                         MSG_DONTWAIT | MSG_NOSIGNAL)
                                  : 0;
    if (sent > 0)
        memmove(requests->bytes, requests->bytes + sent, requests->size -= (size_t)sent);
    return 0;
}

static int take_replies(struct iotide_pool *pool, struct pool_reader *reader,
                        struct iotide_error *error)
{
    struct iotide_buffer *replies = &reader->replies;
    uint8_t *room = iotide_buffer_extend(replies, CHUNK);
    if (!room)
        return iotide_fail_memory(error);
    ssize_t got = recv(reader->socket, room, CHUNK, MSG_DONTWAIT);
    replies->size -= CHUNK - (got > 0 ? (size_t)got : 0);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR))
        return replace(pool, reader, false, error);
    size_t at = 0;
    for (struct iotide_reply reply; replies->size - at >= sizeof reply && reader->asked;) {
        memcpy(&reply, replies->bytes + at, sizeof reply);
        if (replies->size - at - sizeof reply < reply.size)
            break;
        const char *bytes = (const char *)replies->bytes + at + sizeof reply;
        struct iotide_log_entry log = {.state = reply.state,
                                       .problem = reply.state == IOTIDE_LOG_INDEXED ? NULL : bytes,
                                       .rows = bytes,
                                       .rows_size = reply.size};
        at += sizeof reply + reply.size;
        reader->asked--;
        reader->answered++;
        if (finish(pool, reader, 0, &log, error) < 0)
            return -1;
    }
    memmove(replies->bytes, replies->bytes + at, replies->size -= at);
    return 0;
}

static int exchange(struct iotide_pool *pool, int wait_ms, struct iotide_error *error)
{
    for (size_t i = 0; i < pool->plan.readers; i++) {
        struct pool_reader *reader = &pool->readers[i];
        if (send_requests(pool, reader, error) < 0)
            return -1;
        pool->polls[i] = (struct pollfd){reader->pid ? reader->socket : -1,
                                         POLLIN | (reader->requests.size ? POLLOUT : 0), 0};
    }
    poll(pool->polls, pool->plan.readers, wait_ms);
    for (size_t i = 0; i < pool->plan.readers; i++) {
        struct pool_reader *reader = &pool->readers[i];
        double since = reader->pid ? pool->statuses[i].reading_since : 0;
        int result = 0;
        if (pool->polls[i].revents & ~POLLOUT)
            result = take_replies(pool, reader, error);
        else if (since > 0 && iotide_now_s() - since > pool->plan.timeout_s)
            result = replace(pool, reader, true, error);
        if (result < 0)
            return -1;
    }
    return pool->plan.tick(pool->plan.context, error);
}

static struct pool_reader *extreme_reader(struct iotide_pool *pool, bool busiest)
{
    struct pool_reader *found = pool->readers;
    for (struct pool_reader *reader = found; reader < pool->readers + pool->plan.readers; reader++)
        if (busiest ? reader->count > found->count : reader->count < found->count)
            found = reader;
    return found;
}

int iotide_pool_add(struct iotide_pool *pool, const char *path, struct iotide_stamp stamp,
                    struct iotide_error *error)
{
    struct pool_reader *reader;
    while ((reader = extreme_reader(pool, false))->count == WINDOW)
        if (exchange(pool, TICK_MS, error) < 0)
            return -1;
    char *copy = strdup(path);
    if (!copy)
        return iotide_fail_memory(error);
    *task_at(reader, reader->count++) = (struct reader_task){copy, stamp};
    return 0;
}

int iotide_pool_collect(struct iotide_pool *pool, bool all, struct iotide_error *error)
{
    int result = exchange(pool, 0, error);
    while (result == 0 && all && extreme_reader(pool, true)->count)
        result = exchange(pool, TICK_MS, error);
    return result;
}

void iotide_pool_free(struct iotide_pool *pool)
{
    for (size_t i = 0; pool && pool->readers && i < pool->plan.readers; i++) {
        struct pool_reader *reader = &pool->readers[i];
        if (reader->pid)
            stop(reader, reader->count > 0);
        while (reader->count)
            free(task_at(reader, --reader->count)->path);
        iotide_buffer_free(&reader->requests);
        iotide_buffer_free(&reader->replies);
    }
    if (!pool)
        return;
    if (pool->statuses != MAP_FAILED)
        munmap(pool->statuses, pool->plan.readers * sizeof *pool->statuses);
    free(pool->readers);
    free(pool->polls);
    free(pool);
}
