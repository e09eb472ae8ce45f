/* library_layers.h: what the recorder keeps for a library's layer, beyond what every record has.
 *
 * A layer's own counters are an array of words in the journal, in the order of a list that both the
 * recorder and the collector include. By its unit in counters.c, a word is ticks (seconds,
 * timestamps), a name's reference (ids, blobs), or the number itself; it merges by its rule there.
 */
#ifndef IOTIDE_SCHEMA_LIBRARY_LAYERS_H
#define IOTIDE_SCHEMA_LIBRARY_LAYERS_H

#include <stddef.h>
#include <stdint.h>

#include "schema/layers.h"

enum { IOTIDE_MOST_OWN_COUNTERS = 768 };

struct iotide_library_layer {
    enum iotide_layer layer;
    bool moves_data;      /* it has bytes, sizes, and read and write times */
    bool has_shapes;      /* its commonest accesses are told apart by their dimensions too */
    bool has_offsets;     /* and patterns of access, as a file has */
    bool has_plain_sizes; /* its bins are SIZE_READ_*, not SIZE_READ_AGG_* */
    bool is_backend;      /* programs report operations on it too, which have no own counters */
    bool times_in_ns;     /* its own times are the library's, not ticks */
    uint32_t kinds;       /* a bit for each kind whose calls are written under the usual name */
    const char *const *counters;
    size_t counter_count;
};

/* NULL for a layer that is not recorded in this way. */
const struct iotide_library_layer *iotide_library_layer(enum iotide_layer layer);

#endif
