/* stripes.c: decodes the Lustre layout blobs. They come from a log, so every read is checked. */
#include "model/stripes.h"

static struct iotide_cursor blob_cursor(const struct iotide_job *job,
                                        const struct iotide_table *table, enum iotide_counter_id id,
                                        size_t row)
{
    struct iotide_blob blob = iotide_job_blob(job, iotide_table_find(table, id), row);
    return iotide_cursor_over(blob.bytes, blob.size);
}

struct iotide_stripes iotide_stripes_of(const struct iotide_job *job,
                                        const struct iotide_table *table, size_t row)
{
    struct iotide_stripes stripes = {
        .components = blob_cursor(job, table, IOTIDE_COUNTER_COMPONENTS, row),
        .osts = blob_cursor(job, table, IOTIDE_COUNTER_OST_IDS, row),
        .pools = blob_cursor(job, table, IOTIDE_COUNTER_POOL_NAMES, row)};
    struct iotide_stripes walk = stripes;
    for (struct iotide_stripe_component component; iotide_stripes_next(&walk, &component);) {
        stripes.component_count++;
        stripes.ost_count += component.ost_count;
    }
    return stripes;
}

bool iotide_stripes_next(struct iotide_stripes *stripes, struct iotide_stripe_component *component)
{
    *component = (struct iotide_stripe_component){0};
    for (int i = 0; i < IOTIDE_STRIPE_FIELDS; i++)
        component->fields[i] = (int64_t)iotide_cursor_u64(&stripes->components);
    int64_t count = component->fields[IOTIDE_STRIPE_COUNT];
    component->ost_count = count > 0 ? (size_t)count : 0;
    if (stripes->components.overrun ||
        component->ost_count > iotide_cursor_left(&stripes->osts) / 8)
        return false;
    component->osts = iotide_cursor_take(&stripes->osts, 8 * component->ost_count);
    const uint8_t *pool = iotide_cursor_take(&stripes->pools, IOTIDE_POOL_NAME_BYTES);
    if (pool)
        memcpy(component->pool, pool, IOTIDE_POOL_NAME_BYTES);
    return true;
}
