/* files.c: raw system calls on the files of a recording. */
#include "spool/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "base/fixed_text.h"
#include "base/sys.h"
#include "spool/recording.h"

int iotide_open_in(const char *directory, const char *name, int flags)
{
    char path[IOTIDE_RECORDING_ENTRY_PATH_SIZE];
    if (!iotide_join(path, sizeof path, directory, "/", name))
        return -ENAMETOOLONG;
    int fd = iotide_sys_open(path, flags | O_NOFOLLOW | O_NONBLOCK);
    if (fd >= 0 && flags & O_CREAT)
        iotide_sys(SYS_fchmod, fd, 0600);
    return fd;
}

void iotide_unlink_in(const char *directory, const char *name)
{
    char path[IOTIDE_RECORDING_ENTRY_PATH_SIZE];
    if (iotide_join(path, sizeof path, directory, "/", name))
        iotide_sys(SYS_unlinkat, AT_FDCWD, path, 0);
}

bool iotide_write_at(int fd, const void *bytes, uint64_t size, uint64_t offset)
{
    for (uint64_t done = 0; done < size;) {
        long written =
            iotide_sys(SYS_pwrite64, fd, (const char *)bytes + done, size - done, offset + done);
        if (written <= 0 && written != -EINTR)
            return false;
        done += written > 0 ? (uint64_t)written : 0;
    }
    return true;
}

uint64_t iotide_directory_id(const char *path)
{
    struct stat status;
    return iotide_sys(SYS_newfstatat, AT_FDCWD, path, &status, 0) < 0
               ? 0
               : (uint64_t)status.st_dev << 40 ^ status.st_ino;
}

bool iotide_map_file_over(const void *base, int fd, size_t from, size_t to, int protection)
{
    return iotide_sys(SYS_mmap, (const char *)base + from, to - from, protection,
                      MAP_SHARED | MAP_FIXED, fd, from) > 0;
}

bool iotide_map_overflow(const struct iotide_journal *journal, size_t size, const char *directory,
                         const char *name, int flags)
{
    size_t from = journal->overflow_from;
    if (from <= IOTIDE_NEVER_OVERFLOWS || from >= size)
        return true;
    int fd = iotide_open_in(directory, name, flags);
    if (fd < 0)
        return false;
    struct stat status = {0};
    iotide_sys(SYS_fstat, fd, &status);
    bool is_mapped = (uint64_t)status.st_size >= journal->capacity &&
                     iotide_map_file_over(journal, fd, from, size,
                                          flags == O_RDWR ? PROT_READ | PROT_WRITE : PROT_READ);
    iotide_sys_close(fd);
    return is_mapped;
}
