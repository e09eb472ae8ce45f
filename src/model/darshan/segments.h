/* segments.h: sorts a stream of trace segments into numbered lists, in bounded memory.
 *
 * A list keeps the order in which its segments were added. What does not fit goes to a temporary
 * file, as sorted runs that are merged on reading.
 */
#ifndef IOTIDE_MODEL_DARSHAN_SEGMENTS_H
#define IOTIDE_MODEL_DARSHAN_SEGMENTS_H

#include <stddef.h>

#include "base/error.h"

struct iotide_segment {
    int64_t offset, length;
    double start_s, end_s;
    uint64_t thread;
};

struct iotide_segments;

/* NULL if memory ran out. */
struct iotide_segments *iotide_segments_new(void);
void iotide_segments_free(struct iotide_segments *segments);

int iotide_segments_add(struct iotide_segments *segments, uint64_t list,
                        const struct iotide_segment *segment, struct iotide_error *error);
/* Ends the adding. */
int iotide_segments_finish(struct iotide_segments *segments, struct iotide_error *error);
/* The next segment of all, by rising list number; the caller knows how many each list has. It lasts
 * until the next call. */
const struct iotide_segment *iotide_segments_next(struct iotide_segments *segments,
                                                  struct iotide_error *error);

#endif
