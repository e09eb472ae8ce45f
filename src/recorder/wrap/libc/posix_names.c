/* posix_names.c: interposes on the unlink, mkdir, rmdir, rename, link and mknod families, counted
 * under POSIX. A link counts for its new name. The wrappers are async-signal-safe.
 */
#include <fcntl.h>

#include "recorder/state/journal.h"
#include "recorder/state/paths.h"
#include "recorder/wrap/libc/posix_calls.h"
#include "recorder/wrap/libc/wrapper.h"

void iotide_end_naming(struct iotide_call *call, enum iotide_kind kind, int directory,
                       const char *path, int result)
{
    struct iotide_journal_file *file =
        iotide_end_at(call, kind, directory, path, iotide_error_if(result < 0));
    if (!file || file->kind != IOTIDE_NAME_FILE)
        return;
    iotide_file_loses_name(file);
    if (kind == IOTIDE_KIND_MKDIR || kind == IOTIDE_KIND_RMDIR)
        file->type = IOTIDE_TYPE_DIRECTORY;
}

/* NULL if there is no record, or no room. */
static struct iotide_journal_renames *renames_of(struct iotide_recorder *recorder,
                                                 struct iotide_journal_record *record)
{
    if (record && !record->renames)
        record->renames =
            iotide_allocate(recorder, sizeof(struct iotide_journal_renames), IOTIDE_NEED_DIRECTORY);
    return record && record->renames ? iotide_at(recorder, record->renames) : NULL;
}

static void count_target(struct iotide_call *call, iotide_ref source)
{
    if (call->file <= IOTIDE_FILE_OTHER)
        return;
    struct iotide_recorder *recorder = call->recorder;
    struct iotide_journal_file *target = iotide_file(recorder, call->file);
    iotide_file_loses_name(target);
    struct iotide_journal_record *record =
        iotide_record(recorder, call->slot, call->file, call->layer);
    if (record)
        iotide_count_kind(recorder, record, IOTIDE_KIND_RENAME_TO);
    if (source <= IOTIDE_FILE_OTHER)
        return;
    struct iotide_journal_file *old = iotide_file(recorder, source);
    iotide_file_loses_name(old);
    struct iotide_journal_renames *renames = renames_of(recorder, record);
    if (renames && !renames->from)
        renames->from = source;
    if (target->kind == IOTIDE_NAME_FILE && old->type != IOTIDE_TYPE_UNKNOWN)
        target->type = old->type;
}

/* A fold stands for many files, so it neither has a new name nor is one. */
static void note_new_name(const struct iotide_call *call, struct iotide_journal_record *source,
                          iotide_ref target)
{
    struct iotide_recorder *recorder = call->recorder;
    struct iotide_journal_renames *renames = renames_of(recorder, source);
    if (!renames || iotide_file(recorder, source->file)->kind != IOTIDE_NAME_FILE)
        return;
    bool is_named =
        target > IOTIDE_FILE_OTHER && iotide_file(recorder, target)->kind == IOTIDE_NAME_FILE;
    renames->to = is_named ? target : 0;
    renames->to_ticks = call->end;
}

void iotide_end_rename(struct iotide_call *call, int from_directory, const char *from,
                       int to_directory, const char *to, int result)
{
    int error = iotide_error_if(result < 0);
    if (iotide_call_stop(call)) {
        iotide_call_names(call, from_directory, from, error);
        struct iotide_journal_record *source = iotide_count_call(call, IOTIDE_KIND_RENAME, error);
        struct iotide_call second = *call;
        if (!error) {
            iotide_call_names(&second, to_directory, to, 0);
            count_target(&second, call->file);
        }
        if (source)
            note_new_name(call, source, second.file);
        iotide_call_finish(call);
    }
    iotide_forget_directory(call->recorder); /* an ancestor may have been renamed */
}

#define WRAP(name, parameters, arguments, end, ...) \
    IOTIDE_WRAP_ON_PATH(int, name, parameters, arguments, end(&call, __VA_ARGS__, result))

/* clang-format off */
WRAP(unlink, (const char *path), (path), iotide_end_naming, IOTIDE_KIND_UNLINK, AT_FDCWD, path)
WRAP(remove, (const char *path), (path), iotide_end_naming, IOTIDE_KIND_UNLINK, AT_FDCWD, path)
WRAP(rmdir, (const char *path), (path), iotide_end_naming, IOTIDE_KIND_RMDIR, AT_FDCWD, path)
WRAP(unlinkat, (int at, const char *path, int flags), (at, path, flags), iotide_end_naming,
     flags & AT_REMOVEDIR ? IOTIDE_KIND_RMDIR : IOTIDE_KIND_UNLINK, at, path)
WRAP(mkdir, (const char *path, mode_t mode), (path, mode), iotide_end_naming, IOTIDE_KIND_MKDIR, AT_FDCWD, path)
WRAP(mkdirat, (int at, const char *path, mode_t mode), (at, path, mode), iotide_end_naming,
     IOTIDE_KIND_MKDIR, at, path)

IOTIDE_WRAP_ON_PATH(char *, mkdtemp, (char *path), (path),
                    iotide_end_naming(&call, IOTIDE_KIND_MKDIR, AT_FDCWD, path, result ? 0 : -1))
WRAP(rename, (const char *from, const char *to), (from, to), iotide_end_rename, AT_FDCWD, from, AT_FDCWD, to)
WRAP(renameat, (int from_at, const char *from, int to_at, const char *to),
     (from_at, from, to_at, to), iotide_end_rename, from_at, from, to_at, to)
WRAP(renameat2, (int from_at, const char *from, int to_at, const char *to, unsigned flags),
     (from_at, from, to_at, to, flags), iotide_end_rename, from_at, from, to_at, to)

#define MAKE(name, kind, parameters, arguments, at) \
    WRAP(name, parameters, arguments, iotide_end_naming, IOTIDE_KIND_##kind, at, path)
MAKE(link, LINK, (const char *from, const char *path), (from, path), AT_FDCWD)
MAKE(linkat, LINK, (int from_at, const char *from, int at, const char *path, int flags),
     (from_at, from, at, path, flags), at)
MAKE(symlink, LINK, (const char *target, const char *path), (target, path), AT_FDCWD)
MAKE(symlinkat, LINK, (const char *target, int at, const char *path), (target, at, path), at)
MAKE(mkfifo, MKNOD, (const char *path, mode_t mode), (path, mode), AT_FDCWD)
MAKE(mkfifoat, MKNOD, (int at, const char *path, mode_t mode), (at, path, mode), at)
MAKE(mknod, MKNOD, (const char *path, mode_t mode, dev_t device), (path, mode, device), AT_FDCWD)
MAKE(mknodat, MKNOD, (int at, const char *path, mode_t mode, dev_t device), (at, path, mode, device), at)

/* Programs built against glibc before 2.33 call these instead. */
MAKE(__xmknod, MKNOD, (int abi, const char *path, mode_t mode, dev_t *device),
     (abi, path, mode, device), AT_FDCWD)
MAKE(__xmknodat, MKNOD, (int abi, int at, const char *path, mode_t mode, dev_t *device),
     (abi, at, path, mode, device), at)
/* clang-format on */
