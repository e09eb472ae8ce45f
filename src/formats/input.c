/* input.c: opens an input, and copies a pipe or a gzip file to a seekable temporary file. */
#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/spill.h"
#include "formats/document/document.h"
#include "formats/load.h"
#include "formats/stream/decoder.h"

enum { CHUNK_SIZE = 65536, LONGEST_UNBROKEN = 64 << 20 };

typedef ssize_t chunk_source(void *source, char *chunk, size_t size, struct iotide_error *error);

/* A pipe is copied whole before any reader sees it, so a line without end must be refused here, or
 * it would fill the disk. */
struct pipe_source {
    struct iotide_input *input;
    bool is_identified;
    size_t longest;    /* bytes between two breaks; 0 for no limit */
    bool commas_break; /* as in JSON, which may be one long line */
    size_t unbroken;
    uint64_t line;
};

static void choose_limit(struct pipe_source *source)
{
    static const struct iotide_load_options DEFAULTS;
    struct iotide_input input = *source->input;
    input.options = input.options ? input.options : &DEFAULTS;
    const struct iotide_format *format = iotide_job_format(&input);
    format = format ? format : iotide_stream_format(&input, false);
    source->is_identified = true;
    source->longest = !format          ? 0
                      : format->parser ? format->parser->longest_line
                                       : format->longest_line;
    source->commas_break = !source->longest && (!format || iotide_head_is_json(&input));
    if (source->commas_break)
        source->longest = LONGEST_UNBROKEN;
}

static ssize_t from_pipe(void *context, char *chunk, size_t size, struct iotide_error *error)
{
    struct pipe_source *source = context;
    struct iotide_input *input = source->input;
    ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, chunk, size));
    if (got < 0)
        return iotide_fail_errno(error, input->path, "read");
    for (ssize_t at = 0; at < got && input->head_size < sizeof input->head; at++)
        input->head[input->head_size++] = (uint8_t)chunk[at];
    if (!source->is_identified && input->head_size == sizeof input->head)
        choose_limit(source);
    for (ssize_t at = 0; at < got && (source->longest || !source->is_identified); at++) {
        bool breaks =
            chunk[at] == '\n' || chunk[at] == '\r' || (source->commas_break && chunk[at] == ',');
        source->line += chunk[at] == '\n';
        source->unbroken = breaks ? 0 : source->unbroken + 1;
        if (source->is_identified && source->unbroken > source->longest)
            return iotide_fail(error, "%s: line %" PRIu64 ": is longer than %zu MiB", input->path,
                               source->line, source->longest >> 20);
    }
    return got;
}

static ssize_t from_decoder(void *decoder, char *chunk, size_t size, struct iotide_error *error)
{
    return iotide_decoder_read(decoder, chunk, size, error);
}

/* Readers seek, so data from a pipe or from gzip is first copied to an unlinked temporary file. */
static int replace_by_copy(struct iotide_input *input, chunk_source *next, void *source,
                           struct iotide_error *error)
{
    int copy = iotide_temporary_file(error);
    if (copy < 0)
        return -1;
    char chunk[CHUNK_SIZE];
    ssize_t got;
    do
        got = next(source, chunk, sizeof chunk, error);
    while (got > 0 && iotide_temporary_write(copy, chunk, (size_t)got, error) == 0);
    close(got == 0 ? input->fd : copy);
    if (got != 0)
        return -1;
    input->fd = copy;
    return 0;
}

static int read_head(struct iotide_input *input, struct iotide_error *error)
{
    struct stat status;
    if (fstat(input->fd, &status) < 0)
        return iotide_fail_errno(error, input->path, "read");
    input->is_directory = S_ISDIR(status.st_mode);
    if (input->is_directory)
        return 0;
    if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
        return iotide_fail(error, "%s: is a device or a terminal, not a log", input->path);
    if (!S_ISREG(status.st_mode)) {
        struct pipe_source source = {input, .line = 1};
        input->head_size = 0;
        return replace_by_copy(input, from_pipe, &source, error) < 0 ? -1 : read_head(input, error);
    }
    input->size = (uint64_t)status.st_size;
    ssize_t got = pread(input->fd, input->head, sizeof input->head, 0);
    if (got < 0)
        return iotide_fail_errno(error, input->path, "read");
    input->head_size = (size_t)got;
    return 0;
}

int iotide_input_open(struct iotide_input *input, struct iotide_error *error)
{
    input->fd = strcmp(input->path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(input->path, O_RDONLY | O_CLOEXEC);
    if (input->fd < 0)
        return iotide_fail_errno(error, input->path, "open");
    if (read_head(input, error) == 0)
        return 0;
    close(input->fd);
    return -1;
}

int iotide_input_decode_head(struct iotide_input *input, struct iotide_error *error)
{
    struct iotide_decoder decoder;
    if (iotide_decoder_open(&decoder, input->fd, input->path, error) < 0)
        return -1;
    ssize_t got = iotide_decoder_read(&decoder, (char *)input->head, sizeof input->head, error);
    iotide_decoder_close(&decoder);
    input->head_size = got > 0 ? (size_t)got : 0;
    return got < 0 ? -1 : 0;
}

int iotide_input_unpack(struct iotide_input *input, struct iotide_error *error)
{
    const struct iotide_format *format = iotide_job_format(input);
    if (format && format->decodes)
        return 0;
    struct iotide_decoder decoder;
    if (iotide_decoder_open(&decoder, input->fd, input->path, error) < 0)
        return -1;
    int result = replace_by_copy(input, from_decoder, &decoder, error);
    if (result == 0 && decoder.cut_short)
        result = iotide_fail(error, "%s: the gzip data is cut short", input->path);
    iotide_decoder_close(&decoder);
    return result < 0 ? -1 : read_head(input, error);
}

bool iotide_input_is_database(const struct iotide_input *input)
{
    static const char MAGIC[] = "SQLite format 3";
    return input->head_size >= sizeof MAGIC && memcmp(input->head, MAGIC, sizeof MAGIC) == 0;
}

bool iotide_is_database(const char *path)
{
    struct stat status;
    struct iotide_error ignored;
    struct iotide_input input = {.path = path};
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        iotide_input_open(&input, &ignored) < 0)
        return false;
    close(input.fd);
    return iotide_input_is_database(&input);
}
