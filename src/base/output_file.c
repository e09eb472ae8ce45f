/* output_file.c: writes to a temporary file beside the target, then renames or links it. */
#include "base/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail_exists(struct iotide_error *error, const char *path)
{
    return iotide_fail(error, "%s: already exists; --force replaces it", path);
}

int iotide_output_open(struct iotide_output_file *file, const char *path, mode_t mode, bool replace,
                       struct iotide_error *error)
{
    *file = (struct iotide_output_file){.path = path, .replace = replace};
    if (strcmp(path, "-") == 0)
        return iotide_fail(error, "-: this cannot be written to standard output; name a file");
    struct stat status;
    if (lstat(path, &status) == 0) {
        if (!S_ISREG(status.st_mode))
            return iotide_fail(error, "%s: exists and is not a regular file", path);
        if (!replace)
            return fail_exists(error, path);
    } else if (errno != ENOENT || !*path) {
        return iotide_fail_errno(error, path, "create");
    }
    const char *slash = strrchr(path, '/');
    int directory_length = slash ? (int)(slash - path) + 1 : 0;
    if (asprintf(&file->temporary_path, "%.*s.iotide-XXXXXX", directory_length, path) < 0) {
        file->temporary_path = NULL;
        return iotide_fail_memory(error);
    }
    int fd = mkostemp(file->temporary_path, O_CLOEXEC);
    if (fd >= 0) {
        (void)fchmod(fd, mode); /* some file systems have no modes */
        file->stream = fdopen(fd, "w");
        if (file->stream)
            return 0;
        close(fd);
        unlink(file->temporary_path);
    }
    iotide_error_set_errno(error, path, "create");
    free(file->temporary_path);
    file->temporary_path = NULL;
    return -1;
}

static int move_into_place(const struct iotide_output_file *file)
{
    if (file->replace)
        return rename(file->temporary_path, file->path);
    /* link() fails atomically if the name exists, on NFS too. On a file system without hard links,
     * fall back to access() and rename(). */
    if (link(file->temporary_path, file->path) == 0) {
        unlink(file->temporary_path);
        return 0;
    }
    if (errno == EEXIST || access(file->path, F_OK) == 0) {
        errno = EEXIST;
        return -1;
    }
    return rename(file->temporary_path, file->path);
}

int iotide_output_commit(struct iotide_output_file *file, struct iotide_error *error)
{
    bool written = fflush(file->stream) == 0 && !ferror(file->stream) &&
                   (fsync(fileno(file->stream)) == 0 || errno == EINVAL);
    int cause = errno;
    if (fclose(file->stream) != 0 && written) {
        written = false;
        cause = errno;
    }
    file->stream = NULL;
    errno = cause;
    if (written && move_into_place(file) == 0) {
        free(file->temporary_path);
        file->temporary_path = NULL;
        return 0;
    }
    int result = written && errno == EEXIST ? fail_exists(error, file->path)
                                            : iotide_fail_errno(error, file->path, "write");
    iotide_output_discard(file);
    return result;
}

void iotide_output_discard(struct iotide_output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
    free(file->temporary_path);
    *file = (struct iotide_output_file){0};
}
