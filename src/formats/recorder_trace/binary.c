/* binary.c: reads the binary trace directory of Recorder 2.5, in this host's byte order. Recorder
 * is a third-party tracer, not iotide's recorder. */
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/recorder_trace/call.h"
#include "formats/recorder_trace/grammar.h"

enum { HEADER_SIZE = 40, USER_FUNCTION = 255, LARGEST_TABLE = 256 << 20, LONGEST_ARGUMENTS = 8192 };

/* A small file of the directory, read into memory and NUL-terminated. */
struct table_file {
    char path[PATH_MAX];
    char *bytes;
    size_t size;
};

struct trace_directory {
    const struct iotide_input *input;
    struct iotide_sink *sink;
    struct table_file header, calls, grammar_numbers;
    const char *functions[USER_FUNCTION + 1];
    uint32_t rank_count;
    double seconds_per_tick;
    bool ranks_share_calls;
    struct iotide_signatures signatures;
};

struct rank_reader {
    const struct trace_directory *directory;
    struct iotide_parser parser;
    struct iotide_recorder_rank rank;
    FILE *times;
    uint64_t ticks; /* at the previous call's start */
};

/* O_NONBLOCK keeps a FIFO in the directory from blocking the open. */
static FILE *open_in(const struct trace_directory *directory, const char *name, char *path,
                     struct iotide_error *error)
{
    snprintf(path, PATH_MAX, "%s/%s", directory->input->path, name);
    int fd = openat(directory->input->fd, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "rb");
    if (!stream)
        iotide_error_set_errno(error, path, "open");
    if (!stream && fd >= 0)
        close(fd);
    return stream;
}

static int read_table(const struct trace_directory *directory, const char *name,
                      struct table_file *file, struct iotide_error *error)
{
    FILE *stream = open_in(directory, name, file->path, error);
    if (!stream)
        return -1;
    struct stat status;
    int result = 0;
    free(file->bytes);
    file->bytes = NULL;
    if (fstat(fileno(stream), &status) < 0 || status.st_size > LARGEST_TABLE)
        result = iotide_fail(error, "%s: is larger than %d MiB", file->path, LARGEST_TABLE >> 20);
    else if (!(file->bytes = calloc((size_t)status.st_size + 1, 1)))
        result = iotide_fail_memory(error);
    else
        file->size = fread(file->bytes, 1, (size_t)status.st_size, stream);
    fclose(stream);
    return result;
}

static struct iotide_cursor cursor_over(const struct table_file *file)
{
    struct iotide_cursor cursor = iotide_cursor_over(file->bytes, file->size);
    cursor.big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    return cursor;
}

static int read_header(struct trace_directory *directory, struct iotide_error *error)
{
    struct table_file *file = &directory->header;
    if (read_table(directory, "recorder.mt", file, error) < 0)
        return -1;
    struct iotide_cursor cursor = cursor_over(file);
    directory->rank_count = iotide_cursor_u32(&cursor);
    iotide_cursor_u32(&cursor); /* padding */
    double start_s = iotide_cursor_f64(&cursor);
    directory->seconds_per_tick = iotide_cursor_f64(&cursor);
    iotide_cursor_u32(&cursor); /* length of a buffer */
    bool times_are_compressed = iotide_cursor_u32(&cursor);
    directory->ranks_share_calls = iotide_cursor_u32(&cursor);
    if (file->size < HEADER_SIZE || directory->rank_count > INT32_MAX ||
        !(directory->seconds_per_tick > 0))
        return iotide_fail_at(error, file->path, 0, "is not the header of a Recorder trace");
    if (times_are_compressed)
        return iotide_fail(error, "%s: the times are compressed; convert it with recorder2text",
                           directory->input->path);
    if (start_s > 0 && start_s < 9e9)
        directory->sink->job->start_unix_ns = llrint(start_s * 1e9);
    char *names = file->bytes + HEADER_SIZE;
    for (int id = 0; id < USER_FUNCTION && names; id++)
        directory->functions[id] = strsep(&names, "\n");
    return 0;
}

static int read_call(void *context, const struct iotide_signature *signature,
                     struct iotide_error *error)
{
    struct rank_reader *reader = context;
    uint32_t ticks[2];
    if (fread(ticks, sizeof ticks, 1, reader->times) != 1)
        return iotide_parser_fail(&reader->parser, error, "has fewer times than there are calls");
    long double tick_s = reader->directory->seconds_per_tick;
    struct iotide_parsed_io call = {.start_s = (long double)(reader->ticks + ticks[0]) * tick_s,
                                    .end_s = (long double)(reader->ticks + ticks[1]) * tick_s,
                                    .thread = signature->thread};
    reader->ticks += ticks[0];
    const char *function = reader->directory->functions[signature->function];
    char arguments[LONGEST_ARGUMENTS];
    size_t length = signature->length < sizeof arguments ? signature->length : 0;
    memcpy(arguments, signature->arguments, length);
    arguments[length] = '\0';
    int result =
        function ? iotide_recorder_rank_add(&reader->rank, call, function, arguments, error) : 0;
    reader->parser.offset += sizeof ticks;
    return result;
}

static int read_calls(struct trace_directory *directory, uint32_t rank,
                      const struct iotide_grammar *grammar, struct iotide_error *error)
{
    char name[32], path[PATH_MAX];
    snprintf(name, sizeof name, "%u.ts", rank);
    struct rank_reader reader = {.directory = directory,
                                 .parser = {.sink = directory->sink, .path = path}};
    if (!(reader.times = open_in(directory, name, path, error)))
        return -1;
    iotide_recorder_rank_start(&reader.rank, &reader.parser, rank);
    int result = iotide_grammar_expand(grammar, &directory->signatures, read_call, &reader, error);
    iotide_recorder_rank_free(&reader.rank);
    fclose(reader.times);
    return result;
}

static int read_signatures(struct trace_directory *directory, uint32_t rank,
                           struct iotide_error *error)
{
    char name[32];
    snprintf(name, sizeof name, "%u.cst", rank);
    iotide_signatures_free(&directory->signatures);
    if (read_table(directory, name, &directory->calls, error) < 0)
        return -1;
    return iotide_signatures_read(&directory->signatures, cursor_over(&directory->calls),
                                  directory->calls.path, error);
}

static int read_rank(struct trace_directory *directory, uint32_t rank, struct iotide_error *error)
{
    if ((rank == 0 || !directory->ranks_share_calls) && read_signatures(directory, rank, error) < 0)
        return -1;
    uint32_t number = rank;
    if (directory->ranks_share_calls) {
        struct iotide_cursor numbers = cursor_over(&directory->grammar_numbers);
        iotide_cursor_take(&numbers, (uint64_t)rank * sizeof number);
        number = iotide_cursor_u32(&numbers);
        if (numbers.overrun)
            return iotide_fail_at(error, directory->grammar_numbers.path, numbers.at,
                                  "is cut short");
    }
    char name[32];
    snprintf(name, sizeof name, "%u.cfg", number);
    struct table_file file = {0};
    struct iotide_grammar grammar = {0};
    bool done = read_table(directory, name, &file, error) == 0 &&
                iotide_grammar_read(&grammar, cursor_over(&file), file.path, error) == 0 &&
                read_calls(directory, rank, &grammar, error) == 0;
    iotide_grammar_free(&grammar);
    free(file.bytes);
    return done ? 0 : -1;
}

/* Leaves `version` empty if there is no such file. */
static bool has_known_version(const struct iotide_input *input, char *version, size_t size)
{
    int fd = openat(input->fd, "VERSION", O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t got = fd < 0 ? 0 : read(fd, version, size - 1);
    if (fd >= 0)
        close(fd);
    version[got > 0 ? got : 0] = '\0';
    version[strcspn(version, "\r\n")] = '\0';
    return strncmp(version, "2.5.", 4) == 0;
}

static int read_directory(struct trace_directory *directory, struct iotide_error *error)
{
    char version[32];
    if (!has_known_version(directory->input, version, sizeof version))
        return iotide_fail(error,
                           "%s: is from Recorder version '%s', and iotide reads the binary form "
                           "of 2.5 only; convert it with recorder2text",
                           directory->input->path, version);
    if (read_header(directory, error) < 0 ||
        (directory->ranks_share_calls &&
         read_table(directory, "ug.mt", &directory->grammar_numbers, error) < 0))
        return -1;
    for (uint32_t rank = 0; rank < directory->rank_count; rank++)
        if (read_rank(directory, rank, error) < 0)
            return -1;
    return 0;
}

static int gather(const struct iotide_input *input, struct iotide_sink *sink,
                  struct iotide_error *error)
{
    struct trace_directory directory = {.input = input, .sink = sink};
    int result = read_directory(&directory, error);
    iotide_signatures_free(&directory.signatures);
    free(directory.header.bytes);
    free(directory.calls.bytes);
    free(directory.grammar_numbers.bytes);
    return result;
}

/* A trace from another version is declined if it has a text form, which the loader's search of the
 * directory then finds. */
static bool recognises(const struct iotide_input *input)
{
    char version[32];
    return input->is_directory && faccessat(input->fd, "recorder.mt", F_OK, 0) == 0 &&
           (has_known_version(input, version, sizeof version) ||
            faccessat(input->fd, "_text", F_OK, 0) != 0);
}

const struct iotide_format iotide_format_recorder_binary = {
    .name = "recorder", .extension = "", .recognises = recognises, .gather = gather};
