/* recording_scope.h: iotide_record_start() and iotide_record_stop().
 *
 * During a block every thread counts in slots of the block's own segment. Its log is then made from
 * a copy of the journal with all other slots cut out, while a log of the whole process adds them
 * all.
 */
#ifndef IOTIDE_RECORDER_API_RECORDING_SCOPE_H
#define IOTIDE_RECORDER_API_RECORDING_SCOPE_H

/* In the child, which has no block of its own. */
void iotide_scope_after_fork(void);
/* Writes the log of a block that is still open. */
void iotide_scope_at_exit(void);

#endif
