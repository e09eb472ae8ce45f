/* reader.h: a child process that turns logs into rows.
 *
 * It is sent paths, each ended by a NUL, and answers each in order with a reply and its bytes: the
 * rows of an indexed log, or else its problem and a NUL.
 */
#ifndef IOTIDE_CLI_FLEET_READER_H
#define IOTIDE_CLI_FLEET_READER_H

#include <stdatomic.h>
#include <stdint.h>

struct iotide_reply {
    uint32_t state, size;
};

/* In memory shared with the parent. Replies go in batches, so this tells which log is to blame. */
struct iotide_reader_status {
    _Alignas(64) _Atomic uint64_t finished; /* logs */
    _Atomic double reading_since;           /* by iotide_now_s(); 0 between logs */
};

_Noreturn void iotide_reader_serve(int socket, struct iotide_reader_status *status);

#endif
