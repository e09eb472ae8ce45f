/* combine_commonest.c: tables of the four commonest values.
 *
 * A place in such a table is the counters ACCESSk_*: a count, and one or more values that together
 * are the key. All the places of a group are tallied before four are chosen.
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "model/row_groups.h"

enum { PLACES = 4, MOST_PARTS = 16 };

struct place {
    const struct iotide_column *from[MOST_PARTS]; /* the count, the main value, then any others */
    struct iotide_column *to[MOST_PARTS];
};

struct candidate {
    int64_t count, value;
    uint32_t row, place;
};

struct tally {
    const struct iotide_row_groups *groups;
    struct place places[PLACES];
    size_t part_count;
    struct iotide_column *untallied;
    IOTIDE_ARRAY(struct candidate) candidates;
    struct iotide_map by_key;
};

/* False unless all four places have the part. */
static bool add_part(struct tally *tally, const char *table_name, const char *part)
{
    for (int place = 0; place < PLACES; place++) {
        char name[64];
        snprintf(name, sizeof name, "%s%d_%s", table_name, place + 1, part);
        const struct iotide_column *from = iotide_table_find_named(tally->groups->from, name);
        if (!from)
            return false;
        tally->places[place].from[tally->part_count] = from;
        tally->places[place].to[tally->part_count] =
            iotide_table_column_named(tally->groups->to, name);
    }
    tally->part_count++;
    return true;
}

static bool find_parts(struct tally *tally, const char *table_name)
{
    if (!add_part(tally, table_name, "COUNT") || !add_part(tally, table_name, table_name))
        return false;
    for (int i = 0; i < 10; i++) {
        char part[32];
        snprintf(part, sizeof part, "%s_D%d", i < 5 ? "LENGTH" : "STRIDE", i % 5 + 1);
        add_part(tally, table_name, part);
    }
    return true;
}

static int count_place(struct tally *tally, uint32_t row, uint32_t place)
{
    const struct iotide_column *const *parts = tally->places[place].from;
    int64_t count = iotide_column_get(parts[0], row), key[MOST_PARTS] = {0};
    if (count <= 0)
        return 0;
    for (size_t part = 1; part < tally->part_count; part++)
        key[part] = iotide_column_get(parts[part], row);
    uint64_t hash = iotide_hash_bytes(key, tally->part_count * sizeof *key);
    uint32_t index = iotide_map_get(&tally->by_key, hash);
    if (index < tally->candidates.count) {
        int64_t *sum = &tally->candidates.items[index].count;
        *sum = count > INT64_MAX - *sum ? INT64_MAX : *sum + count;
        return 0;
    }
    struct candidate *candidate = iotide_push(&tally->candidates);
    if (!candidate)
        return -1;
    *candidate = (struct candidate){count, key[1], row, place};
    return iotide_map_put(&tally->by_key, hash, (uint32_t)tally->candidates.count - 1);
}

/* Removes the commonest candidate, and of equals the largest. Its count is 0 if none is left. */
static struct candidate take_best(struct tally *tally)
{
    struct candidate none = {0}, *best = &none;
    for (size_t i = 0; i < tally->candidates.count; i++) {
        struct candidate *other = &tally->candidates.items[i];
        if (other->count > best->count ||
            (other->count == best->count && other->value > best->value))
            best = other;
    }
    struct candidate taken = *best;
    best->count = 0;
    return taken;
}

static int store_best(struct tally *tally, size_t group)
{
    int result = 0;
    for (int place = 0; place < PLACES; place++) {
        struct candidate best = take_best(tally);
        result |= iotide_column_set(tally->places[place].to[0], group, best.count);
        for (size_t part = 1; part < tally->part_count; part++) {
            int64_t value = iotide_column_get(tally->places[best.place].from[part], best.row);
            result |=
                iotide_column_set(tally->places[place].to[part], group, best.count ? value : 0);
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
    struct tally tally = {.groups = groups};
    if (!find_parts(&tally, table_name))
        return 0;
    if (iotide_table_find_named(groups->to, untallied_name))
        tally.untallied = iotide_table_column_named(groups->to, untallied_name);
    int result = 0;
    for (size_t group = 0; result == 0 && group < groups->to->row_count; group++) {
        if (groups->starts[group + 1] - groups->starts[group] < 2)
            continue;
        for (uint32_t at = groups->starts[group]; at < groups->starts[group + 1]; at++)
            for (uint32_t place = 0; place < PLACES; place++)
                result |= count_place(&tally, groups->rows[at], place);
        result |= store_best(&tally, group);
        tally.candidates.count = 0;
        iotide_map_free(&tally.by_key);
    }
    free(tally.candidates.items);
    return result;
}
