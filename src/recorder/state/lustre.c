/* lustre.c: reads the extended attribute that holds a file's layout. */
#include "recorder/state/lustre.h"

#include <errno.h>
#include <sys/statfs.h>

#include "base/error.h"
#include "base/sys.h"
#include "recorder/state/names.h"

enum { LUSTRE_MAGIC = 0x0bd00bd0, IS_OTHER = 1, IS_LUSTRE = 2 };

static long read_layout(int fd, void *bytes, size_t room)
{
    return iotide_sys(SYS_fgetxattr, fd, IOTIDE_LAYOUT_ATTRIBUTE, bytes, room);
}

/* The last resort, since statfs() on a network file system goes to its servers. */
static bool says_it_is_lustre(int fd)
{
    struct statfs facts = {0};
    return iotide_sys(SYS_fstatfs, fd, &facts) == 0 && facts.f_type == LUSTRE_MAGIC;
}

static void keep(struct iotide_recorder *recorder, iotide_ref file, int fd, const char *bytes,
                 long size)
{
    bool is_complete = size != -ERANGE;
    size = is_complete ? size : read_layout(fd, NULL, 0);
    size_t room = size > 0 ? (size_t)size : 0;
    iotide_ref ref =
        iotide_allocate(recorder, sizeof(struct iotide_journal_layout) + room, IOTIDE_NEED_DETAIL);
    if (!ref)
        return;
    struct iotide_journal_layout *layout = iotide_at(recorder, ref);
    if (is_complete)
        memcpy(layout->bytes, bytes, room);
    else
        size = read_layout(fd, layout->bytes, room);
    layout->file = file;
    layout->size = size > 0 && room ? (uint32_t)size : 0;
    iotide_publish(&recorder->journal->layouts, ref, &layout->next);
}

void iotide_lustre_read_layout(struct iotide_recorder *recorder, char *scratch, iotide_ref file,
                               int fd)
{
    uint64_t device = iotide_file(recorder, file)->device;
    _Atomic uint64_t *verdict =
        &recorder->devices[iotide_hash_word(device) % IOTIDE_COUNT_OF(recorder->devices)];
    if (!(recorder->layers >> IOTIDE_LAYER_LUSTRE & 1) || *verdict == (device << 2 | IS_OTHER))
        return;
    long size = read_layout(fd, scratch, IOTIDE_PATH_SIZE);
    if (size < 0 && size != -ERANGE && size != -ENODATA && size != -EOPNOTSUPP)
        return;
    /* ENODATA may still be Lustre: a file has no layout while its creator, such as MPI-IO, is about
     * to choose one. */
    bool is_lustre = size > 0 || size == -ERANGE || *verdict == (device << 2 | IS_LUSTRE) ||
                     (size == -ENODATA && says_it_is_lustre(fd));
    *verdict = device << 2 | (is_lustre ? IS_LUSTRE : IS_OTHER);
    if (is_lustre)
        keep(recorder, file, fd, scratch, size);
}
