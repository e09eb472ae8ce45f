/* run_metadata.c: the public functions that describe a run. Numbers stay numbers until they are
 * collected, so neither stdio nor the program's locale is involved. */
#include <string.h>

#include "iotide/region.h"
#include "recorder/journal.h"
#include "schema/journal_regions.h"

enum { LONGEST_TYPE = 255 };

struct value {
    enum iotide_value_form form;
    uint64_t bits;
    const char *type, *text;
};

/* Two threads may add one key at once; the newer is then found by all, and by the collector. */
static struct iotide_journal_key *key_named(struct iotide_recorder *recorder, const char *name)
{
    struct iotide_journal_key *key;
    size_t length = strnlen(name, IOTIDE_LONGEST_REGION_NAME), count = 0;
    for (iotide_ref ref = recorder->journal->keys; ref; ref = key->next, count++) {
        key = iotide_at(recorder, ref);
        if (strncmp(key->name, name, length) == 0 && !key->name[length])
            return key;
    }
    iotide_ref ref = count < IOTIDE_MOST_METADATA
                         ? iotide_allocate(recorder, sizeof *key + length + 1, IOTIDE_NEED_FOLDER)
                         : 0;
    if (!ref)
        return NULL;
    key = iotide_at(recorder, ref);
    memcpy(key->name, name, length);
    iotide_publish(&recorder->journal->keys, ref, &key->next);
    return key;
}

static bool store(struct iotide_recorder *recorder, struct iotide_journal_key *key,
                  const struct value *value)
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
        if (!(ref = iotide_allocate(recorder, sizeof *stored + capacity, IOTIDE_NEED_FOLDER)))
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

static void set(const char *name, struct value value)
{
    struct iotide_recorder *recorder = iotide_recorder();
    if (!recorder || !name || !*name)
        return;
    struct iotide_journal_key *key = key_named(recorder, name);
    /* Of two values that are set at the same time, either may be the last. */
    if (key && atomic_exchange(&key->is_being_set, true))
        return;
    if (!key || !store(recorder, key, &value))
        recorder->journal->refused_metadata++;
    if (key)
        key->is_being_set = false;
}

void iotide_metadata_typed(const char *key, const char *type, const char *value)
{
    set(key,
        (struct value){IOTIDE_FORM_TEXT, 0, type && *type ? type : "string", value ? value : ""});
}

void iotide_metadata_string(const char *key, const char *value)
{
    iotide_metadata_typed(key, "string", value);
}

void iotide_metadata_int(const char *key, int64_t value)
{
    set(key, (struct value){IOTIDE_FORM_INT, (uint64_t)value, "int", ""});
}

void iotide_metadata_uint(const char *key, uint64_t value)
{
    set(key, (struct value){IOTIDE_FORM_UINT, value, "unsigned int", ""});
}

void iotide_metadata_double(const char *key, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    set(key, (struct value){IOTIDE_FORM_DOUBLE, bits, "double", ""});
}
