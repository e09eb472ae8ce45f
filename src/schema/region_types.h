/* region_types.h: the kinds of code region. Journals and logs store their numbers, which
 * are those of iotide/region.h: add to the end. */
#ifndef IOTIDE_SCHEMA_REGION_TYPES_H
#define IOTIDE_SCHEMA_REGION_TYPES_H

/* X(identifier, name in outputs) */
#define IOTIDE_REGION_TYPES(X)        \
    X(PLAIN, "region")                \
    X(LOOP, "loop")                   \
    X(PHASE, "phase")                 \
    X(COMMUNICATION, "communication") \
    X(MPI_CALL, "mpi")                \
    X(WAIT, "wait")

#define IOTIDE_REGION_TYPE_ENUM(identifier, name) IOTIDE_REGION_TYPE_##identifier,
enum iotide_region_type { IOTIDE_REGION_TYPES(IOTIDE_REGION_TYPE_ENUM) IOTIDE_REGION_TYPE_COUNT };

#endif
