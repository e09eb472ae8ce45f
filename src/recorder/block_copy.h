/* block_copy.h: fills a block's tree with what belongs in the block's log. */
#ifndef IOTIDE_RECORDER_BLOCK_COPY_H
#define IOTIDE_RECORDER_BLOCK_COPY_H

#include "iotide/api.h"
#include "recorder/recorder.h"

struct iotide_recorded_block {
    struct iotide_recording *tree;
    uint32_t segment;
    struct iotide_anchor end;
    struct iotide_journal before; /* the header as the block began */
    char path[IOTIDE_PATH_SIZE];
};

/* Returns 0, or -errno with a reason. */
int iotide_block_copy(const struct iotide_recorded_block *block, struct iotide_reason *reason);

#endif
