/* batch.c: each exported node owns its own memory, since a consumer may move a child out and
 * release it later than its parent. */
#include "api/batch.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/utf8.h"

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

static int export_field(const struct iotide_heading *heading, struct ArrowSchema *field)
{
    static const char *const FORMATS[] = {[IOTIDE_ARROW_INT] = "l",
                                          [IOTIDE_ARROW_UNSIGNED] = "L",
                                          [IOTIDE_ARROW_DOUBLE] = "g",
                                          [IOTIDE_ARROW_TEXT] = "u",
                                          [IOTIDE_ARROW_LABEL] = "i"};
    char *name = strdup(heading->name);
    *field = (struct ArrowSchema){.format = FORMATS[heading->type],
                                  .name = name,
                                  .flags = ARROW_FLAG_NULLABLE,
                                  .release = release_schema,
                                  .private_data = name};
    if (heading->type != IOTIDE_ARROW_LABEL)
        return name ? 0 : -1;
    if (!name || !(field->dictionary = malloc(sizeof *field->dictionary)))
        return -1;
    *field->dictionary = (struct ArrowSchema){.format = "u", .name = "", .release = release_schema};
    return 0;
}

int iotide_schema_export(const struct iotide_heading *headings, size_t count,
                         struct ArrowSchema *schema)
{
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
        if (export_field(&headings[i], &fields[i]) < 0) {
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

int iotide_batch_start(struct iotide_batch *batch, const struct iotide_heading *headings,
                       size_t count, size_t most_rows)
{
    struct iotide_batch_column *columns = calloc(count, sizeof *columns);
    *batch = (struct iotide_batch){columns, columns, columns ? count : 0, .most_rows = most_rows};
    if (!columns)
        return -1;
    for (size_t i = 0; i < count; i++) {
        enum iotide_arrow_type type = columns[i].type = headings[i].type;
        if (type != IOTIDE_ARROW_TEXT &&
            !(columns[i].cells = malloc(most_rows * (type == IOTIDE_ARROW_LABEL ? 4 : 8))))
            return -1;
        if (type == IOTIDE_ARROW_TEXT || type == IOTIDE_ARROW_LABEL)
            end_text(batch, &columns[i]);
    }
    return batch->failed ? -1 : 0;
}

void iotide_batch_free(struct iotide_batch *batch)
{
    for (size_t i = 0; i < batch->column_count; i++) {
        struct iotide_batch_column *column = &batch->columns[i];
        free(column->cells);
        free(column->present);
        iotide_buffer_free(&column->offsets);
        iotide_buffer_free(&column->characters);
        free(column->labels.items);
        iotide_map_free(&column->label_by_address);
        iotide_map_free(&column->label_by_hash);
    }
    free(batch->columns);
    *batch = (struct iotide_batch){0};
}

void iotide_cell_null(struct iotide_batch *batch)
{
    struct iotide_batch_column *column = batch->next++;
    size_t row = batch->row_count, size = batch->most_rows / 8 + 1;
    if (!column->present) {
        if (!(column->present = malloc(size))) {
            batch->failed = true;
            return;
        }
        memset(column->present, 0xff, size);
    }
    column->present[row / 8] &= (uint8_t) ~(1u << row % 8);
    column->null_count++;
    if (column->type == IOTIDE_ARROW_TEXT)
        end_text(batch, column);
    else if (column->type == IOTIDE_ARROW_LABEL)
        ((int32_t *)column->cells)[row] = 0;
    else
        ((int64_t *)column->cells)[row] = 0;
}

static void add_text(struct iotide_batch *batch, struct iotide_batch_column *column,
                     const char *text)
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

void iotide_cell_text(struct iotide_batch *batch, const char *text)
{
    if (text && *text)
        add_text(batch, batch->next++, text);
    else
        iotide_cell_null(batch);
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
    const char **label = iotide_push(&column->labels);
    if (label)
        *label = text;
    batch->failed |= !label || iotide_map_put(&column->label_by_hash, key, index) < 0;
    add_text(batch, column, text);
    return index;
}

void iotide_cell_label(struct iotide_batch *batch, const char *text)
{
    if (!text || !*text) {
        iotide_cell_null(batch);
        return;
    }
    struct iotide_batch_column *column = batch->next++;
    if (text != column->last_label) {
        column->last_label = text;
        column->last_index = iotide_map_get(&column->label_by_address, (uintptr_t)text);
    }
    if (column->last_index == IOTIDE_NONE) {
        column->last_index = index_of_text(batch, column, text);
        batch->failed |=
            iotide_map_put(&column->label_by_address, (uintptr_t)text, column->last_index) < 0;
    }
    ((int32_t *)column->cells)[batch->row_count] = (int32_t)column->last_index;
}

/* What an exported array owns. After the children come pointers to them. */
struct node {
    void *owned[3];
    const void *buffers[3];
    struct ArrowArray children[];
};

static void release_array(struct ArrowArray *array)
{
    struct node *node = array->private_data;
    int64_t child_count = array->dictionary ? 1 : array->n_children;
    for (int64_t i = 0; i < child_count; i++)
        if (node->children[i].release)
            node->children[i].release(&node->children[i]);
    for (size_t i = 0; i < 3; i++)
        free(node->owned[i]);
    free(node);
    array->release = NULL;
}

static struct node *start_array(struct ArrowArray *array, size_t length, size_t child_count)
{
    struct node *node =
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
    struct node *node = array->private_data;
    node->owned[array->n_buffers] = bytes;
    node->buffers[array->n_buffers++] = bytes ? bytes : "";
}

static void give_texts(struct ArrowArray *array, struct iotide_batch_column *column)
{
    give_buffer(array, column->offsets.bytes);
    give_buffer(array, column->characters.bytes);
    column->offsets = column->characters = (struct iotide_buffer){0};
}

static int export_column(struct iotide_batch_column *column, size_t row_count,
                         struct ArrowArray *array)
{
    struct node *node = start_array(array, row_count, column->type == IOTIDE_ARROW_LABEL);
    if (!node)
        return -1;
    array->null_count = (int64_t)column->null_count;
    node->buffers[0] = node->owned[0] = column->present;
    column->present = NULL;
    if (column->type == IOTIDE_ARROW_TEXT) {
        give_texts(array, column);
        return 0;
    }
    give_buffer(array, column->cells);
    column->cells = NULL;
    if (column->type != IOTIDE_ARROW_LABEL)
        return 0;
    if (!start_array(node->children, column->labels.count, 0))
        return -1;
    array->dictionary = node->children;
    give_texts(array->dictionary, column);
    return 0;
}

int iotide_batch_export(struct iotide_batch *batch, struct ArrowArray *array)
{
    size_t count = batch->column_count;
    struct node *node = batch->failed ? NULL : start_array(array, batch->row_count, count);
    if (!node)
        return -1;
    array->children = (struct ArrowArray **)(node->children + count);
    for (size_t i = 0; i < count; i++) {
        array->children[array->n_children++] = &node->children[i];
        if (export_column(&batch->columns[i], batch->row_count, &node->children[i]) < 0) {
            release_array(array);
            return -1;
        }
    }
    return 0;
}
