/* combine_commonest.c: merges Darshan's tables of the four commonest access sizes and strides.
 *
 * Slot k of such a table is the counters ACCESSk_* or STRIDEk_*: a count, and one or more values
 * that together are the key. All the slots of a group of rows are summed by key before the top four
 * are chosen. The counts that do not fit are added to the table's *_UNTALLIED counter.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "model/row_groups.h"

enum { SLOTS = 4, MOST_FIELDS = 16 };

struct commonest_slot {
    const struct iotide_column *from[MOST_FIELDS]; /* the count, the main value, then any others */
    struct iotide_column *to[MOST_FIELDS];
};

struct commonest_candidate {
    int64_t count, value;
    uint32_t row, slot;
};

struct commonest_tally {
    const struct iotide_row_groups *groups;
    struct commonest_slot slots[SLOTS];
    size_t field_count;
    struct iotide_column *untallied;
    IOTIDE_ARRAY(struct commonest_candidate) candidates;
    struct iotide_map by_key;
};

/* Adds the counter TABLEk_FIELD of each slot. False unless all four slots have it. */
static bool add_field(struct commonest_tally *tally, const char *table_name, const char *field)
{
    for (int slot = 0; slot < SLOTS; slot++) {
        char name[64];
        snprintf(name, sizeof name, "%s%d_%s", table_name, slot + 1, field);
        const struct iotide_column *from = iotide_table_find_named(tally->groups->from, name);
        if (!from)
            return false;
        tally->slots[slot].from[tally->field_count] = from;
        tally->slots[slot].to[tally->field_count] =
            iotide_table_column_named(tally->groups->to, name);
    }
    tally->field_count++;
    return true;
}

static bool find_fields(struct commonest_tally *tally, const char *table_name)
{
    if (!add_field(tally, table_name, "COUNT") || !add_field(tally, table_name, table_name))
        return false;
    /* HDF5 and PnetCDF add a length and a stride for each of five dimensions to the key. */
    for (int i = 0; i < 10; i++) {
        char field[32];
        snprintf(field, sizeof field, "%s_D%d", i < 5 ? "LENGTH" : "STRIDE", i % 5 + 1);
        add_field(tally, table_name, field);
    }
    return true;
}

static int count_slot(struct commonest_tally *tally, uint32_t row, uint32_t slot)
{
    const struct iotide_column *const *fields = tally->slots[slot].from;
    int64_t count = iotide_column_get(fields[0], row), key[MOST_FIELDS] = {0};
    if (count <= 0)
        return 0;
    for (size_t field = 1; field < tally->field_count; field++)
        key[field] = iotide_column_get(fields[field], row);
    uint64_t hash = iotide_hash_bytes(key, tally->field_count * sizeof *key);
    uint32_t index = iotide_map_get(&tally->by_key, hash);
    if (index < tally->candidates.count) {
        int64_t *sum = &tally->candidates.items[index].count;
        *sum = count > INT64_MAX - *sum ? INT64_MAX : *sum + count;
        return 0;
    }
    if (iotide_append(&tally->candidates, {count, key[1], row, slot}) < 0)
        return -1;
    return iotide_map_put(&tally->by_key, hash, (uint32_t)tally->candidates.count - 1);
}

/* Removes and returns the commonest candidate, the largest value winning a tie. Its count is 0 if
 * none is left. */
static struct commonest_candidate take_best(struct commonest_tally *tally)
{
    struct commonest_candidate none = {0}, *best = &none;
    for (size_t i = 0; i < tally->candidates.count; i++) {
        struct commonest_candidate *other = &tally->candidates.items[i];
        if (other->count > best->count ||
            (other->count == best->count && other->value > best->value))
            best = other;
    }
    struct commonest_candidate taken = *best;
    best->count = 0;
    return taken;
}

static int store_best(struct commonest_tally *tally, size_t group)
{
    int result = 0;
    for (int slot = 0; slot < SLOTS; slot++) {
        struct commonest_candidate best = take_best(tally);
        result |= iotide_column_set(tally->slots[slot].to[0], group, best.count);
        for (size_t field = 1; field < tally->field_count; field++) {
            int64_t value = iotide_column_get(tally->slots[best.slot].from[field], best.row);
            result |=
                iotide_column_set(tally->slots[slot].to[field], group, best.count ? value : 0);
        }
    }
    if (!tally->untallied || iotide_column_get(tally->untallied, group) < 0)
        return result;
    uint64_t left_out = (uint64_t)iotide_column_get(tally->untallied, group);
    for (size_t i = 0; i < tally->candidates.count; i++)
        left_out += (uint64_t)tally->candidates.items[i].count;
    return result | iotide_column_set(tally->untallied, group, (int64_t)left_out);
}

int iotide_combine_commonest(const struct iotide_row_groups *groups, const char *table_name,
                             const char *untallied_name)
{
    struct commonest_tally tally = {.groups = groups};
    if (!find_fields(&tally, table_name))
        return 0;
    if (iotide_table_find_named(groups->to, untallied_name))
        tally.untallied = iotide_table_column_named(groups->to, untallied_name);
    int result = 0;
    for (size_t group = 0; result == 0 && group < groups->to->row_count; group++) {
        if (groups->starts[group + 1] - groups->starts[group] < 2)
            continue;
        for (uint32_t at = groups->starts[group]; at < groups->starts[group + 1]; at++)
            for (uint32_t slot = 0; slot < SLOTS; slot++)
                result |= count_slot(&tally, groups->rows[at], slot);
        result |= store_best(&tally, group);
        tally.candidates.count = 0;
        iotide_map_free(&tally.by_key);
    }
    free(tally.candidates.items);
    return result;
}
