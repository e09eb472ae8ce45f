/* stripes.h: a file's Lustre layout, as the LUSTRE layer's blobs hold it.
 *
 * COMPONENTS is seven little-endian words a component, OST_IDS a word a stripe, and POOL_NAMES 16
 * bytes a component.
 */
#ifndef IOTIDE_MODEL_STRIPES_H
#define IOTIDE_MODEL_STRIPES_H

#include "base/cursor.h"
#include "model/job.h"

enum iotide_stripe_field {
    IOTIDE_STRIPE_SIZE,
    IOTIDE_STRIPE_COUNT,
    IOTIDE_STRIPE_PATTERN,
    IOTIDE_STRIPE_FLAGS,
    IOTIDE_STRIPE_START,
    IOTIDE_STRIPE_END, /* -1 for the end of the file */
    IOTIDE_STRIPE_MIRROR,
    IOTIDE_STRIPE_FIELDS,
};

enum { IOTIDE_POOL_NAME_BYTES = 16 };

/* Walks the components of one row. */
struct iotide_stripes {
    size_t component_count, ost_count;
    struct iotide_cursor components, osts, pools;
};

struct iotide_stripe_component {
    int64_t fields[IOTIDE_STRIPE_FIELDS];
    char pool[IOTIDE_POOL_NAME_BYTES + 1];
    const uint8_t *osts;
    size_t ost_count;
};

struct iotide_stripes iotide_stripes_of(const struct iotide_job *job,
                                        const struct iotide_table *table, size_t row);
/* False after the last component. */
bool iotide_stripes_next(struct iotide_stripes *stripes, struct iotide_stripe_component *component);

static inline int64_t iotide_stripe_ost(const struct iotide_stripe_component *component, size_t at)
{
    struct iotide_cursor word = iotide_cursor_over(component->osts + 8 * at, 8);
    return (int64_t)iotide_cursor_u64(&word);
}

#endif
