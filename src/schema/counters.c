/* counters.c: expands counter_list.inc into tables, and finds a counter by its name. */
#include "schema/counters.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/glob.h"
#include "base/hash.h"

#define FAMILY(pattern, unit, merge, meaning) \
    {pattern, IOTIDE_UNIT_##unit, IOTIDE_MERGE_##merge, meaning},
#define COUNTER(name, unit, merge, meaning) \
    {#name, IOTIDE_UNIT_##unit, IOTIDE_MERGE_##merge, meaning},
#define MEMBER(name)
static const struct iotide_counter COUNTERS[] = {
#include "schema/counter_list.inc"
};

const char *iotide_counter_name(enum iotide_counter_id id)
{
#define FAMILY(...)
#define COUNTER(name, ...) #name,
#define MEMBER(name) #name,
    static const char *const NAMES[] = {
#include "schema/counter_list.inc"
    };
    return NAMES[id];
}

#define KIND_COUNTER(identifier, name, counter) IOTIDE_COUNTER_##counter,
enum iotide_counter_id iotide_kind_counter_id(enum iotide_kind kind)
{
    static const enum iotide_counter_id IDS[] = {IOTIDE_KINDS(KIND_COUNTER)};
    return IDS[kind];
}

#define KIND_TIME(identifier, name, counter) IOTIDE_COUNTER_F_##identifier##_TIME,
enum iotide_counter_id iotide_kind_time_id(enum iotide_kind kind)
{
    enum {
        IOTIDE_COUNTER_F_FILENO_TIME = IOTIDE_COUNTER_ID_COUNT,
        IOTIDE_COUNTER_F_FDOPEN_TIME = IOTIDE_COUNTER_ID_COUNT,
        IOTIDE_COUNTER_F_FLUSH_TIME = IOTIDE_COUNTER_ID_COUNT,
        IOTIDE_COUNTER_F_RENAME_TO_TIME = IOTIDE_COUNTER_ID_COUNT,
    };
    static const int IDS[] = {IOTIDE_KINDS(KIND_TIME)};
    return (enum iotide_counter_id)IDS[kind];
}

/* Rejects most patterns by their first and last byte, which matters for a layer of 600 counters. */
static bool may_match(const char *pattern, const char *name, size_t length)
{
    if (*pattern != *name && *pattern != '*' && *pattern != '[')
        return false;
    char last = pattern[strlen(pattern) - 1];
    return last == '*' || last == ']' || (length && last == name[length - 1]);
}

/* Every log asks for the same names, so a lock-free, direct-mapped cache keeps the answers. An
 * entry is one word, the name's hash with the counter's index in its low bits, so relaxed atomics
 * are enough. */
enum { MEMOS = 2048 };
_Static_assert(IOTIDE_COUNT_OF(COUNTERS) <= MEMOS, "the low bits hold an index");

const struct iotide_counter *iotide_counter_named(const char *name)
{
    static _Atomic uint64_t memos[MEMOS];
    size_t length = strlen(name);
    uint64_t hash = iotide_hash_bytes(name, length) | UINT64_C(1) << 63;
    uint64_t memo = atomic_load_explicit(&memos[hash % MEMOS], memory_order_relaxed);
    if (memo / MEMOS == hash / MEMOS && iotide_glob_matches(COUNTERS[memo % MEMOS].name, name))
        return &COUNTERS[memo % MEMOS];
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COUNTERS); i++) {
        if (may_match(COUNTERS[i].name, name, length) &&
            iotide_glob_matches(COUNTERS[i].name, name)) {
            atomic_store_explicit(&memos[hash % MEMOS], hash / MEMOS * MEMOS + i,
                                  memory_order_relaxed);
            return &COUNTERS[i];
        }
    }
    return NULL;
}

const struct iotide_counter *iotide_counters(size_t *count)
{
    *count = IOTIDE_COUNT_OF(COUNTERS);
    return COUNTERS;
}
