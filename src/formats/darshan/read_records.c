/* read_records.c: turns the records of one Darshan module into the rows of its layer, following the
 * layouts in model/darshan/modules.c. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "formats/darshan/reader.h"
#include "model/stripes.h"

struct record_reader {
    struct iotide_darshan_reader *reader;
    const struct iotide_darshan_module *module;
    unsigned version;
    struct iotide_table *table;
    const struct iotide_darshan_layout *layout;
    struct iotide_column **columns; /* one a field; NULL where it is no counter */
    size_t obsolete_at;             /* SIZE_MAX if there is no such field */
    struct iotide_buffer words, components, pools;
    uint32_t row;
    bool out_of_memory;
};

static int use_layout(struct record_reader *records, bool of_summary)
{
    free(records->columns);
    records->columns = NULL;
    records->obsolete_at = SIZE_MAX;
    if (!(records->layout = iotide_darshan_layout(records->module, records->version, of_summary)))
        return -1;
    size_t count = records->layout->fields.count;
    records->columns = calloc(count + 1, sizeof(struct iotide_column *));
    for (size_t i = 0, at = 0; records->columns && i < count; i++) {
        const struct iotide_darshan_field *field = &records->layout->fields.items[i];
        if (iotide_darshan_is_counter(field) &&
            !(records->columns[i] = iotide_table_column_named(records->table, field->name)))
            return -1;
        if (field->type == IOTIDE_DARSHAN_OBSOLETE)
            records->obsolete_at = at;
        at += field->size;
    }
    return records->columns ? 0 : -1;
}

static void set(struct record_reader *records, struct iotide_column *column, int64_t value)
{
    if (!column || (value && iotide_column_set(column, records->row, value) < 0))
        records->out_of_memory = true;
}

/* Neighbouring rows mostly hold the same blob, and then share it. */
static void set_blob(struct record_reader *records, struct iotide_column *column, const void *bytes,
                     size_t size)
{
    struct iotide_job *job = records->reader->job;
    if (!size)
        return;
    size_t before = records->row ? records->row - 1 : 0;
    struct iotide_blob last = iotide_job_blob(job, column, before);
    int64_t cell = last.size == size && memcmp(last.bytes, bytes, size) == 0
                       ? iotide_column_get(column, before)
                       : iotide_job_add_blob(job, bytes, size);
    set(records, cell < 0 ? NULL : column, cell);
}

static void move_buffer(struct record_reader *records, struct iotide_buffer *buffer,
                        struct iotide_column *column)
{
    records->out_of_memory |= buffer->failed;
    set_blob(records, column, buffer->bytes, buffer->size);
    buffer->size = 0;
}

static int add_row(struct record_reader *records, struct iotide_darshan_key key)
{
    struct iotide_darshan_reader *reader = records->reader;
    const char *name = records->module->layer == IOTIDE_LAYER_BGQ ? "darshan-bgq-record" : "";
    uint32_t object = iotide_job_object(reader->job, key.id, name, IOTIDE_OBJECT_FILE);
    uint32_t process =
        key.rank < 0 ? IOTIDE_NONE
                     : iotide_process_of_rank(reader->job, &reader->process_by_rank, key.rank);
    if (object == IOTIDE_NONE || (process == IOTIDE_NONE && key.rank >= 0))
        return iotide_fail_memory(reader->error);
    records->row = iotide_table_add_row(records->table, object, process);
    return records->row == IOTIDE_NONE ? iotide_fail_memory(reader->error) : 0;
}

/* The only text field in any record is the host name of its rank. */
static void set_host(struct record_reader *records, struct iotide_column *column, const char *text,
                     size_t length)
{
    struct iotide_job *job = records->reader->job;
    set_blob(records, column, text, length);
    uint32_t process = iotide_table_process(records->table, records->row);
    if (process != IOTIDE_NONE && length && !records->out_of_memory)
        job->processes.items[process].host = iotide_job_blob(job, column, records->row).bytes;
}

static int read_special_field(struct record_reader *records,
                              const struct iotide_darshan_field *field,
                              struct iotide_column *column, struct iotide_cursor *record)
{
    struct iotide_cursor cursor = *record;
    const char *bytes = (const char *)iotide_cursor_take(record, field->size);
    switch (bytes ? field->type : IOTIDE_DARSHAN_UNUSED) {
    case IOTIDE_DARSHAN_ADDEND:
        set(records, column,
            (int64_t)(iotide_cursor_u64(&cursor) +
                      (uint64_t)iotide_column_get(column, records->row)));
        break;
    case IOTIDE_DARSHAN_FLAG:
        set(records, column, iotide_cursor_u32(&cursor));
        break;
    case IOTIDE_DARSHAN_LETTERS:
        if (iotide_cursor_u64(&cursor) != iotide_darshan_letters(field))
            return iotide_darshan_fail(records->reader->region, "its summary record is missing");
        break;
    case IOTIDE_DARSHAN_BYTES:
        set_blob(records, column, bytes, field->size);
        break;
    case IOTIDE_DARSHAN_TEXT:
        set_host(records, column, bytes, strnlen(bytes, field->size));
        break;
    case IOTIDE_DARSHAN_WORDS:
        for (unsigned i = 0; i < field->size / 8; i++)
            iotide_buffer_u64(&records->words, iotide_cursor_u64(&cursor));
        move_buffer(records, &records->words, column);
        break;
    default:
        break;
    }
    return 0;
}

static int read_fields(struct record_reader *records, struct iotide_darshan_key key)
{
    struct iotide_cursor record;
    if (iotide_darshan_take(records->reader->region, records->layout->size, &record) < 0)
        return -1;
    if (records->obsolete_at != SIZE_MAX) {
        struct iotide_cursor obsolete = record;
        obsolete.at = records->obsolete_at;
        if ((int64_t)iotide_cursor_u64(&obsolete) > 0) {
            records->reader->obsolete_records++;
            return 0;
        }
    }
    if (add_row(records, key) < 0)
        return -1;
    for (size_t i = 0; i < records->layout->fields.count; i++) {
        const struct iotide_darshan_field *field = &records->layout->fields.items[i];
        if (field->type == IOTIDE_DARSHAN_WORD)
            set(records, records->columns[i], (int64_t)iotide_cursor_u64(&record));
        else if (read_special_field(records, field, records->columns[i], &record) < 0)
            return -1;
    }
    return 0;
}

static int check_count(struct record_reader *records, int64_t count, const char *what)
{
    if (count >= 0 && count <= IOTIDE_DARSHAN_MOST_ITEMS)
        return 0;
    return iotide_darshan_fail(records->reader->region,
                               "a record has %" PRId64 " %s, and the limit is %d", count, what,
                               IOTIDE_DARSHAN_MOST_ITEMS);
}

/* Reads `count` 64-bit words, of which the first `kept` become the blob of counter `id`. */
static int read_list(struct record_reader *records, int64_t count, int64_t kept,
                     enum iotide_counter_id id)
{
    for (int64_t i = 0; i < count; i++) {
        struct iotide_cursor word;
        if (iotide_darshan_take(records->reader->region, 8, &word) < 0)
            return -1;
        if (i < kept)
            iotide_buffer_u64(&records->words, iotide_cursor_u64(&word));
    }
    move_buffer(records, &records->words, iotide_table_column(records->table, id));
    return 0;
}

static int read_servers(struct record_reader *records)
{
    int64_t count =
        iotide_column_get(iotide_table_find(records->table, IOTIDE_COUNTER_SERVERS), records->row);
    count = count < 1 ? 1 : count;
    if (check_count(records, count, "servers") < 0)
        return -1;
    return read_list(records, count, count, IOTIDE_COUNTER_SERVER_OPERATIONS);
}

/* Version 1 has one run of stripes. Returns their count. */
static int64_t read_old_stripes(struct record_reader *records)
{
    struct iotide_cursor cursor;
    if (iotide_darshan_take(records->reader->region, 5 * 8, &cursor) < 0)
        return -1;
    iotide_cursor_take(&cursor, 3 * 8);
    int64_t size = (int64_t)iotide_cursor_u64(&cursor), count = (int64_t)iotide_cursor_u64(&cursor);
    const int64_t fields[IOTIDE_STRIPE_FIELDS] = {
        size, count, IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, 0, -1 /* to the end */, IOTIDE_UNKNOWN};
    for (int i = 0; i < IOTIDE_STRIPE_FIELDS; i++)
        iotide_buffer_u64(&records->components, (uint64_t)fields[i]);
    return check_count(records, count, "stripes") < 0 ? -1 : count;
}

/* Returns the stripes of the components in use, which end at the first with a size of -1. */
static int64_t read_components(struct record_reader *records, int64_t *stored_stripes)
{
    struct iotide_darshan_region *region = records->reader->region;
    struct iotide_cursor cursor;
    if (iotide_darshan_take(region, 2 * 8, &cursor) < 0)
        return -1;
    int64_t count = (int64_t)iotide_cursor_u64(&cursor), stripes = 0;
    *stored_stripes = (int64_t)iotide_cursor_u64(&cursor);
    if (check_count(records, count, "components") < 0 ||
        check_count(records, *stored_stripes, "stripes") < 0)
        return -1;
    for (bool in_use = true; count > 0; count--) {
        if (iotide_darshan_take(region, 8 * IOTIDE_STRIPE_FIELDS + IOTIDE_POOL_NAME_BYTES, &cursor))
            return -1;
        int64_t fields[IOTIDE_STRIPE_FIELDS];
        for (int i = 0; i < IOTIDE_STRIPE_FIELDS; i++)
            fields[i] = (int64_t)iotide_cursor_u64(&cursor);
        in_use = in_use && fields[IOTIDE_STRIPE_SIZE] != -1;
        if (!in_use)
            continue;
        if (fields[IOTIDE_STRIPE_COUNT] > *stored_stripes - stripes)
            return iotide_darshan_fail(region, "a record's components have more stripes than it");
        stripes += fields[IOTIDE_STRIPE_COUNT] > 0 ? fields[IOTIDE_STRIPE_COUNT] : 0;
        for (int i = 0; i < IOTIDE_STRIPE_FIELDS; i++)
            iotide_buffer_u64(&records->components, (uint64_t)fields[i]);
        iotide_buffer_add(&records->pools, cursor.bytes + cursor.at, IOTIDE_POOL_NAME_BYTES);
    }
    return stripes;
}

static int read_stripes(struct record_reader *records)
{
    int64_t stored = 0;
    int64_t kept = records->version == 1 ? (stored = read_old_stripes(records))
                                         : read_components(records, &stored);
    if (kept < 0)
        return -1;
    move_buffer(records, &records->components,
                iotide_table_column(records->table, IOTIDE_COUNTER_COMPONENTS));
    move_buffer(records, &records->pools,
                iotide_table_column(records->table, IOTIDE_COUNTER_POOL_NAMES));
    return read_list(records, stored, kept, IOTIDE_COUNTER_OST_IDS);
}

static int read_record(void *context)
{
    struct record_reader *records = context;
    struct iotide_darshan_reader *reader = records->reader;
    struct iotide_darshan_key key;
    if (iotide_darshan_take_key(reader->region, reader->job->rank_count, &key) < 0 ||
        read_fields(records, key) < 0)
        return -1;
    if (records->out_of_memory)
        return iotide_fail_memory(reader->error);
    if (records->module->shape == IOTIDE_DARSHAN_SERVERS)
        return read_servers(records);
    return records->module->shape == IOTIDE_DARSHAN_STRIPES ? read_stripes(records) : 0;
}

static int read_all(struct record_reader *records)
{
    struct iotide_darshan_reader *reader = records->reader;
    int more = iotide_darshan_has_more(reader->region);
    if (more > 0 && records->module->summary_fields) {
        if (use_layout(records, true) < 0)
            return iotide_fail_memory(reader->error);
        if (read_record(records) < 0)
            return -1;
        set(records, iotide_table_column(records->table, IOTIDE_COUNTER_IS_SUMMARY), 1);
    }
    if (more <= 0)
        return more;
    if (use_layout(records, false) < 0)
        return iotide_fail_memory(reader->error);
    if (iotide_darshan_each(reader->region, read_record, records) < 0)
        return -1;
    return records->out_of_memory ? iotide_fail_memory(reader->error) : 0;
}

int iotide_darshan_read_records(struct iotide_darshan_reader *reader, int slot)
{
    const struct iotide_darshan_module *module = &iotide_darshan_modules[slot];
    struct record_reader records = {.reader = reader,
                                    .module = module,
                                    .version = reader->origin.slots[slot].version,
                                    .table = &reader->job->layers[module->layer]};
    int result = read_all(&records);
    free(records.columns);
    iotide_buffer_free(&records.words);
    iotide_buffer_free(&records.components);
    iotide_buffer_free(&records.pools);
    return result;
}
