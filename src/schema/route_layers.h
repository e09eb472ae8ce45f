/* route_layers.h: the own counters of asynchronous requests, which are POSIX's, and of MMAP.
 * See library_layers.h.
 */
#ifndef IOTIDE_SCHEMA_ROUTE_LAYERS_H
#define IOTIDE_SCHEMA_ROUTE_LAYERS_H

/* The first two are indexed by direction. */
#define IOTIDE_ASYNC_COUNTERS(X) \
    X(ASYNC_READS) X(ASYNC_WRITES) X(QUEUE_DEPTH_SUM) X(MAX_QUEUE_DEPTH)
#define IOTIDE_ASYNC_ENUM(name) IOTIDE_OWN_##name,
enum { IOTIDE_ASYNC_COUNTERS(IOTIDE_ASYNC_ENUM) IOTIDE_ASYNC_COUNT };

enum { IOTIDE_MMAP_BYTES_MAPPED, IOTIDE_MMAP_COUNT };

#endif
