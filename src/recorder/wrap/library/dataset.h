/* dataset.h: what the layers of HDF5's datasets and PnetCDF's variables share. */
#ifndef IOTIDE_RECORDER_WRAP_LIBRARY_DATASET_H
#define IOTIDE_RECORDER_WRAP_LIBRARY_DATASET_H

#include "recorder/track/got/hook.h"
#include "recorder/wrap/library/library_call.h"

/* Counts a read or write against `call->file`. Returns the record if it succeeded, else NULL. */
struct iotide_journal_record *iotide_count_shaped(const struct iotide_call *call,
                                                  enum iotide_kind direction,
                                                  const struct iotide_shape *shape, bool failed);

/* One call may serve several datasets. Each gets an equal share of its time. */
struct iotide_call iotide_call_share(const struct iotide_call *call, size_t index, size_t count);

/* False for a fold, which no one dataset's type or extent describes. */
bool iotide_is_one_dataset(const struct iotide_call *call,
                           const struct iotide_journal_record *record);

/* Moves all that was counted for a dataset to the name that it has been given. Folds stay. */
void iotide_dataset_rename(struct iotide_recorder *recorder, iotide_ref from, iotide_ref to);

/* Fills a new table with the functions that `names` lists, each ended by a NUL, and keeps it as
 * the library's state; `size` may leave zeroed room behind them. NULL if memory ran out. */
void *iotide_library_functions(struct iotide_library *library, const char *names, size_t size);

#endif
