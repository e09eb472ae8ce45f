/* held.c: buffers Caliper's marks and metadata while the recorder is dormant; see the header. */
#include "recorder/caliper/held.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/buffer.h"
#include "caliper/cali-manager.h"
#include "caliper/cali.h"
#include "recorder/api/caliper_hook.h"

enum { MOST_DEPTH = 4096, MOST_KEYS = 4096 };

/* Set once, with a release store, after `stack_key` has been created. */
int iotide_cali_may_hold;
static atomic_bool is_released;

/* The thread's held regions. Each entry is a byte (the kind plus one), a name and a NUL. */
static __thread struct stack {
    struct iotide_buffer entries;
    size_t depth, too_deep;
} own_stack;
static pthread_key_t stack_key;

static pthread_mutex_t metadata_lock = PTHREAD_MUTEX_INITIALIZER;
static IOTIDE_ARRAY(char *) metadata; /* each is a key, a type and a value, with their NULs */

static void free_stack(void *stack)
{
    iotide_buffer_free(&((struct stack *)stack)->entries);
    *(struct stack *)stack = (struct stack){0};
}

void iotide_cali_expect_manager(void)
{
    if (!IOTIDE_CALI_MAY_HOLD && !iotide_private_profile_is_recording() &&
        pthread_key_create(&stack_key, free_stack) == 0)
        __atomic_store_n(&iotide_cali_may_hold, 1, __ATOMIC_RELEASE);
}

static const char *next_text(const char *text)
{
    return text + strlen(text) + 1;
}

static void release_metadata(void)
{
    pthread_mutex_lock(&metadata_lock);
    for (size_t i = 0; i < metadata.count; i++) {
        const char *type = next_text(metadata.items[i]);
        iotide_metadata_typed(metadata.items[i], type, next_text(type));
        free(metadata.items[i]);
    }
    metadata.count = 0;
    pthread_mutex_unlock(&metadata_lock);
    is_released = true;
}

bool iotide_held_catch_up(void)
{
    struct stack *stack = &own_stack;
    if (!is_released && !iotide_private_profile_is_recording())
        return false;
    if (!is_released)
        release_metadata();
    const char *entry = (const char *)stack->entries.bytes;
    for (size_t i = 0; i < stack->depth; i++, entry = next_text(entry))
        iotide_region_begin_as((enum iotide_region_kind)(*entry - 1), entry + 1, strlen(entry + 1));
    if (entry)
        free_stack(stack);
    return true;
}

void iotide_held_begin(enum iotide_region_kind kind, const char *name)
{
    struct stack *stack = &own_stack;
    name = name ? name : "";
    size_t length = strlen(name);
    if (iotide_held_catch_up()) {
        iotide_region_begin_as(kind, name, length);
        return;
    }
    if (!stack->entries.bytes)
        pthread_setspecific(stack_key, stack);
    uint8_t *entry = stack->depth < MOST_DEPTH && !stack->too_deep
                         ? iotide_buffer_extend(&stack->entries, length + 2)
                         : NULL;
    if (!entry) {
        stack->too_deep++;
        return;
    }
    *entry = (uint8_t)(kind + 1);
    memcpy(entry + 1, name, length + 1);
    stack->depth++;
}

static size_t start_of_innermost(const struct stack *stack)
{
    const uint8_t *end_before = memrchr(stack->entries.bytes, 0, stack->entries.size - 1);
    return end_before ? (size_t)(end_before + 1 - stack->entries.bytes) : 0;
}

void iotide_held_end(enum iotide_region_kind kind, const char *name)
{
    struct stack *stack = &own_stack;
    if (iotide_held_catch_up()) {
        iotide_region_end_as(kind, name, name ? strlen(name) : 0);
    } else if (stack->too_deep) {
        stack->too_deep--;
    } else if (stack->depth) {
        stack->entries.size = start_of_innermost(stack);
        stack->depth--;
    }
}

const char *iotide_held_innermost(void)
{
    const struct stack *stack = &own_stack;
    if (iotide_held_catch_up())
        return iotide_region_current();
    return stack->depth ? (const char *)stack->entries.bytes + start_of_innermost(stack) + 1 : NULL;
}

static void hold_metadata(const char *key, const char *type, const char *value)
{
    size_t at = 0;
    while (at < metadata.count && strcmp(metadata.items[at], key) != 0)
        at++;
    char *entry = at < MOST_KEYS ? malloc(strlen(key) + strlen(type) + strlen(value) + 3) : NULL;
    if (!entry || (at == metadata.count && !iotide_push(&metadata))) {
        free(entry);
        return;
    }
    stpcpy(stpcpy(stpcpy(entry, key) + 1, type) + 1, value);
    free(metadata.items[at]);
    metadata.items[at] = entry;
}

void iotide_held_metadata(const char *key, const char *type, const char *value)
{
    if (!key || !value)
        return;
    pthread_mutex_lock(&metadata_lock);
    if (iotide_private_profile_is_recording() && !metadata.count)
        iotide_metadata_typed(key, type, value);
    else
        hold_metadata(key, type, value);
    pthread_mutex_unlock(&metadata_lock);
}
