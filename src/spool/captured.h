/* captured.h: tells the job's own stderr from one that the job captures. No heap, no stdio. */
#ifndef IOTIDE_SPOOL_CAPTURED_H
#define IOTIDE_SPOOL_CAPTURED_H

#include <stdbool.h>

/* DEVICE:INODE of the stderr that a recording began with, for processes that cannot read its
 * header. */
#define IOTIDE_STDERR_VARIABLE "IOTIDE_STDERR"

enum { IOTIDE_STDERR_VALUE_SIZE = 48 };

/* The variable's value for this process's stderr. */
void iotide_stderr_value(char value[IOTIDE_STDERR_VALUE_SIZE]);
/* True if a part of the job has redirected this process's stderr, and so may read what goes there.
 */
bool iotide_stderr_is_captured(void);

#endif
