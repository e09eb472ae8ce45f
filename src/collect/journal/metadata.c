/* metadata.c: what the settings and the programs said about the run. The first to set a key wins:
 * the settings, then processes by rank and by start. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/order.h"
#include "base/units.h"
#include "collect/journal/collector.h"
#include "collect/journal/mask.h"
#include "model/facts.h"

struct metadata_builder {
    struct iotide_collector *collector;
    struct iotide_map seen;
    size_t own_count; /* of the items that the job had before */
};

static int add(struct metadata_builder *builder, const char *key, const char *type,
               const char *value)
{
    struct iotide_job *job = builder->collector->job;
    uint64_t hash = iotide_hash_bytes(key, strlen(key));
    if (iotide_map_get(&builder->seen, hash) != IOTIDE_NONE)
        return 0;
    const char *patterns =
        iotide_setting_text(&builder->collector->recording->settings, IOTIDE_SETTING_MASK);
    bool is_secret = iotide_is_secret_name(patterns, key, strlen(key));
    value = is_secret ? "***" : iotide_mask_secrets(job, patterns, value);
    if (!value || iotide_map_put(&builder->seen, hash, 0) < 0 ||
        iotide_job_add_typed_metadata(job, key, is_secret ? "string" : type, value) < 0)
        return -1;
    /* A job has each key once, and what the user says wins. */
    for (size_t i = 0; i < builder->own_count; i++)
        if (strcmp(job->metadata.items[i].key, key) == 0)
            job->metadata.items[i] = job->metadata.items[--job->metadata.count];
    return 0;
}

/* Backwards, so that the last value given for a key counts. */
static int add_settings(struct metadata_builder *builder)
{
    IOTIDE_ARRAY(const char *) items = {0};
    int result = 0;
    for (const char *item =
             iotide_setting_text(&builder->collector->recording->settings, IOTIDE_SETTING_META);
         result == 0 && *item; item = iotide_next_item(item))
        result = iotide_append(&items, item);
    while (result == 0 && items.count) {
        const char *item = items.items[--items.count], *value = strchr(item, '=');
        if (!value)
            continue;
        char *key = strndup(item, (size_t)(value++ - item));
        result = key ? add(builder, key, iotide_guess_type(value), value) : -1;
        free(key);
    }
    free(items.items);
    return result;
}

static struct iotide_number number_text(const struct iotide_journal_value *value)
{
    struct iotide_number number;
    double as_double = iotide_double_of((int64_t)value->bits);
    if (value->form == IOTIDE_FORM_INT)
        snprintf(number.text, sizeof number.text, "%" PRId64, (int64_t)value->bits);
    else if (value->form == IOTIDE_FORM_UINT)
        snprintf(number.text, sizeof number.text, "%" PRIu64, value->bits);
    else if (isfinite(as_double))
        number = iotide_double_text(as_double);
    else
        snprintf(number.text, sizeof number.text, "%g", as_double);
    return number;
}

static int add_key(struct metadata_builder *builder, struct iotide_journal_view *view,
                   const char *name, iotide_ref ref)
{
    const size_t head = offsetof(struct iotide_journal_value, text);
    const struct iotide_journal_value *value = iotide_view_as(iotide_journal_value, view, ref);
    const char *type = value ? iotide_view_text(view, ref, head) : NULL;
    const char *text = type ? iotide_view_text(view, ref, head + strlen(type) + 1) : NULL;
    if (!name || !text)
        return 0;
    return add(builder, name, type,
               value->form == IOTIDE_FORM_TEXT ? text : number_text(value).text);
}

static int add_keys(struct metadata_builder *builder, struct iotide_journal_view *view)
{
    /* The list is newest first. */
    iotide_ref refs[2 * IOTIDE_MOST_METADATA];
    size_t count = 0;
    const struct iotide_journal_key *key;
    for (iotide_ref ref = view->journal->keys;
         count < IOTIDE_COUNT_OF(refs) && (key = iotide_view_as(iotide_journal_key, view, ref));
         ref = key->next)
        refs[count++] = ref;
    while (count--) {
        key = iotide_view_as(iotide_journal_key, view, refs[count]);
        const char *name =
            iotide_view_text(view, refs[count], offsetof(struct iotide_journal_key, name));
        if (key && add_key(builder, view, name, key->value) < 0)
            return -1;
    }
    return 0;
}

static int by_rank(const void *a, const void *b)
{
    const struct iotide_member *x = a, *y = b;
    if (x->rank != y->rank)
        return (uint64_t)x->rank < (uint64_t)y->rank ? -1 : 1;
    return iotide_order(x->start_ticks, y->start_ticks);
}

static bool is_annotated(const struct iotide_member *member)
{
    return member->has_metadata || member->region_ticks;
}

/* A program that marks regions or sets metadata is the one meant, not its launcher or shell. */
static const char *main_program(const struct iotide_collector *collector)
{
    const struct iotide_member *best = NULL;
    for (size_t i = 0; i < collector->members.count; i++) {
        const struct iotide_member *member = &collector->members.items[i];
        if (!best || (is_annotated(member) == is_annotated(best) ? by_rank(member, best) < 0
                                                                 : is_annotated(member)))
            best = member;
    }
    return best ? best->program : NULL;
}

static int add_places(struct metadata_builder *builder)
{
    const char *directory = builder->collector->recording->first_directory;
    const char *program = main_program(builder->collector);
    if (!program)
        return 0;
    return (*directory && add(builder, "working_directory", "path", directory) < 0) ||
                   (*program && add(builder, "executablepath", "path", program) < 0)
               ? -1
               : 0;
}

static int add_programs(struct metadata_builder *builder)
{
    const struct iotide_collector *collector = builder->collector;
    struct iotide_member *setters = calloc(collector->members.count + 1, sizeof *setters);
    if (!setters)
        return -1;
    size_t count = 0;
    for (size_t i = 0; i < collector->members.count; i++)
        if (collector->members.items[i].has_metadata)
            setters[count++] = collector->members.items[i];
    qsort(setters, count, sizeof *setters, by_rank);
    int result = 0;
    for (size_t i = 0; result == 0 && i < count; i++) {
        struct iotide_journal_view view;
        if (iotide_journals_view(collector->journals, setters[i].journal, &view) > 0)
            result = add_keys(builder, &view);
        iotide_view_close(&view);
    }
    free(setters);
    return result;
}

int iotide_collect_metadata(struct iotide_collector *collector)
{
    struct iotide_job *job = collector->job;
    struct metadata_builder builder = {.collector = collector, .own_count = job->metadata.count};
    bool failed =
        add_settings(&builder) < 0 || add_programs(&builder) < 0 || add_places(&builder) < 0;
    iotide_map_free(&builder.seen);
    return failed ? -1 : 0;
}
