/* stream.c: the producer thread of a stream, and the callbacks of the Arrow C stream interface. */
#include "api/stream.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/safe_text.h"

enum { USUAL_ROWS = 1 << 16, USUAL_CELLS = 1 << 21 };

struct arrow_stream {
    struct iotide_batch batch; /* first, for end_row(); the thread's alone, but for its fields */
    struct iotide_table_request request;
    iotide_table_source *source;
    struct iotide_log *log;
    pthread_t writer;
    pid_t writer_pid; /* 0 until it starts */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct ArrowArray ready; /* none if its release is NULL */
    bool finished, failed, abandoned;

    char message[sizeof(struct iotide_log_error)];
};

/* Waits until the consumer has taken the batch, or has released the stream. */
static int publish_batch(struct arrow_stream *stream)
{
    struct ArrowArray array;
    if (iotide_batch_export(&stream->batch, &array) < 0)
        return -1;
    pthread_mutex_lock(&stream->lock);
    stream->ready = array;
    pthread_cond_broadcast(&stream->changed);
    while (stream->ready.release && !stream->abandoned)
        pthread_cond_wait(&stream->changed, &stream->lock);
    bool abandoned = stream->abandoned;
    pthread_mutex_unlock(&stream->lock);
    return abandoned ? iotide_fail(&stream->request.error, "the stream was released") : 0;
}

static int end_row(struct iotide_table_writer *table)
{
    struct arrow_stream *stream = (struct arrow_stream *)table;
    bool is_header = !table->row_count;
    if (is_header || iotide_batch_next_row(&stream->batch))
        return 0;
    return publish_batch(stream) < 0 ? -1 : iotide_batch_start(&stream->batch);
}

static void *write_rows(void *opaque)
{
    struct arrow_stream *stream = opaque;
    locale_t locale = iotide_locale_enter();
    bool failed = iotide_batch_start(&stream->batch) < 0 || stream->source(&stream->request) < 0 ||
                  (stream->batch.table.row_count && publish_batch(stream) < 0);
    iotide_batch_clear(&stream->batch);
    iotide_locale_leave(locale);
    pthread_mutex_lock(&stream->lock);
    stream->finished = true;
    stream->failed = failed;
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

/* The thread blocks all signals, so that the program's handlers never run on it. */
static int start_writer(struct arrow_stream *stream)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(&stream->writer, NULL, write_rows, stream);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    stream->writer_pid = code ? 0 : getpid();
    return code;
}

static int fail(struct arrow_stream *stream, int code, const char *message)
{
    iotide_safe_copy(stream->message, sizeof stream->message, message);
    return code;
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *out)
{
    struct arrow_stream *stream = self->private_data;
    if (!stream->writer_pid && start_writer(stream))
        return fail(stream, EAGAIN, "cannot start a thread");
    if (stream->writer_pid != getpid())
        return fail(stream, EINVAL, "the table was begun before a fork; ask for it again");
    pthread_mutex_lock(&stream->lock);
    while (!stream->ready.release && !stream->finished)
        pthread_cond_wait(&stream->changed, &stream->lock);
    *out = stream->ready;
    stream->ready = (struct ArrowArray){0};
    bool failed = stream->failed;
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    return failed ? fail(stream, EIO, stream->request.error.message) : 0;
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *out)
{
    struct arrow_stream *stream = self->private_data;
    return iotide_batch_export_schema(&stream->batch, out) < 0
               ? fail(stream, ENOMEM, "out of memory")
               : 0;
}

static const char *get_last_error(struct ArrowArrayStream *self)
{
    struct arrow_stream *stream = self->private_data;
    return *stream->message ? stream->message : NULL;
}

static void release(struct ArrowArrayStream *self)
{
    struct arrow_stream *stream = self->private_data;
    self->release = NULL;
    if (stream->writer_pid) {
        /* A fork child has no writer thread, and the lock and batch may be in mid-update: leak
         * them. */
        if (stream->writer_pid != getpid())
            return;
        pthread_mutex_lock(&stream->lock);
        stream->abandoned = true;
        pthread_cond_broadcast(&stream->changed);
        pthread_mutex_unlock(&stream->lock);
        pthread_join(stream->writer, NULL);
    }
    if (stream->ready.release)
        stream->ready.release(&stream->ready);
    iotide_log_free(stream->log);
    free(stream->batch.fields.items);
    free(stream);
}

int iotide_stream_export(struct iotide_log *log, iotide_table_source *source,
                         enum iotide_layer layer, size_t batch_rows, struct ArrowArrayStream *out,
                         struct iotide_error *error)
{
    struct arrow_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return iotide_fail_memory(error);
    *stream = (struct arrow_stream){
        .batch = iotide_batch_new(end_row),
        .request = {.table = &stream->batch.table, .job = log->job, .layer = layer},
        .source = source,
        .log = log,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER};
    log->users++;
    iotide_error_set(&stream->request.error, "out of memory");
    struct ArrowArrayStream made = {get_schema, get_next, get_last_error, release, stream};
    if (source(&stream->request) < 0 || stream->batch.failed) {
        iotide_error_set(error, "%s: %s", log->name, stream->request.error.message);
        release(&made);
        return -1;
    }
    size_t fitting = USUAL_CELLS / stream->batch.fields.count + 1;
    stream->batch.most_rows = batch_rows ? batch_rows : fitting < USUAL_ROWS ? fitting : USUAL_ROWS;
    *out = made;
    return 0;
}
