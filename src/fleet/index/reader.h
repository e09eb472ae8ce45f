/* reader.h: a child process that turns logs into rows (fleet/rows.h).
 *
 * The parent sends paths, each ended by a NUL. The reader answers each in order with a struct
 * iotide_reply and `size` bytes: the rows of an indexed log, or else an error message and a NUL.
 */
#ifndef IOTIDE_FLEET_INDEX_READER_H
#define IOTIDE_FLEET_INDEX_READER_H

#include <stdatomic.h>
#include <stdint.h>

struct iotide_reply {
    uint32_t state, size;
};

/* In memory shared with the parent, and written by the reader while it runs. Replies are
 * batched, so after a crash or a timeout only `finished` tells which log was being read. */
struct iotide_reader_status {
    _Alignas(64) _Atomic uint64_t finished; /* logs */
    _Atomic double reading_since;           /* by iotide_now_s(); 0 between logs */
};

_Noreturn void iotide_reader_serve(int socket, struct iotide_reader_status *status);

#endif
