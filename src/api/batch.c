/* batch.c: builds and exports Arrow record batches. Each exported node owns its own memory, since
 * a consumer may move a child out and release it later than its parent. */
#include "api/batch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/utf8.h"

/* Arrow's formats for a string, and for the 32-bit index into a dictionary of strings. */
static const char STRING[] = "u", DICTIONARY[] = "i";

struct iotide_batch_column {
    uint8_t *present; /* a bit a row; NULL until there is a null */
    size_t null_count;
    struct iotide_buffer offsets, characters; /* of the texts, or of the dictionary */

    IOTIDE_ARRAY(const char *) labels; /* the dictionary's entries */
    struct iotide_map label_by_address, label_by_hash;
    const char *last_label;
    uint32_t last_index;
};

static void release_schema(struct ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    if (schema->dictionary && schema->dictionary->release)
        schema->dictionary->release(schema->dictionary);
    free(schema->dictionary);
    free(schema->private_data);
    schema->release = NULL;
}

static int export_field(const struct iotide_arrow_field *source, struct ArrowSchema *field)
{
    char *name = strdup(source->name);
    *field = (struct ArrowSchema){.format = source->format,
                                  .name = name,
                                  .flags = ARROW_FLAG_NULLABLE,
                                  .release = release_schema,
                                  .private_data = name};
    if (source->format != DICTIONARY)
        return name ? 0 : -1;
    if (!name || !(field->dictionary = malloc(sizeof *field->dictionary)))
        return -1;
    *field->dictionary = (struct ArrowSchema){.format = "u", .name = "", .release = release_schema};
    return 0;
}

int iotide_batch_export_schema(const struct iotide_batch *batch, struct ArrowSchema *schema)
{
    size_t count = batch->fields.count;
    struct ArrowSchema *fields = calloc(count, sizeof *fields + sizeof(void *));
    if (!fields)
        return -1;
    *schema = (struct ArrowSchema){.format = "+s",
                                   .name = "",
                                   .children = (struct ArrowSchema **)(fields + count),
                                   .release = release_schema,
                                   .private_data = fields};
    for (size_t i = 0; i < count; i++) {
        schema->children[schema->n_children++] = &fields[i];
        if (export_field(&batch->fields.items[i], &fields[i]) < 0) {
            release_schema(schema);
            return -1;
        }
    }
    return 0;
}

static void end_text(struct iotide_batch *batch, struct iotide_batch_column *column)
{
    int32_t offset = (int32_t)column->characters.size;
    iotide_buffer_add(&column->offsets, &offset, sizeof offset);
    batch->failed |=
        column->offsets.failed || column->characters.failed || column->characters.size > INT32_MAX;
}

void iotide_batch_clear(struct iotide_batch *batch)
{
    for (size_t i = 0; batch->columns && batch->vectors && i < batch->fields.count; i++) {
        struct iotide_batch_column *column = &batch->columns[i];
        free(batch->vectors[i]);
        free(column->present);
        iotide_buffer_free(&column->offsets);
        iotide_buffer_free(&column->characters);
        free(column->labels.items);
        iotide_map_free(&column->label_by_address);
        iotide_map_free(&column->label_by_hash);
    }
    free(batch->columns);
    free(batch->vectors);
    batch->columns = NULL;
    batch->vectors = NULL;
    batch->table.row_count = batch->text_size = 0;
}

__attribute__((noinline)) static void add_null(struct iotide_batch *batch, size_t index)
{
    struct iotide_batch_column *column = &batch->columns[index];
    const char *format = batch->fields.items[index].format;
    size_t row = batch->table.row_count, size = batch->most_rows / 8 + 1;
    if (!column->present) {
        if (!(column->present = malloc(size))) {
            batch->failed = true;
            return;
        }
        memset(column->present, 0xff, size);
    }
    column->present[row / 8] &= (uint8_t) ~(1u << row % 8);
    column->null_count++;
    if (format == STRING)
        end_text(batch, column);
    else if (format == DICTIONARY)
        ((int32_t *)batch->vectors[index])[row] = 0;
    else
        ((int64_t *)batch->vectors[index])[row] = 0;
}

/* Bytes that are not UTF-8 are escaped as in base/json.h. */
__attribute__((noinline)) static void add_text(struct iotide_batch *batch,
                                               struct iotide_batch_column *column, const char *text)
{
    size_t before = column->characters.size;
    const char *plain = text;
    while (*text) {
        if ((unsigned char)*text < 0x80) {
            text++;
            continue;
        }
        struct iotide_character character = iotide_utf8_next(text);
        if (!iotide_character_needs_bytes(text, character)) {
            text += character.size;
            continue;
        }
        iotide_buffer_add(&column->characters, plain, (size_t)(text - plain));
        for (plain = text + character.size; text < plain; text++) {
            char escape[8];
            int size = snprintf(escape, sizeof escape, "\xef\xbf\xbd%02x", (unsigned char)*text);
            iotide_buffer_add(&column->characters, escape, (size_t)size);
        }
    }
    iotide_buffer_add(&column->characters, plain, (size_t)(text - plain));
    batch->text_size += column->characters.size - before;
    end_text(batch, column);
}

/* Equal texts must share an entry: pandas refuses a dictionary that has one twice. */
static uint32_t index_of_text(struct iotide_batch *batch, struct iotide_batch_column *column,
                              const char *text)
{
    uint64_t key = iotide_hash_bytes(text, strlen(text));
    uint32_t index;
    for (; (index = iotide_map_get(&column->label_by_hash, key)) != IOTIDE_NONE; key++)
        if (strcmp(column->labels.items[index], text) == 0)
            return index;
    index = (uint32_t)column->labels.count;
    batch->failed |= iotide_append(&column->labels, text) < 0 ||
                     iotide_map_put(&column->label_by_hash, key, index) < 0;
    add_text(batch, column, text);
    return index;
}

/* Kept out of line, so that put_cell() saves no registers when a label repeats. */
__attribute__((noinline)) static void add_new_label(struct iotide_batch *batch, size_t index,
                                                    const char *text)
{
    struct iotide_batch_column *column = &batch->columns[index];
    column->last_label = text;
    column->last_index = iotide_map_get(&column->label_by_address, (uintptr_t)text);
    if (column->last_index == IOTIDE_NONE) {
        column->last_index = index_of_text(batch, column, text);
        batch->failed |=
            iotide_map_put(&column->label_by_address, (uintptr_t)text, column->last_index) < 0;
    }
    ((int32_t *)batch->vectors[index])[batch->table.row_count] = (int32_t)column->last_index;
}

/* Gets nulls and text; iotide_col() stores a known number itself. Empty text is null. */
static void put_cell(struct iotide_table_writer *table, const char *key, const char *title,
                     struct iotide_table_cell cell)
{
    (void)title;
    struct iotide_batch *batch = (struct iotide_batch *)table;
    if (!key)
        return;
    size_t index = (size_t)(table->next_vector++ - batch->vectors);
    struct iotide_batch_column *column = &batch->columns[index];
    if (!cell.is_known || !*cell.text)
        add_null(batch, index);
    else if (cell.text == column->last_label)
        ((int32_t *)batch->vectors[index])[table->row_count] = (int32_t)column->last_index;
    else if (cell.format & IOTIDE_DICTIONARY)
        add_new_label(batch, index, cell.text);
    else
        add_text(batch, column, cell.text);
}

static void put_field(struct iotide_table_writer *table, const char *key, const char *title,
                      struct iotide_table_cell cell)
{
    static const char *const FORMATS[] = {[IOTIDE_TABLE_INT] = "l",
                                          [IOTIDE_TABLE_UNSIGNED] = "L",
                                          [IOTIDE_TABLE_DOUBLE] = "g",
                                          [IOTIDE_TABLE_BOOL] = "l",
                                          [IOTIDE_TABLE_STRING] = STRING};
    (void)title;
    struct iotide_batch *batch = (struct iotide_batch *)table;
    const char *format = cell.format & IOTIDE_DICTIONARY ? DICTIONARY : FORMATS[cell.type];
    batch->failed |= key && iotide_append(&batch->fields, {key, format}) < 0;
}

struct iotide_batch iotide_batch_new(int (*end_row)(struct iotide_table_writer *table))
{
    return (struct iotide_batch){
        .table = {IOTIDE_IN_ARROW, .wants_header = true, .put = put_field, .end_row = end_row}};
}

int iotide_batch_start(struct iotide_batch *batch)
{
    iotide_batch_clear(batch);
    batch->columns = calloc(batch->fields.count, sizeof *batch->columns);
    batch->table.next_vector = batch->vectors = calloc(batch->fields.count, sizeof(void *));
    batch->table.put = put_cell;
    if (!batch->columns || !batch->vectors)
        return -1;
    for (size_t i = 0; i < batch->fields.count; i++) {
        const char *format = batch->fields.items[i].format;
        if (format != STRING &&
            !(batch->vectors[i] = malloc(batch->most_rows * (format == DICTIONARY ? 4 : 8))))
            return -1;
        if (format == STRING || format == DICTIONARY)
            end_text(batch, &batch->columns[i]);
    }
    return batch->failed ? -1 : 0;
}

/* What an exported array owns. The array of pointers to the children follows them. */
struct array_node {
    void *owned[3];
    const void *buffers[3];
    struct ArrowArray children[];
};

static void release_array(struct ArrowArray *array)
{
    struct array_node *node = array->private_data;
    int64_t child_count = array->dictionary ? 1 : array->n_children;
    for (int64_t i = 0; i < child_count; i++)
        if (node->children[i].release)
            node->children[i].release(&node->children[i]);
    for (size_t i = 0; i < 3; i++)
        free(node->owned[i]);
    free(node);
    array->release = NULL;
}

static struct array_node *start_array(struct ArrowArray *array, size_t length, size_t child_count)
{
    struct array_node *node =
        calloc(1, sizeof *node + child_count * (sizeof(struct ArrowArray) + sizeof(void *)));
    if (node)
        *array = (struct ArrowArray){.length = (int64_t)length,
                                     .n_buffers = 1,
                                     .buffers = node->buffers,
                                     .release = release_array,
                                     .private_data = node};
    return node;
}

static void give_buffer(struct ArrowArray *array, void *bytes)
{
    struct array_node *node = array->private_data;
    node->owned[array->n_buffers] = bytes;
    node->buffers[array->n_buffers++] = bytes ? bytes : "";
}

static void give_texts(struct ArrowArray *array, struct iotide_batch_column *column)
{
    give_buffer(array, column->offsets.bytes);
    give_buffer(array, column->characters.bytes);
    column->offsets = column->characters = (struct iotide_buffer){0};
}

static int export_column(struct iotide_batch *batch, size_t index, struct ArrowArray *array)
{
    struct iotide_batch_column *column = &batch->columns[index];
    const char *format = batch->fields.items[index].format;
    struct array_node *node = start_array(array, batch->table.row_count, format == DICTIONARY);
    if (!node)
        return -1;
    array->null_count = (int64_t)column->null_count;
    node->buffers[0] = node->owned[0] = column->present;
    column->present = NULL;
    if (format == STRING) {
        give_texts(array, column);
        return 0;
    }
    give_buffer(array, batch->vectors[index]);
    batch->vectors[index] = NULL;
    if (format != DICTIONARY)
        return 0;
    if (!start_array(node->children, column->labels.count, 0))
        return -1;
    array->dictionary = node->children;
    give_texts(array->dictionary, column);
    return 0;
}

int iotide_batch_export(struct iotide_batch *batch, struct ArrowArray *array)
{
    size_t count = batch->fields.count;
    struct array_node *node =
        batch->failed ? NULL : start_array(array, batch->table.row_count, count);
    if (!node)
        return -1;
    array->children = (struct ArrowArray **)(node->children + count);
    for (size_t i = 0; i < count; i++) {
        array->children[array->n_children++] = &node->children[i];
        if (export_column(batch, i, &node->children[i]) < 0) {
            release_array(array);
            return -1;
        }
    }
    return 0;
}
