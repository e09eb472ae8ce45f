/* doc.c: builds a document's list of blocks; see doc.h. */
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/safe_text.h"
#include "output/doc/parts.h"

/* Of a longer text, this many bytes are kept from each end. */
enum { END_BYTES = 1024 };

void *iotide_doc_alloc(struct iotide_doc *doc, size_t size)
{
    void *memory = doc ? iotide_arena_alloc(&doc->arena, size ? size : 1) : NULL;
    if (doc && !memory)
        doc->failed = true;
    return memory;
}

static const char *keep(struct iotide_doc *doc, const char *text, bool has_lines)
{
    if (!doc || !text)
        return NULL;
    struct iotide_buffer safe = {0};
    const char *start = text, *end = text + strlen(text);
    while (*text) {
        if (text - start >= END_BYTES && end - text > END_BYTES + 4) {
            iotide_buffer_add(&safe, "…", strlen("…"));
            for (text = end - END_BYTES; (*text & 0xc0) == 0x80 && end - text > END_BYTES - 3;)
                text++;
        } else if (has_lines && *text == '\n') {
            iotide_buffer_u8(&safe, (uint8_t)*text++);
        } else {
            struct iotide_glyph glyph = iotide_safe_next(&text);
            iotide_buffer_add(&safe, glyph.text, strlen(glyph.text));
        }
    }
    char *copy = iotide_doc_alloc(doc, safe.size + 1);
    if (copy && safe.bytes)
        memcpy(copy, safe.bytes, safe.size);
    doc->failed |= safe.failed;
    iotide_buffer_free(&safe);
    return copy;
}

const char *iotide_doc_keep(struct iotide_doc *doc, const char *text)
{
    return keep(doc, text, false);
}

static IOTIDE_PRINTF(2, 0) const
    char *format_list(struct iotide_doc *doc, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *text = length >= 0 ? iotide_doc_alloc(doc, (size_t)length + 1) : NULL;
    if (!text)
        return "";
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *iotide_doc_format(struct iotide_doc *doc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(doc, format, arguments);
    va_end(arguments);
    return text;
}

void iotide_doc_retitle(struct iotide_doc *doc, const char *title, const char *subtitle)
{
    if (doc) {
        doc->title = iotide_doc_keep(doc, title);
        doc->subtitle = iotide_doc_keep(doc, subtitle);
    }
}

struct iotide_doc *iotide_doc_new(const char *title, const char *subtitle)
{
    struct iotide_doc *doc = calloc(1, sizeof *doc);
    iotide_doc_retitle(doc, title, subtitle);
    return doc;
}

void iotide_doc_free(struct iotide_doc *doc)
{
    if (!doc)
        return;
    for (struct iotide_block *block = doc->first; block; block = block->next) {
        if (block->table)
            free(block->table->cells.items);
        for (struct iotide_mark *it = block->chart ? block->chart->first : NULL; it; it = it->next)
            free(it->data.items);
    }
    iotide_arena_free(&doc->arena);
    free(doc);
}

struct iotide_block *iotide_doc_add(struct iotide_doc *doc, enum iotide_block_kind kind,
                                    const struct iotide_card *content)
{
    struct iotide_block *block = iotide_doc_alloc(doc, sizeof *block);
    if (!block)
        return NULL;
    block->kind = kind;
    block->content = (struct iotide_card){.severity = content->severity,
                                          .tag = iotide_doc_keep(doc, content->tag),
                                          .aside = iotide_doc_keep(doc, content->aside),
                                          .title = iotide_doc_keep(doc, content->title),
                                          .text = iotide_doc_keep(doc, content->text),
                                          .action = iotide_doc_keep(doc, content->action),
                                          .code = keep(doc, content->code, true)};
    *(doc->last ? &doc->last->next : &doc->first) = block;
    return doc->last = block;
}

void iotide_doc_section(struct iotide_doc *doc, const char *id, const char *title)
{
    iotide_doc_add(doc, IOTIDE_BLOCK_SECTION, &(struct iotide_card){.tag = id, .title = title});
}

void iotide_doc_text(struct iotide_doc *doc, enum iotide_doc_severity severity, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(doc, format, arguments);
    va_end(arguments);
    iotide_doc_add(doc, IOTIDE_BLOCK_TEXT,
                   &(struct iotide_card){.severity = severity, .text = text});
}

void iotide_doc_banner(struct iotide_doc *doc, enum iotide_doc_severity severity,
                       const char *headline, const char *detail)
{
    iotide_doc_add(doc, IOTIDE_BLOCK_BANNER,
                   &(struct iotide_card){.severity = severity, .title = headline, .text = detail});
}

void iotide_doc_key_metric(struct iotide_doc *doc, const char *label, const char *value,
                           const char *detail)
{
    iotide_doc_add(doc, IOTIDE_BLOCK_KEY_METRIC,
                   &(struct iotide_card){.tag = label, .title = value, .text = detail});
}

void iotide_doc_fact(struct iotide_doc *doc, const char *name, const char *value)
{
    iotide_doc_add(doc, IOTIDE_BLOCK_FACT, &(struct iotide_card){.title = name, .text = value});
}

void iotide_doc_card(struct iotide_doc *doc, const struct iotide_card *card)
{
    iotide_doc_add(doc, IOTIDE_BLOCK_CARD, card);
}

double iotide_column_most(const struct iotide_doc_table *table, size_t column)
{
    double most = 0;
    for (size_t row = 0; row < iotide_row_count(table); row++)
        most = fmax(most, iotide_cell_at(table, row, column)->value);
    return most;
}
