/* items.c: the loops that write and read a section item by item. */
#include "formats/log/items.h"

const char IOTIDE_LOG_NO_MEMORY[] = "out of memory";

const char *iotide_log_text(struct iotide_cursor *in)
{
    size_t length = strnlen((const char *)in->bytes + in->at, iotide_cursor_left(in));
    const uint8_t *text = iotide_cursor_take(in, length + 1);
    return text ? (const char *)text : "";
}

static const char *read_block(const struct iotide_buffer *block, iotide_log_item_reader *read_item,
                              void *context)
{
    struct iotide_cursor in = iotide_cursor_over(block->bytes, block->size);
    while (iotide_cursor_left(&in)) {
        const char *fault = read_item(&in, context);
        if (fault || in.overrun)
            return in.overrun ? "an item is longer than its block" : fault;
    }
    return NULL;
}

int iotide_log_read_items(struct iotide_log_reader *reader, const char *section,
                          iotide_log_item_reader *read_item, void *context)
{
    const struct iotide_log_section *found = iotide_log_find(reader, section);
    if (!found)
        return 0;
    struct iotide_log_section rest = *found;
    struct iotide_buffer block = {0};
    int result = 0;
    while (result == 0 && rest.offset < rest.end) {
        result = iotide_log_take_block(reader, &rest, &block);
        const char *fault = result < 0 ? NULL : read_block(&block, read_item, context);
        if (fault == IOTIDE_LOG_NO_MEMORY)
            result = iotide_fail_memory(reader->error);
        else if (fault)
            result = iotide_log_refuse(reader, section, fault);
    }
    iotide_buffer_free(&block);
    return result;
}

void iotide_log_write_items(struct iotide_log_writer *writer, const struct iotide_job *job,
                            const struct iotide_log_list *lists, const size_t *counts,
                            size_t list_count)
{
    for (size_t list = 0; list < list_count; list++) {
        for (size_t i = 0; i < counts[list]; i++) {
            lists[list].put(&writer->items, job, i);
            iotide_log_end_item(writer);
        }
        if (counts[list])
            iotide_log_end_section(writer, lists[list].section);
    }
}
