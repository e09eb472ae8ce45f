/* spill.c: an append-only byte store that overflows to a temporary file. */
#include "base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 8 << 20 };

static const char *temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int iotide_temporary_file(struct iotide_error *error)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/iotide-XXXXXX", temporary_directory());
    int fd = mkostemp(name, O_CLOEXEC);
    if (fd < 0)
        return iotide_fail_errno(error, temporary_directory(),
                                 "make a temporary file (see TMPDIR)");
    unlink(name);
    return fd;
}

int iotide_temporary_write(int fd, const void *bytes, size_t size, struct iotide_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));
        if (written < 0)
            return iotide_fail_errno(error, temporary_directory(),
                                     "write a temporary file (see TMPDIR)");
        done += (size_t)written;
    }
    return 0;
}

static int move_to_disk(struct iotide_spill *spill, struct iotide_error *error)
{
    if (spill->on_disk == 0 && (spill->fd = iotide_temporary_file(error)) < 0)
        return -1;
    size_t size = spill->newest.size;
    spill->on_disk += size;
    spill->newest.size = 0;
    return iotide_temporary_write(spill->fd, spill->newest.bytes, size, error);
}

int iotide_spill_add(struct iotide_spill *spill, const void *bytes, size_t size,
                     struct iotide_error *error)
{
    if (spill->newest.size + size > MOST_IN_MEMORY && move_to_disk(spill, error) < 0)
        return -1;
    iotide_buffer_add(&spill->newest, bytes, size);
    return spill->newest.failed ? iotide_fail_memory(error) : 0;
}

int iotide_spill_read(const struct iotide_spill *spill, uint64_t offset, void *bytes, size_t size,
                      struct iotide_error *error)
{
    char *out = bytes;
    while (size > 0 && offset < spill->on_disk) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(spill->fd, out, size, (off_t)offset));
        if (got <= 0)
            return iotide_fail_errno(error, temporary_directory(), "read a temporary file");
        out += got;
        offset += (size_t)got;
        size -= (size_t)got;
    }
    if (size > 0)
        memcpy(out, spill->newest.bytes + (offset - spill->on_disk), size);
    return 0;
}

const void *iotide_spill_next(struct iotide_spill_reader *reader, size_t item_size,
                              struct iotide_error *error)
{
    if (reader->at == reader->size) {
        uint64_t left = iotide_spill_size(reader->spill) - reader->offset;
        size_t room = sizeof reader->window / item_size * item_size;
        reader->at = 0;
        reader->size = left < room ? (size_t)left : room;
        if (iotide_spill_read(reader->spill, reader->offset, reader->window, reader->size, error) <
            0)
            return NULL;
        reader->offset += reader->size;
    }
    reader->at += item_size;
    return reader->window + reader->at - item_size;
}

void iotide_spill_free(struct iotide_spill *spill)
{
    if (spill->on_disk > 0)
        close(spill->fd);
    iotide_buffer_free(&spill->newest);
    *spill = (struct iotide_spill){0};
}
