/* counters.h: what every counter means and how two values of it merge.
 *
 * A name means the same in every layer that has it, and is Darshan's, less the module prefix, where
 * Darshan has one. The list itself is in counter_list.inc. Nothing here locks or allocates.
 */
#ifndef IOTIDE_SCHEMA_COUNTERS_H
#define IOTIDE_SCHEMA_COUNTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "schema/layers.h"
#include "schema/own_counters.h"

/* Code names a counter by its id, so that the compiler catches a mistyped one. Logs store names. */
#define FAMILY(...)
#define COUNTER(name, ...) IOTIDE_COUNTER_##name,
#define MEMBER(name) IOTIDE_COUNTER_##name,
enum iotide_counter_id {
#include "schema/counter_list.inc"
    IOTIDE_COUNTER_ID_COUNT
};

enum iotide_unit {
    IOTIDE_UNIT_COUNT,
    IOTIDE_UNIT_BYTES,
    IOTIDE_UNIT_NUMBER,    /* a mode, a rank, a flag */
    IOTIDE_UNIT_ID,        /* an object's id: unsigned, 0 for none */
    IOTIDE_UNIT_SECONDS,   /* a double */
    IOTIDE_UNIT_TIMESTAMP, /* a double: seconds since the job began; 0 is never */
    IOTIDE_UNIT_REAL,
    IOTIDE_UNIT_BLOB, /* an index into the job's blobs, plus one; 0 for none */
};

enum iotide_merge {
    IOTIDE_MERGE_SUM,
    IOTIDE_MERGE_MAX,
    IOTIDE_MERGE_MIN,     /* the least value above 0 */
    IOTIDE_MERGE_ANY,     /* describes the object: any value that is set will do */
    IOTIDE_MERGE_SLOWEST, /* X_TIME_SIZE: goes with the larger F_X_TIME */
    IOTIDE_MERGE_TOP,     /* part of a table of the four commonest values */
    IOTIDE_MERGE_RANKS,   /* worked out when ranks are folded */
};

struct iotide_counter {
    const char *name; /* a pattern with `*` stands for a family: FAILED_* */
    enum iotide_unit unit;
    enum iotide_merge merge;
    const char *meaning;
};

const char *iotide_counter_name(enum iotide_counter_id id);
/* The counter of successful calls of this kind. */
enum iotide_counter_id iotide_kind_counter_id(enum iotide_kind kind);
/* The counter of the time in calls of this kind; IOTIDE_COUNTER_ID_COUNT if they are not timed. */
enum iotide_counter_id iotide_kind_time_id(enum iotide_kind kind);
/* The counter or family with this name, or NULL. */
const struct iotide_counter *iotide_counter_named(const char *name);
/* Every counter and family, in the order in which they are shown. */
const struct iotide_counter *iotide_counters(size_t *count);

/* Whether this is a family of histogram bins or of errnos, whose members a table gains as they
 * occur. */
static inline bool iotide_counter_is_family(const struct iotide_counter *counter)
{
    return counter->unit == IOTIDE_UNIT_COUNT && counter->name[strlen(counter->name) - 1] == '*';
}

static inline int iotide_unit_is_double(enum iotide_unit unit)
{
    return unit == IOTIDE_UNIT_SECONDS || unit == IOTIDE_UNIT_TIMESTAMP || unit == IOTIDE_UNIT_REAL;
}

#endif
