/* layouts.c: turns Lustre's layout attributes (lov_user_md, lov_comp_md_v1) into LUSTRE rows. */
#include <stdlib.h>
#include <sys/xattr.h>

#include "base/buffer.h"
#include "collect/journal/collector.h"
#include "model/object_id.h"
#include "model/stripes.h"

enum {
    PLAIN_MAGIC = 0x0bd10bd0,
    POOL_MAGIC = 0x0bd30bd0,
    COMPOSITE_MAGIC = 0x0bd60bd0,
    COMPOSITE_HEAD_BYTES = 32,
    ENTRY_BYTES = 48,
    STRIPE_BYTES = 24,
    IS_INSTANTIATED = 0x10,
    LARGEST_ATTRIBUTE = 64 * 1024,
};

struct lustre_layout {
    struct iotide_buffer components, osts, pools;
    uint64_t reach; /* the end of the extents that have their targets */
};

/* The attribute's bits, as the numbers of Lustre's library, which Darshan stores. */
static uint64_t pattern_of(uint32_t bits)
{
    enum { ON_METADATA_SERVER = 0x100, OVERSTRIPED = 0x200 };
    return bits & ON_METADATA_SERVER ? 2 : bits & OVERSTRIPED ? 4 : 0;
}

static void add_component(struct lustre_layout *layout, struct iotide_cursor in, uint64_t *fields)
{
    static const char NO_POOL[IOTIDE_POOL_NAME_BYTES];
    uint32_t magic = iotide_cursor_u32(&in);
    fields[IOTIDE_STRIPE_PATTERN] = pattern_of(iotide_cursor_u32(&in));
    iotide_cursor_take(&in, 16);
    fields[IOTIDE_STRIPE_SIZE] = iotide_cursor_u32(&in);
    uint32_t count = iotide_cursor_u32(&in) & 0xffff;
    const void *pool = magic == POOL_MAGIC ? iotide_cursor_take(&in, sizeof NO_POOL) : NULL;
    if (in.overrun || (magic != PLAIN_MAGIC && magic != POOL_MAGIC) ||
        count > iotide_cursor_left(&in) / STRIPE_BYTES)
        return;
    fields[IOTIDE_STRIPE_COUNT] = count;
    for (int i = 0; i < IOTIDE_STRIPE_FIELDS; i++)
        iotide_buffer_u64(&layout->components, fields[i]);
    iotide_buffer_add(&layout->pools, pool ? pool : NO_POOL, sizeof NO_POOL);
    for (uint32_t i = 0; i < count; i++) {
        iotide_cursor_take(&in, STRIPE_BYTES - 4);
        iotide_buffer_u64(&layout->osts, iotide_cursor_u32(&in));
    }
    if (fields[IOTIDE_STRIPE_END] > layout->reach)
        layout->reach = fields[IOTIDE_STRIPE_END];
}

static void parse(struct lustre_layout *layout, const uint8_t *bytes, size_t size)
{
    layout->components.size = layout->osts.size = layout->pools.size = layout->reach = 0;
    uint64_t fields[IOTIDE_STRIPE_FIELDS] = {[IOTIDE_STRIPE_END] = UINT64_MAX};
    struct iotide_cursor in = iotide_cursor_over(bytes, size);
    if (iotide_cursor_u32(&in) != COMPOSITE_MAGIC) {
        add_component(layout, iotide_cursor_over(bytes, size), fields);
        return;
    }
    iotide_cursor_take(&in, 8);
    uint32_t count = iotide_cursor_u32(&in) >> 16;
    iotide_cursor_take(&in, COMPOSITE_HEAD_BYTES - 16);
    for (uint32_t i = 0; i < count && iotide_cursor_left(&in) >= ENTRY_BYTES; i++) {
        fields[IOTIDE_STRIPE_MIRROR] = iotide_cursor_u32(&in) >> 16 & 0x7fff;
        fields[IOTIDE_STRIPE_FLAGS] = iotide_cursor_u32(&in);
        fields[IOTIDE_STRIPE_START] = iotide_cursor_u64(&in);
        fields[IOTIDE_STRIPE_END] = iotide_cursor_u64(&in);
        size_t start = iotide_cursor_u32(&in), length = iotide_cursor_u32(&in);
        iotide_cursor_take(&in, ENTRY_BYTES - 32);
        if (fields[IOTIDE_STRIPE_FLAGS] & IS_INSTANTIATED && start + length <= size)
            add_component(layout, iotide_cursor_over(bytes + start, length), fields);
    }
}

static uint64_t end_of_writes(struct iotide_journal_view *view,
                              const struct iotide_journal_file *file)
{
    uint64_t end = 0;
    iotide_view_each (iotide_journal_record, record, view, file->records)
        if (record->transfers[IOTIDE_KIND_WRITE].end_offset > end)
            end = record->transfers[IOTIDE_KIND_WRITE].end_offset;
    return end;
}

/* The recorder read the layout at open, but Lustre gives an extent its targets at the first write.
 */
static void read_again(struct lustre_layout *layout, const char *path)
{
    uint8_t *bytes = malloc(LARGEST_ATTRIBUTE);
    ssize_t size = bytes ? getxattr(path, IOTIDE_LAYOUT_ATTRIBUTE, bytes, LARGEST_ATTRIBUTE) : -1;
    if (size > 0)
        parse(layout, bytes, (size_t)size);
    free(bytes);
}

static int put_blob(struct iotide_job *job, size_t row, enum iotide_counter_id id,
                    const struct iotide_buffer *bytes)
{
    struct iotide_column *column = iotide_table_column(&job->layers[IOTIDE_LAYER_LUSTRE], id);
    int64_t cell = bytes->failed ? -1 : iotide_job_add_blob(job, bytes->bytes, bytes->size);
    return !column || cell < 0 ? -1 : iotide_column_set(column, row, cell);
}

static int add_row(struct iotide_collector *collector, struct iotide_journal_reading *reading,
                   const struct iotide_journal_layout *kept, struct lustre_layout *layout)
{
    struct iotide_job *job = collector->job;
    const struct iotide_journal_file *file = iotide_view_file(&reading->view, kept->file);
    if (file && file->successor)
        file = iotide_view_file(&reading->view, file->successor);
    if (!file)
        return 0;
    uint64_t id = iotide_object_id(file->name, IOTIDE_OBJECT_FILE);
    uint32_t object = iotide_map_get(&job->object_by_id, id);
    if (object == IOTIDE_NONE || iotide_map_get(&collector->laid_out, id) != IOTIDE_NONE)
        return 0;
    parse(layout, kept->bytes, kept->size);
    if (end_of_writes(&reading->view, file) > layout->reach && collector->is_same_boot)
        read_again(layout, file->name);
    if (!layout->components.size)
        return 0;
    uint32_t row =
        iotide_table_add_row(&job->layers[IOTIDE_LAYER_LUSTRE], object, reading->process);
    return row == IOTIDE_NONE || iotide_map_put(&collector->laid_out, id, row) < 0 ||
                   put_blob(job, row, IOTIDE_COUNTER_COMPONENTS, &layout->components) < 0 ||
                   put_blob(job, row, IOTIDE_COUNTER_OST_IDS, &layout->osts) < 0 ||
                   put_blob(job, row, IOTIDE_COUNTER_POOL_NAMES, &layout->pools) < 0
               ? -1
               : 0;
}

int iotide_collect_layouts(struct iotide_collector *collector,
                           struct iotide_journal_reading *reading)
{
    struct iotide_journal_view *view = &reading->view;
    struct lustre_layout layout = {0};
    size_t steps = 0;
    int result = 0;
    for (iotide_ref ref = view->journal->layouts; result == 0 && iotide_view_step(view, &steps);) {
        const struct iotide_journal_layout *kept = iotide_view_as(iotide_journal_layout, view, ref);
        if (!kept || !iotide_view_at(view, ref, sizeof *kept + kept->size))
            break;
        result = add_row(collector, reading, kept, &layout);
        ref = kept->next;
    }
    iotide_buffer_free(&layout.components);
    iotide_buffer_free(&layout.osts);
    iotide_buffer_free(&layout.pools);
    return result;
}
