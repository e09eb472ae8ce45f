/* library_layers.h: what a layer's records hold, as the table in layers.h says. The functions only
 * read constant tables: they neither lock nor allocate. */
#ifndef IOTIDE_SCHEMA_LIBRARY_LAYERS_H
#define IOTIDE_SCHEMA_LIBRARY_LAYERS_H

#include <stddef.h>
#include <stdint.h>

#include "schema/layers.h"

enum { IOTIDE_MOST_OWN_COUNTERS = 768 };

struct iotide_own_list {
    const char *const *names;
    size_t count;
};

/* The layer's list in own_counters.h, which may be empty. */
const struct iotide_own_list *iotide_own_list_of(enum iotide_layer layer);

struct iotide_library_layer {
    enum iotide_layer layer;
    bool moves_data;      /* it has bytes, sizes, and read and write times */
    bool has_shapes;      /* its commonest accesses are told apart by their dimensions too */
    bool has_offsets;     /* it has offsets and access patterns, as a file does */
    bool has_plain_sizes; /* its bins are SIZE_READ_*, not SIZE_READ_AGG_* */
    bool is_backend;      /* programs report operations on it too, which have no own counters */
    bool times_in_ns;     /* its own times are the library's, not ticks */
    uint32_t kinds;       /* a bit for each kind whose calls are written under the usual name */
    struct iotide_own_list own;
    bool is_library;
};

/* NULL for a layer that has no CALLS. */
const struct iotide_library_layer *iotide_library_layer(enum iotide_layer layer);

#endif
