/* dataset.h: what the layers of HDF5's datasets and PnetCDF's variables share. Only
 * iotide_library_functions() calls malloc.
 */
#ifndef IOTIDE_RECORDER_WRAP_LIBRARY_DATASET_H
#define IOTIDE_RECORDER_WRAP_LIBRARY_DATASET_H

#include "recorder/track/got/hook.h"
#include "recorder/wrap/library/library_call.h"

/* Counts a read or write against `call->file`. Returns the record if it succeeded, else NULL. */
struct iotide_journal_record *iotide_count_shaped(const struct iotide_call *call,
                                                  enum iotide_kind direction,
                                                  const struct iotide_access_shape *shape,
                                                  bool failed);

/* One call may serve several datasets. Each gets an equal share of its time. */
struct iotide_call iotide_call_share(const struct iotide_call *call, size_t index, size_t count);

/* False for a fold (state/names.h), which no single dataset's type or extent describes. */
bool iotide_is_one_dataset(const struct iotide_call *call,
                           const struct iotide_journal_record *record);

/* Reassigns a dataset's records to its new name. Does nothing if either name is a fold. */
void iotide_dataset_rename(struct iotide_recorder *recorder, iotide_ref from, iotide_ref to);

/* Returns the library's table of the functions that `names` lists, each ended by a NUL; or NULL if
 * memory ran out. `size` may leave zeroed space after them. The first call builds the table and
 * publishes it in `library->state` by a sequentially consistent compare-and-swap. */
void *iotide_library_functions(struct iotide_library *library, const char *names, size_t size);

#endif
