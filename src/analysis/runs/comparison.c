/* comparison.c: labels and groups the jobs, averages each group's regions, and derives changes,
 * speedup and efficiency. */
#include "analysis/runs/comparison.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/order.h"
#include "base/units.h"

static const char ABSENT[] = "-";

static bool differ_in(const struct iotide_run_set *set, const char *key)
{
    const char *first = iotide_entry_value(set->entries.items, key);
    for (size_t i = 1; i < set->entries.count; i++) {
        const char *value = iotide_entry_value(&set->entries.items[i], key);
        if (strcmp(value ? value : ABSENT, first ? first : ABSENT) != 0)
            return true;
    }
    return false;
}

static bool any_has(const struct iotide_run_set *set, const char *key)
{
    return iotide_entry_value(set->entries.items, key) || differ_in(set, key);
}

/* The default keys. "program" is among them if it varies, so that different programs are never
 * taken for iterations of one. */
static size_t default_keys(const struct iotide_run_set *set, const char **keys)
{
    size_t count = 0;
    if (any_has(set, "query"))
        keys[count++] = "query";
    if (differ_in(set, "program"))
        keys[count++] = "program";
    if (differ_in(set, "ranks"))
        keys[count++] = "ranks";
    if (!count)
        keys[count++] = any_has(set, "program") ? "program" : "file";
    return count;
}

static int fail_for_key(const struct iotide_run_set *set, const char *key,
                        struct iotide_error *error)
{
    const struct iotide_entry *entry = set->entries.items;
    char known[700] = "";
    for (size_t i = 0, size = 0; i < entry->fact_count && size < sizeof known; i++)
        size += (size_t)snprintf(known + size, sizeof known - size, ", %s", entry->facts[i].key);
    return iotide_fail(error, "no input has the metadata '%s'; %s has file%s", key, entry->path,
                       known);
}

/* Joins the entry's values for the keys with commas, or the keys themselves if `entry` is NULL. */
static const char *joined(struct iotide_run_set *set, const char *const *keys, size_t count,
                          const struct iotide_entry *entry)
{
    struct iotide_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const char *part = entry ? iotide_entry_value(entry, keys[i]) : keys[i];
        iotide_buffer_add(&text, ",", i > 0);
        iotide_buffer_add(&text, part ? part : ABSENT, strlen(part ? part : ABSENT));
    }
    iotide_buffer_u8(&text, 0);
    const char *label =
        text.failed ? NULL
                    : iotide_arena_text(&set->sweep.arena, (char *)text.bytes, text.size - 1);
    iotide_buffer_free(&text);
    return label;
}

static int by_label_and_start(const void *left, const void *right, void *context)
{
    const struct iotide_run_set *set = context;
    const struct iotide_trial *trials = set->sweep.runs.items->trials.items;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int64_t x = set->entries.items[a].start_unix_ns, y = set->entries.items[b].start_unix_ns;
    int order = iotide_label_order(trials[a].query, trials[b].query);
    return order ? order : x != y ? iotide_order(x, y) : iotide_order(a, b);
}

static int make_groups(struct iotide_run_set *set, struct iotide_comparison *comparison)
{
    struct iotide_run *run = set->sweep.runs.items;
    size_t count = set->entries.count, *order = calloc(count, sizeof *order);
    if (!order)
        return -1;
    for (size_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_label_and_start, set);
    struct iotide_group *group = NULL;
    for (size_t i = 0, iteration = 0; i < count; i++) {
        struct iotide_trial *trial = &run->trials.items[order[i]];
        struct iotide_entry *entry = &set->entries.items[order[i]];
        if (!group || strcmp(group->label, trial->query) != 0) {
            if (!(group = iotide_push(&comparison->groups)))
                break;
            *group = (struct iotide_group){trial->query, 0, entry->ranks};
            iteration = 0;
        }
        trial->iteration = (int64_t)iteration++;
        entry->group = comparison->groups.count - 1;
        group->successes += !trial->error;
        group->ranks = group->ranks == entry->ranks ? group->ranks : IOTIDE_UNKNOWN;
        run->iterations =
            trial->iteration >= run->iterations ? trial->iteration + 1 : run->iterations;
        run->workers = entry->ranks > run->workers ? entry->ranks : run->workers;
    }
    free(order);
    return group ? 0 : -1;
}

/* Each region's position in a depth-first, preorder walk. The caller frees the array. */
static uint32_t *preorder_positions(const struct iotide_regions *tree)
{
    size_t count = tree->paths.count;
    uint32_t *positions = calloc(3 * count, sizeof *positions);
    if (!positions)
        return NULL;
    uint32_t *descendants = positions + count, *next = descendants + count;
    for (size_t i = count; i-- > 1;)
        descendants[tree->paths.items[i].parent] += descendants[i] + 1;
    next[0] = 1;
    for (size_t i = 1; i < count; i++) {
        positions[i] = next[tree->paths.items[i].parent];
        next[tree->paths.items[i].parent] += descendants[i] + 1;
        next[i] = positions[i] + 1;
    }
    return positions;
}

static int by_position(const void *left, const void *right, void *positions)
{
    const struct iotide_compared *a = left, *b = right;
    uint32_t x = ((const uint32_t *)positions)[a->region],
             y = ((const uint32_t *)positions)[b->region];
    return x != y ? iotide_order(x, y) : iotide_order(a->group, b->group);
}

/* Adds a job to its group's running means. A metric that any job lacks becomes NAN. */
static int add_rows(const struct iotide_run_set *set, size_t index,
                    struct iotide_comparison *comparison, struct iotide_map *rows)
{
    const struct iotide_entry *entry = &set->entries.items[index];
    for (size_t i = 0; i < entry->cost_count; i++) {
        const struct iotide_region_cost *cost = &set->costs.items[entry->first_cost + i];
        uint64_t key = (uint64_t)cost->region << 32 | entry->group;
        uint32_t at = iotide_map_get(rows, key);
        if (at == IOTIDE_NONE &&
            (iotide_map_put(rows, key, at = (uint32_t)comparison->rows.count) < 0 ||
             !iotide_push(&comparison->rows)))
            return -1;
        struct iotide_compared *row = &comparison->rows.items[at];
        row->region = cost->region;
        row->group = (uint32_t)entry->group;
        row->jobs++;
        for (size_t k = 0; k < IOTIDE_COST_COUNT; k++)
            row->metrics[k] += ((cost->metrics[k] < 0 ? NAN : cost->metrics[k]) - row->metrics[k]) /
                               (double)row->jobs;
    }
    return 0;
}

static void compare_with_baseline(struct iotide_comparison *comparison,
                                  const struct iotide_map *rows)
{
    int64_t base_ranks = comparison->groups.items[comparison->baseline].ranks;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct iotide_compared *row = &comparison->rows.items[i];
        uint32_t at = iotide_map_get(rows, (uint64_t)row->region << 32 | comparison->baseline);
        const double *base = at == IOTIDE_NONE ? NULL : comparison->rows.items[at].metrics;
        for (size_t k = 0; k < IOTIDE_COST_COUNT; k++)
            row->changes[k] = !base                        ? NAN
                              : base[k] == row->metrics[k] ? 0
                                                           : row->metrics[k] / base[k] - 1;
        int64_t ranks = comparison->groups.items[row->group].ranks;
        bool has_ranks = ranks > 0 && base_ranks > 0;
        row->speedup = 1 / (1 + row->changes[IOTIDE_COST_TIME]);
        row->efficiency = has_ranks ? row->speedup * (double)base_ranks / (double)ranks : NAN;
        comparison->scales |= has_ranks && ranks != base_ranks;
    }
}

static int make_rows(const struct iotide_run_set *set, struct iotide_comparison *comparison)
{
    struct iotide_map rows = {0};
    uint32_t *positions = preorder_positions(comparison->tree);
    int result = positions ? 0 : -1;
    for (size_t i = 0; result == 0 && i < set->entries.count; i++)
        if (!set->sweep.runs.items->trials.items[i].error)
            result = add_rows(set, i, comparison, &rows);
    if (result == 0 && comparison->rows.count) {
        compare_with_baseline(comparison, &rows);
        qsort_r(comparison->rows.items, comparison->rows.count, sizeof *comparison->rows.items,
                by_position, positions);
    }
    iotide_map_free(&rows);
    free(positions);
    return result;
}

static int choose_baseline(struct iotide_comparison *comparison, const char *label,
                           struct iotide_error *error)
{
    char known[700] = "";
    for (size_t i = 0, size = 0; i < comparison->groups.count; i++) {
        const struct iotide_group *group = &comparison->groups.items[i];
        if (label ? strcmp(group->label, label) == 0 : group->successes > 0) {
            comparison->baseline = i;
            return 0;
        }
        if (size < sizeof known)
            size += (size_t)snprintf(known + size, sizeof known - size, i ? "; %s" : "%s",
                                     group->label);
    }
    return label
               ? iotide_fail(error, "there is no group '%s' to be the baseline; by %s they are %s",
                             label, comparison->key, known)
               : 0;
}

static void describe_run(struct iotide_run_set *set)
{
    struct iotide_run *run = set->sweep.runs.items;
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < set->entries.count; i++)
        if (set->entries.items[i].start_unix_ns > 0 && set->entries.items[i].start_unix_ns < first)
            first = set->entries.items[i].start_unix_ns;
    struct iotide_number date = iotide_date_text(first);
    const char *timestamp = first < INT64_MAX
                                ? iotide_arena_text(&set->sweep.arena, date.text, strlen(date.text))
                                : NULL;
    run->timestamp = timestamp ? timestamp : "";
    run->engine = differ_in(set, "program") ? "" : set->entries.items->program;
    iotide_run_sort(run);
}

int iotide_compare(struct iotide_run_set *set, const char *const *keys, size_t key_count,
                   const char *baseline, struct iotide_comparison *comparison,
                   struct iotide_error *error)
{
    *comparison = (struct iotide_comparison){.tree = &set->tree->regions};
    const char *defaults[3];
    if (!key_count) {
        key_count = default_keys(set, defaults);
        keys = defaults;
    }
    for (size_t i = 0; i < key_count; i++)
        if (!any_has(set, keys[i]))
            return fail_for_key(set, keys[i], error);
    struct iotide_trial *trials = set->sweep.runs.items->trials.items;
    for (size_t i = 0; i < set->entries.count; i++)
        if (!(trials[i].query = joined(set, keys, key_count, &set->entries.items[i])))
            return iotide_fail_memory(error);
    if (!(comparison->key = joined(set, keys, key_count, NULL)) || make_groups(set, comparison) < 0)
        return iotide_fail_memory(error);
    if (choose_baseline(comparison, baseline, error) < 0)
        return -1;
    if (make_rows(set, comparison) < 0)
        return iotide_fail_memory(error);
    describe_run(set);
    return 0;
}

void iotide_comparison_free(struct iotide_comparison *comparison)
{
    free(comparison->groups.items);
    free(comparison->rows.items);
}
