/* tail.c: follows a file or pipe as `tail -F` does, and feeds new bytes to a parser. */
#include "formats/stream/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/input.h"

enum { CHUNK_SIZE = 65536 };
static const char NO_FORMAT[] = "not a trace in a format that iotide can follow";

static int open_file(struct iotide_tail *file, struct iotide_error *error)
{
    struct iotide_input *input = &file->input;
    input->fd = strcmp(input->path, "-") == 0
                    ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                    : open(input->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (input->fd < 0)
        return errno == ENOENT ? 0 : iotide_fail_errno(error, input->path, "open");
    struct stat status;
    file->is_open = true;
    file->is_pipe =
        strcmp(input->path, "-") == 0 || fstat(input->fd, &status) < 0 || !S_ISREG(status.st_mode);
    input->head_size = 0;
    return 0;
}

static void close_file(struct iotide_tail *file)
{
    if (file->is_decoding)
        iotide_decoder_close(&file->decoder);
    if (file->is_open)
        close(file->input.fd);
    file->is_open = file->is_decoding = false;
}

void iotide_tail_close(struct iotide_tail *file)
{
    close_file(file);
    iotide_parser_free(file->parser);
}

/* Leaves the parser NULL while the head is too short to recognise. The looser `resembles` tests
 * wait for a complete line. */
static int choose_parser(struct iotide_tail *file, struct iotide_error *error)
{
    const struct iotide_input *input = &file->input;
    bool is_all = file->ended || input->head_size == sizeof input->head;
    if (input->head_size == 0)
        return file->ended ? iotide_fail(error, "%s: is empty", input->path) : 0;
    const struct iotide_format *format =
        iotide_stream_format(input, is_all || input->head[input->head_size - 1] == '\n');
    if (!format)
        return is_all ? iotide_fail_at(error, input->path, 0, NO_FORMAT) : 0;
    if (!(file->parser = iotide_parser_new(format->parser, file->sink, input->path, error)))
        return -1;
    file->parser->complain = file->complain;
    return 0;
}

static int finish_pipe(struct iotide_tail *file, struct iotide_error *error)
{
    if (iotide_parser_finish(file->parser, error) == 0)
        return 1;
    if (file->sink->count == 0)
        return -1;
    file->complain(error);
    return 1;
}

static int read_pipe(struct iotide_tail *file, struct iotide_error *error)
{
    struct iotide_input *input = &file->input;
    if (file->ended || poll(&(struct pollfd){input->fd, POLLIN, 0}, 1, 0) <= 0)
        return 0;
    char chunk[CHUNK_SIZE], *bytes = file->parser ? chunk : (char *)input->head + input->head_size;
    ssize_t got =
        read(input->fd, bytes, file->parser ? sizeof chunk : sizeof input->head - input->head_size);
    if (got < 0)
        return errno == EAGAIN || errno == EINTR ? 0
                                                 : iotide_fail_errno(error, input->path, "read");
    file->ended = got == 0;
    if (!file->parser) {
        input->head_size += (size_t)got;
        if (input->head_size >= 3 && memcmp(input->head, "\xef\xbb\xbf", 3) == 0)
            memmove(input->head, input->head + 3, input->head_size -= 3);
        if (choose_parser(file, error) < 0)
            return -1;
        bytes = (char *)input->head;
        got = (ssize_t)input->head_size;
    }
    if (file->parser && iotide_parser_feed(file->parser, bytes, (size_t)got, error) < 0)
        return -1;
    return file->ended && file->parser ? finish_pipe(file, error) : 1;
}

static size_t read_mark(const struct iotide_tail *file, char *mark)
{
    size_t size =
        file->offset < (off_t)sizeof file->mark ? (size_t)file->offset : sizeof file->mark;
    ssize_t got = pread(file->input.fd, mark, size, file->offset - (off_t)size);
    return got > 0 ? (size_t)got : 0;
}

static bool was_rewritten(const struct iotide_tail *file)
{
    char mark[sizeof file->mark];
    return read_mark(file, mark) != file->mark_size ||
           memcmp(mark, file->mark, file->mark_size) != 0;
}

/* While the new file is empty, the writer may still be adding to the old one. */
static bool was_replaced(const struct iotide_tail *file)
{
    struct stat named, opened;
    return stat(file->input.path, &named) == 0 && named.st_size > 0 &&
           fstat(file->input.fd, &opened) == 0 &&
           (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev);
}

/* Starts again after truncation or rotation. A line parser is kept, because a rotated table may not
 * repeat its header. */
static int restart(struct iotide_tail *file)
{
    close_file(file);
    file->began_again = true;
    if (file->parser && file->parser->type->line) {
        file->parser->pending.size = 0;
        file->parser->line = 1;
    } else {
        iotide_parser_free(file->parser);
        file->parser = NULL;
    }
    return 1;
}

static int start_decoding(struct iotide_tail *file, struct iotide_error *error)
{
    const off_t least_size = 4; /* to tell gzip and byte-order marks */
    if (lseek(file->input.fd, 0, SEEK_END) < least_size)
        return 0;
    if (!file->parser &&
        (iotide_input_decode_head(&file->input, error) < 0 || choose_parser(file, error) < 0))
        return -1;
    if (!file->parser)
        return 0;
    if (iotide_decoder_open(&file->decoder, file->input.fd, file->input.path, error) < 0)
        return -1;
    file->is_decoding = true;
    file->offset = 0;
    file->mark_size = 0;
    return 0;
}

int iotide_tail_read(struct iotide_tail *file, struct iotide_error *error)
{
    if (!file->is_open && open_file(file, error) < 0)
        return -1;
    if (!file->is_open || file->is_pipe)
        return file->is_open ? read_pipe(file, error) : 0;
    if (!file->is_decoding && start_decoding(file, error) < 0)
        return -1;
    if (!file->is_decoding)
        return was_replaced(file) ? restart(file) : 0;
    if (was_rewritten(file))
        return restart(file);
    /* Check for rotation before reading, so that bytes appended to the old file just before it are
     * not missed. */
    bool replaced = was_replaced(file);
    char chunk[CHUNK_SIZE];
    gzclearerr(file->decoder.file);
    ssize_t got = iotide_decoder_read(&file->decoder, chunk, sizeof chunk, error);
    file->offset = lseek(file->input.fd, 0, SEEK_CUR);
    file->mark_size = read_mark(file, file->mark);
    if (got <= 0)
        return got == 0 && replaced ? restart(file) : (int)got;
    return iotide_parser_feed(file->parser, chunk, (size_t)got, error) < 0 ? -1 : 1;
}

int iotide_parse_message(struct iotide_sink *sink, const char *name, char *bytes, size_t size,
                         struct iotide_error *error)
{
    struct iotide_input input = {.path = name, .options = sink->options};
    input.head_size = size < sizeof input.head ? size : sizeof input.head;
    if (size > 0)
        memcpy(input.head, bytes, input.head_size);
    const struct iotide_format *format = size > 0 ? iotide_stream_format(&input, true) : NULL;
    if (!format)
        return iotide_fail(error, "%s: is in no format that iotide reads", name);
    struct iotide_parser *parser = iotide_parser_new(format->parser, sink, name, error);
    bool done = parser && iotide_parser_feed(parser, bytes, size, error) == 0 &&
                iotide_parser_finish(parser, error) == 0;
    iotide_parser_free(parser);
    return done ? 0 : -1;
}
