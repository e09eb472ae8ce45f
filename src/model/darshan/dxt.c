/* dxt.c: groups a job's trace into DXT records. */
#include "model/darshan/dxt.h"

#include <stdlib.h>

#include "base/hash.h"

/* IOTIDE_NONE if memory ran out. */
static uint32_t record_for(struct iotide_dxt *dxt, struct iotide_dxt_layer *layer, uint32_t object,
                           uint32_t process)
{
    uint64_t key = (uint64_t)object << 32 | dxt->view->leaders[process];
    uint32_t index = iotide_map_get(&layer->by_key, key);
    if (index != IOTIDE_NONE)
        return index;
    index = (uint32_t)layer->records.count;
    if (iotide_append(&layer->records, {.object = object, .process = process}) < 0 ||
        iotide_map_put(&layer->by_key, key, index) < 0)
        return IOTIDE_NONE;

    return index;
}

static int count_thread(struct iotide_dxt *dxt, struct iotide_dxt_record *record, uint64_t number,
                        uint64_t thread)
{
    if (record->thread_count && record->last_thread == thread)
        return 0;
    record->last_thread = thread;
    uint64_t key = iotide_hash_word(number) ^ thread;
    record->thread_count += iotide_map_get(&dxt->threads, key) == IOTIDE_NONE;
    return iotide_map_put(&dxt->threads, key, 0);
}

static int gather_block(void *context, const struct iotide_operation *block, size_t count,
                        struct iotide_error *error)
{
    struct iotide_dxt *dxt = context;
    for (const struct iotide_operation *one = block; one < block + count; one++) {
        struct iotide_dxt_layer *layer = &dxt->layers[one->layer];
        if (!layer->is_wanted || one->error || !iotide_kind_moves_data(one->kind)) {
            dxt->left_out++;
            continue;
        }
        uint32_t index = record_for(dxt, layer, one->object, one->process);
        uint64_t number = (uint64_t)one->layer << 32 | index;
        if (index == IOTIDE_NONE ||
            count_thread(dxt, &layer->records.items[index], number, one->thread) < 0)
            return iotide_fail_memory(error);
        bool is_read = one->kind == IOTIDE_KIND_READ;
        layer->records.items[index].counts[is_read]++;
        struct iotide_segment segment = {one->offset, one->moved, one->start_s, one->end_s,
                                         one->thread};
        if (iotide_segments_add(dxt->segments, number << 1 | is_read, &segment, error) < 0)
            return -1;
    }
    return 0;
}

static int add_listed_records(struct iotide_dxt *dxt, const struct iotide_darshan_module *module)
{
    const struct iotide_table *listed = dxt->view->tables[module->layer];
    struct iotide_dxt_layer *layer = &dxt->layers[module->traced];
    layer->is_wanted = true;
    for (size_t row = 0; row < listed->row_count; row++) {
        uint32_t process = iotide_table_process(listed, row);
        if (process != IOTIDE_NONE &&
            record_for(dxt, layer, iotide_table_object(listed, row), process) == IOTIDE_NONE)
            return -1;
    }
    return 0;
}

int iotide_dxt_gather(const struct iotide_darshan_view *view, bool every_layer,
                      struct iotide_dxt *dxt, struct iotide_error *error)
{
    *dxt = (struct iotide_dxt){.view = view, .segments = iotide_segments_new()};
    if (!dxt->segments)
        return iotide_fail_memory(error);
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++)
        dxt->layers[layer].is_wanted = every_layer;
    for (int slot = 0; slot < IOTIDE_DARSHAN_MODULES; slot++)
        if (iotide_darshan_modules[slot].shape == IOTIDE_DARSHAN_TRACE &&
            add_listed_records(dxt, &iotide_darshan_modules[slot]) < 0)
            return iotide_fail_memory(error);
    if (iotide_trace_scan(&view->job->trace, gather_block, dxt, error) < 0)
        return -1;
    return iotide_segments_finish(dxt->segments, error);
}

void iotide_dxt_free(struct iotide_dxt *dxt)
{
    for (int layer = 0; layer < IOTIDE_LAYER_COUNT; layer++) {
        free(dxt->layers[layer].records.items);
        iotide_map_free(&dxt->layers[layer].by_key);
    }
    iotide_map_free(&dxt->threads);
    iotide_segments_free(dxt->segments);
}
