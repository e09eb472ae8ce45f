/* handles.c: a chained hash table of handles, under one mutex; see the header. */
#include "recorder/wrap/library/handles.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/hash.h"
#include "recorder/state/recorder.h"

struct handle_entry {
    struct handle_entry *next;
    const void *space;
    uint64_t handle;
    size_t size;
    char state[];
};

struct handle_table {
    uint32_t generation;
    pthread_mutex_t lock;
    size_t count, bucket_count;
    struct handle_entry **buckets;
};

/* Returns the table, locked, or NULL. The child of a fork abandons its parent's table, which
 * another thread may have been changing, and installs a new one by a sequentially consistent
 * compare-and-swap. */
static struct handle_table *lock_table(void)
{
    static struct handle_table *_Atomic current;
    struct handle_table *table = current;
    if (!table || table->generation != iotide_generation) {
        struct handle_table *fresh = malloc(sizeof *fresh);
        if (!fresh)
            return NULL;
        *fresh = (struct handle_table){.generation = iotide_generation,
                                       .lock = PTHREAD_MUTEX_INITIALIZER};
        if (atomic_compare_exchange_strong(&current, &table, fresh))
            table = fresh;
        else
            free(fresh);
    }
    pthread_mutex_lock(&table->lock);
    return table;
}

/* The link that leads to the entry, or the empty one at the end of its bucket. */
static struct handle_entry **link_to(const struct handle_table *table, const void *space,
                                     uint64_t handle)
{
    struct handle_entry **link =
        &table->buckets[iotide_hash_word(handle ^ (uintptr_t)space << 16) % table->bucket_count];
    while (*link && ((*link)->handle != handle || (*link)->space != space))
        link = &(*link)->next;
    return link;
}

static void grow(struct handle_table *table)
{
    struct handle_table grown = {.bucket_count = table->bucket_count * 4 + 64};
    grown.buckets = calloc(grown.bucket_count, sizeof(struct handle_entry *));
    if (!grown.buckets)
        return;
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct handle_entry *entry = table->buckets[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = NULL;
            *link_to(&grown, entry->space, entry->handle) = entry;
        }
    }
    free(table->buckets);
    table->buckets = grown.buckets;
    table->bucket_count = grown.bucket_count;
}

static void remove_entry(struct handle_table *table, const void *space, uint64_t handle)
{
    struct handle_entry **link = table->count ? link_to(table, space, handle) : NULL,
                        *entry = link ? *link : NULL;
    if (!entry)
        return;
    *link = entry->next;
    table->count--;
    free(entry);
}

void iotide_handle_put(const void *space, uint64_t handle, const void *state, size_t size)
{
    struct handle_table *table = lock_table();
    if (!table)
        return;
    remove_entry(table, space, handle);
    if (table->count >= table->bucket_count)
        grow(table);
    struct handle_entry *entry = table->bucket_count ? malloc(sizeof *entry + size) : NULL;
    if (entry) {
        *entry = (struct handle_entry){NULL, space, handle, size};
        memcpy(entry->state, state, size);
        *link_to(table, space, handle) = entry;
        table->count++;
    }
    pthread_mutex_unlock(&table->lock);
}

bool iotide_handle_get(const void *space, uint64_t handle, void *state, size_t size)
{
    struct handle_table *table = lock_table();
    if (!table)
        return false;
    const struct handle_entry *entry = table->count ? *link_to(table, space, handle) : NULL;
    bool found = entry && entry->size == size;
    if (found)
        memcpy(state, entry->state, size);
    pthread_mutex_unlock(&table->lock);
    return found;
}

void iotide_handle_forget(const void *space, uint64_t handle)
{
    struct handle_table *table = lock_table();
    if (!table)
        return;
    remove_entry(table, space, handle);
    pthread_mutex_unlock(&table->lock);
}
