/* names.h: the journal's table of names, and which of them a path is counted under. */
#ifndef IOTIDE_RECORDER_NAMES_H
#define IOTIDE_RECORDER_NAMES_H

#include "recorder/journal.h"

IOTIDE_INLINE struct iotide_journal_file *iotide_file(const struct iotide_recorder *recorder,
                                                      iotide_ref ref)
{
    return iotide_at(recorder, ref);
}

/* 0 if the name is absent. `name` need not end with a NUL. */
iotide_ref iotide_name_find(struct iotide_recorder *recorder, enum iotide_name_kind kind,
                            const char *name, size_t length);
/* Finds or adds it; 0 if there is no room. */
iotide_ref iotide_name_add(struct iotide_recorder *recorder, enum iotide_name_kind kind,
                           const char *name, size_t length, enum iotide_need need);

/* What a normalised path counts under: itself, its system folder, or past the cap its own folder.
 * IOTIDE_FILE_OTHER if it is excluded, or if nothing at all has room. */
iotide_ref iotide_file_for(struct iotide_recorder *recorder, const char *path, size_t length);

/* The fold for a path's folder, or 0. */
iotide_ref iotide_folder_fold(struct iotide_recorder *recorder, const char *path);
/* The fold for whatever fits nowhere else, or 0. */
iotide_ref iotide_catch_all(struct iotide_recorder *recorder);

#endif
