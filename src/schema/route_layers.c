#include "schema/route_layers.h"

#include "schema/library_layers.h"

static const char *const MMAP[] = {"BYTES_MAPPED"};

const struct iotide_library_layer iotide_library_layer_mmap = {
    .layer = IOTIDE_LAYER_MMAP,
    .kinds = 1u << IOTIDE_KIND_MMAP | 1u << IOTIDE_KIND_MSYNC,
    .counters = MMAP,
    .counter_count = IOTIDE_MMAP_COUNT,
};
