#include "formats/format.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output_file.h"

const struct iotide_format *iotide_format_named(const char *name)
{
    const struct iotide_format *const *format = iotide_formats;
    while (*format && strcasecmp((*format)->name, name) != 0)
        format++;
    return *format;
}

const struct iotide_format *iotide_format_for_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const struct iotide_format *const *format = iotide_formats; dot && *format; format++)
        if ((*format)->write && strcasecmp((*format)->extension, dot) == 0)
            return *format;
    return NULL;
}

/* Readers seek, so what comes through a pipe is first copied to a nameless file. */
static int spool_pipe(struct iotide_input *input, struct iotide_error *error)
{
    FILE *copy = tmpfile();
    if (!copy)
        return iotide_fail_errno(error, input->path, "make a temporary copy");
    char chunk[65536];
    ssize_t got;
    while ((got = read(input->fd, chunk, sizeof chunk)) > 0 || (got < 0 && errno == EINTR))
        if (got > 0 && fwrite(chunk, (size_t)got, 1, copy) != 1)
            break;
    int result = 0;
    if (got != 0 || fflush(copy) != 0 || dup3(fileno(copy), input->fd, O_CLOEXEC) < 0)
        result = iotide_fail_errno(error, input->path, got < 0 ? "read" : "make a temporary copy");
    fclose(copy);
    return result;
}

static int look_at(struct iotide_input *input, struct iotide_error *error)
{
    struct stat status;
    if (fstat(input->fd, &status) < 0)
        return iotide_fail_errno(error, input->path, "read");
    input->is_folder = S_ISDIR(status.st_mode);
    if (input->is_folder)
        return 0;
    if (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
        return iotide_fail(error, "%s: is a device or a terminal, not a log", input->path);
    if (!S_ISREG(status.st_mode))
        return spool_pipe(input, error) < 0 ? -1 : look_at(input, error);
    input->size = (uint64_t)status.st_size;
    ssize_t got = pread(input->fd, input->head, sizeof input->head, 0);
    if (got < 0)
        return iotide_fail_errno(error, input->path, "read");
    if (got == 0)
        return iotide_fail_at(error, input->path, 0, "the file is empty");
    input->head_size = (size_t)got;
    return 0;
}

static int read_into(struct iotide_input *input, struct iotide_job *job, struct iotide_error *error)
{
    if (look_at(input, error) < 0)
        return -1;
    for (const struct iotide_format *const *format = iotide_formats; *format; format++) {
        if ((*format)->recognises && (*format)->recognises(input)) {
            job->format = (*format)->name;
            return (*format)->read(input, job, error);
        }
    }
    if (input->is_folder)
        return iotide_fail(error, "%s: is a folder, and not one that holds a recording",
                           input->path);
    return iotide_fail_at(error, input->path, 0,
                          "not a log or trace in a format that iotide reads");
}

struct iotide_job *iotide_job_load(const char *path, struct iotide_error *error)
{
    struct iotide_input input = {.path = path};
    input.fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                      : open(path, O_RDONLY | O_CLOEXEC);
    if (input.fd < 0) {
        iotide_error_set_errno(error, path, "open");
        return NULL;
    }
    struct iotide_job *job = iotide_job_new();
    int result = job ? read_into(&input, job, error) : iotide_fail_memory(error);
    close(input.fd);
    if (result == 0)
        return job;
    iotide_job_free(job);
    return NULL;
}

int iotide_job_save(const struct iotide_job *job, const struct iotide_format *format,
                    const char *path, const struct iotide_save_options *options,
                    struct iotide_error *error)
{
    struct iotide_output_file file;
    if (iotide_output_open(&file, path, options->mode, options->replace, error) < 0)
        return -1;
    struct iotide_output output = {path, file.stream, options->tell};
    if (format->write(job, &output, error) < 0) {
        iotide_output_discard(&file);
        return -1;
    }
    return iotide_output_commit(&file, error);
}
