/* rescue.c: copies a removed recording from memory back into the spool. */
#include "spool/rescue.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "spool/files.h"
#include "spool/private_directory.h"

bool iotide_recording_was_removed(const struct iotide_recording *recording)
{
    char header[IOTIDE_RECORDING_ENTRY_PATH_SIZE];
    struct stat status;
    iotide_join(header, sizeof header, recording->path, IOTIDE_RECORDING_HEADER);
    if (recording->closed || iotide_sys_lstat(header, &status) != -ENOENT)
        return false;
    return iotide_directory_id(iotide_setting_text(&recording->settings, IOTIDE_SETTING_SPOOL)) ==
           recording->spool_parent_id;
}

/* Headers and journals begin with a magic number. It is written last, so that a kill leaves a file
 * that readers take for unfinished. */
bool iotide_rescue_file(const char *path, const char *name, const void *bytes, size_t size)
{
    const size_t magic = sizeof(uint64_t);
    int fd = size >= magic && size <= iotide_sys_limit(RLIMIT_FSIZE)
                 ? iotide_open_in(path, name, O_WRONLY | O_CREAT)
                 : -1;
    if (fd < 0)
        return false;
    bool is_written = iotide_write_at(fd, (const char *)bytes + magic, size - magic, magic) &&
                      iotide_write_at(fd, bytes, magic, 0);
    iotide_sys_close(fd);
    return is_written;
}

int iotide_rescue_header(const struct iotide_recording *recording,
                         char path[IOTIDE_SPOOL_PATH_SIZE])
{
    iotide_join(path, IOTIDE_SPOOL_PATH_SIZE, recording->path);
    path[iotide_base_name(path) - path - 1] = '\0';
    if (iotide_private_directory_prepare(path) ||
        !iotide_join(path, IOTIDE_SPOOL_PATH_SIZE, recording->path, "-rescued") ||
        iotide_private_directory_prepare(path))
        return -ENOENT;
    struct iotide_recording *copy = iotide_sys_map(-1, sizeof *copy);
    if (!copy)
        return -ENOMEM;
    memcpy(copy, recording, sizeof *copy);
    copy->is_rescued = true;
    iotide_join(copy->path, sizeof copy->path, path);
    bool is_written = iotide_rescue_file(path, &IOTIDE_RECORDING_HEADER[1], copy, sizeof *copy);
    iotide_sys_unmap(copy, sizeof *copy);
    return is_written ? 0 : -ENOSPC;
}
