/* dfs.h: the mounts and open handles of libdfs, DAOS's file system, and the names of its files.
 *
 * The dfs_sys_ functions are built on the dfs_ ones, in the same library. A library's calls to its
 * own functions are not hooked (track/got/rebind.c), so each family has hooks and no call is
 * counted twice. These functions lock and allocate (library/handles.h).
 */
#ifndef IOTIDE_RECORDER_WRAP_DAOS_DFS_H
#define IOTIDE_RECORDER_WRAP_DAOS_DFS_H

#include "recorder/wrap/daos/daos.h"

struct iotide_dfs_file {
    iotide_ref file, object;
    struct iotide_daos_container container;
    struct iotide_daos_id id;
    uint64_t chunk_size;
};

/* Returns the dfs_t behind a dfs_sys_t, or 0. */
uintptr_t iotide_dfs_behind(const struct iotide_library *library, uintptr_t dfs_sys);

/* Remembers an open dfs_obj_t. If `file` is 0, the file is named by its object id. */
struct iotide_dfs_file iotide_dfs_note_open(const struct iotide_library *library, uintptr_t dfs,
                                            uintptr_t handle, iotide_ref file);
/* Remembers a DIR from dfs_sys_opendir(), which libdfs cannot be asked about. */
void iotide_dfs_note_listing(uintptr_t handle, iotide_ref directory);
/* Asks libdfs about a handle whose open was not seen, unless `dfs` is 0. */
struct iotide_dfs_file iotide_dfs_file_of(const struct iotide_library *library, uintptr_t dfs,
                                          uintptr_t handle);
/* Returns the handle's file. */
iotide_ref iotide_dfs_forget(uintptr_t handle);

/* Returns the file `name` in the directory `parent`. A `parent` of 0 is the root, and a NULL `name`
 * is the parent itself. */
iotide_ref iotide_dfs_name(const struct iotide_library *library, uintptr_t dfs, uintptr_t parent,
                           const char *name);

#endif
