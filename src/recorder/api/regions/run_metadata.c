/* run_metadata.c: the iotide_metadata_*() functions, which describe a run.
 *
 * Nothing here waits for a lock or uses the heap. Keys form an insert-only list, published by
 * compare-and-swap. A value is double-buffered and swapped in by a sequentially consistent
 * exchange. Numbers are stored in binary, so neither stdio nor the program's locale is involved.
 */
#include "recorder/api/regions/run_metadata.h"

#include <string.h>

#include "base/sys.h"
#include "iotide/region.h"
#include "recorder/api/instances.h"
#include "recorder/state/journal.h"
#include "schema/journal_regions.h"

enum { LONGEST_TYPE = 255, DORMANT_BYTES = 4 << 20 };

struct run_value {
    enum iotide_value_form form;
    uint64_t bits;
    const char *type, *text;
};

/* Finds or adds a key. If two threads add the same key at once, every later lookup and the
 * collector find the newer entry. */
static struct iotide_journal_key *key_named(struct iotide_recorder *recorder, const char *name)
{
    struct iotide_journal_key *key;
    size_t length = strnlen(name, IOTIDE_LONGEST_REGION_NAME), count = 0;
    for (iotide_ref ref = recorder->journal->keys; ref; ref = key->next, count++) {
        key = iotide_at(recorder, ref);
        if (strncmp(key->name, name, length) == 0 && !key->name[length])
            return key;
    }
    iotide_ref ref =
        count < IOTIDE_MOST_METADATA
            ? iotide_allocate(recorder, sizeof *key + length + 1, IOTIDE_NEED_DIRECTORY)
            : 0;
    if (!ref)
        return NULL;
    key = iotide_at(recorder, ref);
    memcpy(key->name, name, length);
    iotide_publish(&recorder->journal->keys, ref, &key->next);
    return key;
}

static bool store(struct iotide_recorder *recorder, struct iotide_journal_key *key,
                  const struct run_value *value)
{
    size_t type_length = strnlen(value->type, LONGEST_TYPE);
    size_t length = strnlen(value->text, IOTIDE_LONGEST_METADATA + 1);
    if (length > IOTIDE_LONGEST_METADATA)
        return false;
    size_t size = type_length + length + 2;
    iotide_ref ref = key->spare;
    struct iotide_journal_value *stored = iotide_at(recorder, ref);
    if (!ref || stored->capacity < size) {
        size_t capacity = ref ? 2 * size : size; /* so that a growing value wastes little */
        if (!(ref = iotide_allocate(recorder, sizeof *stored + capacity, IOTIDE_NEED_DIRECTORY)))
            return false;
        stored = iotide_at(recorder, ref);
        stored->capacity = (uint32_t)capacity;
    }
    stored->form = (uint8_t)value->form;
    stored->bits = value->bits;
    memcpy(stored->text, value->type, type_length);
    memcpy(stored->text + type_length + 1, value->text, length);
    stored->text[type_length] = stored->text[size - 1] = '\0';
    key->spare = atomic_exchange(&key->value, ref);
    return true;
}

static void set_in(struct iotide_recorder *recorder, const char *name, struct run_value value)
{
    struct iotide_journal_key *key = key_named(recorder, name);
    /* If another thread is setting this key, drop this value: either could have been the last. */
    if (key && atomic_exchange(&key->is_being_set, true))
        return;
    if (!key || !store(recorder, key, &value))
        recorder->journal->refused_metadata++;
    if (key)
        key->is_being_set = false;
}

/* A stand-in journal for the metadata of a dormant process, in case it is activated later. Only the
 * pages that are touched use memory. */
static struct iotide_recorder *_Atomic dormant_store;

static struct iotide_recorder *dormant_recorder(void)
{
    struct iotide_recorder *made, *none = NULL;
    if (dormant_store || !(made = iotide_sys_map(-1, sizeof *made + DORMANT_BYTES)))
        return dormant_store;
    made->journal = (struct iotide_journal *)(made + 1);
    made->journal->capacity = DORMANT_BYTES;
    made->journal->reserved = DORMANT_BYTES;
    made->journal->used = sizeof *made->journal;
    if (!atomic_compare_exchange_strong(&dormant_store, &none, made))
        iotide_sys_unmap(made, sizeof *made + DORMANT_BYTES);
    return dormant_store;
}

void iotide_metadata_replay(struct iotide_recorder *recorder)
{
    const struct iotide_journal_key *key;
    for (iotide_ref ref = dormant_store ? dormant_store->journal->keys : 0; ref; ref = key->next) {
        key = iotide_at(dormant_store, ref);
        const struct iotide_journal_value *kept = iotide_at(dormant_store, key->value);
        if (key->value)
            set_in(
                recorder, key->name,
                (struct run_value){kept->form, kept->bits, kept->text, strchr(kept->text, 0) + 1});
    }
    recorder->journal->refused_metadata +=
        dormant_store ? dormant_store->journal->refused_metadata : 0;
}

static void set(const char *name, struct run_value value)
{
    if (!name || !*name)
        return;
    struct iotide_recorder *recorder = iotide_recorder();
    if (recorder || (recorder = dormant_recorder()))
        set_in(recorder, name, value);
}

void iotide_metadata_typed(const char *key, const char *type, const char *value)
{
    if (iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_metadata_typed)(key, type, value);
        return;
    }
    set(key, (struct run_value){IOTIDE_FORM_TEXT, 0, type && *type ? type : "string",
                                value ? value : ""});
}

void iotide_metadata_string(const char *key, const char *value)
{
    iotide_metadata_typed(key, "string", value);
}

void iotide_metadata_int(const char *key, int64_t value)
{
    if (iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_metadata_int)(key, value);
        return;
    }
    set(key, (struct run_value){IOTIDE_FORM_INT, (uint64_t)value, "int", ""});
}

void iotide_metadata_uint(const char *key, uint64_t value)
{
    if (iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_metadata_uint)(key, value);
        return;
    }
    set(key, (struct run_value){IOTIDE_FORM_UINT, value, "unsigned int", ""});
}

void iotide_metadata_double(const char *key, double value)
{
    if (iotide_is_secondary) {
        IOTIDE_IN_PRIMARY(iotide_metadata_double)(key, value);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    set(key, (struct run_value){IOTIDE_FORM_DOUBLE, bits, "double", ""});
}
