/* items.h: the encoding of values in a log's sections. A section is a sequence of items, such as
 * processes or rows. */
#ifndef IOTIDE_FORMATS_LOG_ITEMS_H
#define IOTIDE_FORMATS_LOG_ITEMS_H

#include "base/varint.h"
#include "formats/log/container.h"

static inline void iotide_log_put_signed(struct iotide_buffer *out, int64_t value)
{
    iotide_buffer_varint(out, iotide_zigzag(value));
}

static inline int64_t iotide_log_signed(struct iotide_cursor *in)
{
    return iotide_unzigzag(iotide_cursor_varint(in));
}

static inline void iotide_log_put_text(struct iotide_buffer *out, const char *text)
{
    iotide_buffer_add(out, text, strlen(text) + 1);
}

/* Points into the block. Empty, with the cursor overrun, if the text has no end. */
const char *iotide_log_text(struct iotide_cursor *in);

/* What an item's reader returns when memory ran out. */
extern const char IOTIDE_LOG_NO_MEMORY[];

/* Reads one item, of at least one byte. Returns NULL, or what is wrong with it. An overrun cursor
 * is noticed by the caller. */
typedef const char *iotide_log_item_reader(struct iotide_cursor *in, void *context);

/* A section that the log lacks has no items. */
int iotide_log_read_items(struct iotide_log_reader *reader, const char *section,
                          iotide_log_item_reader *read_item, void *context);

/* A section that is one of the job's lists. The macros are for a table of X(section, item, count).
 */
struct iotide_log_list {
    const char *section;
    void (*put)(struct iotide_buffer *out, const struct iotide_job *job, size_t index);
    iotide_log_item_reader *read;
};

#define IOTIDE_LOG_LIST(section, item, count) {section, put_##item, read_##item},
#define IOTIDE_LOG_LIST_COUNT(section, item, count) count,

/* An empty list gets no section. */
void iotide_log_write_items(struct iotide_log_writer *writer, const struct iotide_job *job,
                            const struct iotide_log_list *lists, const size_t *counts,
                            size_t list_count);

#endif
