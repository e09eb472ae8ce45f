/* directories.h: the name of the directory that a relative path starts from.
 *
 * Any process may rename or delete that directory, and asking the kernel at every call would cost a
 * tenth of an open() or more. So a remembered name is trusted only during a burst of calls. It is
 * checked after a pause, which is when a program waits for another; at intervals within a burst;
 * and after this process's own renames.
 */
#ifndef IOTIDE_RECORDER_STATE_DIRECTORIES_H
#define IOTIDE_RECORDER_STATE_DIRECTORIES_H

#include "recorder/state/recorder.h"

/* Writes the name of `directory`, a descriptor or AT_FDCWD, to `scratch` and returns its length. It
 * may lack a NUL. */
size_t iotide_base_directory(struct iotide_recorder *recorder, char *scratch, int directory);

/* The working directory, or the name of any directory, may have changed. `recorder` may be NULL. */
void iotide_forget_directory(struct iotide_recorder *recorder);

/* Writes the kernel's name for `fd`, of up to IOTIDE_PATH_SIZE bytes, and returns its length. */
size_t iotide_name_of_descriptor(int fd, char *scratch);

#endif
