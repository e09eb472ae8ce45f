#include "api/stream.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/safe_text.h"

enum { USUAL_ROWS = 1 << 16, USUAL_CELLS = 1 << 21 };

struct stream {
    struct iotide_sheet sheet; /* first, and the writer's alone while it runs */
    const struct iotide_sheet_type *type;
    struct iotide_log *log;
    size_t batch_rows;
    pthread_t writer;
    pid_t writer_pid; /* 0 until it starts */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct ArrowArray ready; /* none if its release is NULL */
    bool finished, failed, abandoned;

    char message[sizeof(struct iotide_log_error)];
};

int iotide_sheet_add_headings(struct iotide_sheet *sheet, const struct iotide_heading *headings,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct iotide_heading *heading = iotide_push(&sheet->headings);
        if (!heading)
            return iotide_fail_memory(&sheet->error);
        *heading = headings[i];
    }
    return 0;
}

static int start_batch(struct stream *stream)
{
    struct iotide_sheet *sheet = &stream->sheet;
    iotide_batch_free(&sheet->batch);
    return iotide_batch_start(&sheet->batch, sheet->headings.items, sheet->headings.count,
                              stream->batch_rows) < 0
               ? iotide_fail_memory(&sheet->error)
               : 0;
}

static int hand_over(struct stream *stream)
{
    struct ArrowArray array;
    if (iotide_batch_export(&stream->sheet.batch, &array) < 0)
        return iotide_fail_memory(&stream->sheet.error);
    pthread_mutex_lock(&stream->lock);
    stream->ready = array;
    pthread_cond_broadcast(&stream->changed);
    while (stream->ready.release && !stream->abandoned)
        pthread_cond_wait(&stream->changed, &stream->lock);
    bool abandoned = stream->abandoned;
    pthread_mutex_unlock(&stream->lock);
    return abandoned ? iotide_fail(&stream->sheet.error, "the stream was released") : 0;
}

int iotide_sheet_pass_batch(struct iotide_sheet *sheet)
{
    struct stream *stream = (struct stream *)sheet;
    return hand_over(stream) < 0 ? -1 : start_batch(stream);
}

static void *write_rows(void *opaque)
{
    struct stream *stream = opaque;
    locale_t locale = iotide_locale_enter();
    bool failed = start_batch(stream) < 0 || stream->type->add_rows(&stream->sheet) < 0 ||
                  (stream->sheet.batch.row_count && hand_over(stream) < 0);
    iotide_batch_free(&stream->sheet.batch);
    iotide_locale_leave(locale);
    pthread_mutex_lock(&stream->lock);
    stream->finished = true;
    stream->failed = failed;
    pthread_cond_broadcast(&stream->changed);
    pthread_mutex_unlock(&stream->lock);
    return NULL;
}

/* The program's signals are for its own threads. */
static int start_writer(struct stream *stream)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int code = pthread_create(&stream->writer, NULL, write_rows, stream);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    stream->writer_pid = code ? 0 : getpid();
    return code;
}

static int fail(struct stream *stream, int code, const char *message)
{
    iotide_safe_copy(stream->message, sizeof stream->message, message);
    return code;
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *out)
{
    struct stream *stream = self->private_data;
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
    return failed ? fail(stream, EIO, stream->sheet.error.message) : 0;
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *out)
{
    struct stream *stream = self->private_data;
    return iotide_schema_export(stream->sheet.headings.items, stream->sheet.headings.count, out) < 0
               ? fail(stream, ENOMEM, "out of memory")
               : 0;
}

static const char *get_last_error(struct ArrowArrayStream *self)
{
    struct stream *stream = self->private_data;
    return *stream->message ? stream->message : NULL;
}

static void release(struct ArrowArrayStream *self)
{
    struct stream *stream = self->private_data;
    self->release = NULL;
    if (stream->writer_pid) {
        /* A fork child lacks the writer, which may have been in the middle of anything. */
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
    free(stream->sheet.headings.items);
    free(stream);
}

int iotide_stream_export(struct iotide_log *log, const struct iotide_sheet_type *type,
                         enum iotide_layer layer, size_t batch_rows, struct ArrowArrayStream *out,
                         struct iotide_error *error)
{
    struct stream *stream = malloc(sizeof *stream);
    if (!stream)
        return iotide_fail_memory(error);
    *stream = (struct stream){.sheet = {.job = log->job, .layer = layer},
                              .type = type,
                              .log = log,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    log->users++;
    struct ArrowArrayStream made = {get_schema, get_next, get_last_error, release, stream};
    if (type->add_headings(&stream->sheet) < 0) {
        iotide_error_set(error, "%s: %s", log->name, stream->sheet.error.message);
        release(&made);
        return -1;
    }
    size_t fitting = USUAL_CELLS / stream->sheet.headings.count + 1;
    stream->batch_rows = batch_rows ? batch_rows : fitting < USUAL_ROWS ? fitting : USUAL_ROWS;
    *out = made;
    return 0;
}
