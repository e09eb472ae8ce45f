/* write_records.c: a profile in the .cali text format.
 *
 * Attributes are defined first and in order, since that is the order of cali-query's columns.
 */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/fixed_text.h"
#include "base/utf8.h"
#include "formats/cali/profile.h"

#define NO_PARENT UINT64_MAX

enum { ADIAK_GENERAL = 2 };

struct cali_writer {
    FILE *out;
    const struct iotide_cali_profile *profile;
    uint64_t next_id;
    uint64_t alias, unit, adiak_type, adiak_category, adiak_subcategory;
    uint64_t *attribute_ids, first_path_id;
    /* Of each attribute, the newest value that was written as a node. */
    struct shared_value {
        const char *text;
        uint64_t id;
    } * shared;
};

/* The format cannot hold a carriage return, and Caliper's Python reader fails on a byte that is not
 * UTF-8, so both are written as visible escapes. */
static void write_text(FILE *out, const char *text)
{
    while (*text) {
        struct iotide_character character = iotide_utf8_next(text);
        if (!character.valid)
            fprintf(out, "\\\\x%02x", character.code);
        else if (*text == '\r')
            fputs("\\\\r", out);
        else if (*text == '\n')
            fputs("\\n", out);
        else if (strchr("\\,=", *text))
            fprintf(out, "\\%c", *text);
        else
            fwrite(text, 1, character.size, out);
        text += character.size;
    }
}

static uint64_t write_node(struct cali_writer *writer, uint64_t attribute, const char *text,
                           uint64_t parent)
{
    /* Caliper's Python reader trims each line, so text that may end in a blank must not come last.
     */
    bool is_exposed = parent == NO_PARENT && *text && !isgraph((uint8_t)text[strlen(text) - 1]);
    fprintf(writer->out, "__rec=node,id=%" PRIu64, writer->next_id);
    if (!is_exposed)
        fprintf(writer->out, ",attr=%" PRIu64, attribute);
    fputs(",data=", writer->out);
    write_text(writer->out, text);
    if (is_exposed)
        fprintf(writer->out, ",attr=%" PRIu64, attribute);
    if (parent != NO_PARENT)
        fprintf(writer->out, ",parent=%" PRIu64, parent);
    fputc('\n', writer->out);
    return writer->next_id++;
}

static uint64_t write_number(struct cali_writer *writer, uint64_t attribute, uint32_t number,
                             uint64_t parent)
{
    return write_node(writer, attribute, iotide_decimal(number), parent);
}

static uint64_t write_attribute(struct cali_writer *writer,
                                const struct iotide_cali_attribute *attribute)
{
    uint64_t above = attribute->type;
    if (attribute->unit)
        above = write_node(writer, writer->unit, attribute->unit, above);
    if (attribute->alias)
        above = write_node(writer, writer->alias, attribute->alias, above);
    if (attribute->adiak_type) {
        above = write_node(writer, writer->adiak_type, attribute->adiak_type, above);
        above = write_number(writer, writer->adiak_category, ADIAK_GENERAL, above);
        above = write_node(writer, writer->adiak_subcategory, "none", above);
    }
    above = write_number(writer, IOTIDE_CALI_PROPERTIES_NODE, attribute->properties, above);
    return write_node(writer, IOTIDE_CALI_NAME_NODE, attribute->name, above);
}

static uint64_t write_describer(struct cali_writer *writer, const char *name,
                                enum iotide_cali_type type)
{
    return write_attribute(writer, &(struct iotide_cali_attribute){
                                       .name = name, type, .properties = IOTIDE_CALI_NO_EVENTS});
}

static void write_definitions(struct cali_writer *writer)
{
    const struct iotide_cali_profile *profile = writer->profile;
    writer->alias = write_describer(writer, "attribute.alias", IOTIDE_CALI_STRING);
    writer->unit = write_describer(writer, "attribute.unit", IOTIDE_CALI_STRING);
    writer->adiak_type = write_describer(writer, "adiak.type", IOTIDE_CALI_STRING);
    writer->adiak_category = write_describer(writer, "adiak.category", IOTIDE_CALI_INT);
    writer->adiak_subcategory = write_describer(writer, "adiak.subcategory", IOTIDE_CALI_STRING);
    for (size_t i = 0; i < profile->attributes.count; i++)
        writer->attribute_ids[i] = write_attribute(writer, &profile->attributes.items[i]);
    writer->first_path_id = writer->next_id;
    for (size_t i = 0; i < profile->paths.count; i++) {
        const struct iotide_cali_path *path = &profile->paths.items[i];
        write_node(writer, writer->attribute_ids[path->attribute], path->name,
                   path->parent == IOTIDE_NONE ? NO_PARENT : writer->first_path_id + path->parent);
    }
}

static void write_row(struct cali_writer *writer, const struct iotide_cali_row *row)
{
    static const struct iotide_cali_cell NONE; /* a profile without cells has no array of them */
    const struct iotide_cali_cell *cells =
        row->cell_count ? writer->profile->cells.items + row->first_cell : &NONE;
    const struct iotide_cali_cell *end = cells + row->cell_count, *cell;
    for (cell = cells; cell < end; cell++) {
        struct shared_value *shared = &writer->shared[cell->attribute];
        if (iotide_cali_is_text(cell->type) &&
            (!shared->text || strcmp(shared->text, cell->text) != 0))
            *shared = (struct shared_value){
                cell->text,
                write_node(writer, writer->attribute_ids[cell->attribute], cell->text, NO_PARENT)};
    }
    fputs("__rec=ctx", writer->out);
    size_t count = 0;
    if (row->path != IOTIDE_NONE)
        fprintf(writer->out, "%s=%" PRIu64, count++ ? "" : ",ref",
                writer->first_path_id + row->path);
    for (cell = cells; cell < end; cell++)
        if (iotide_cali_is_text(cell->type))
            fprintf(writer->out, "%s=%" PRIu64, count++ ? "" : ",ref",
                    writer->shared[cell->attribute].id);
    for (cell = cells, count = 0; cell < end; cell++)
        if (!iotide_cali_is_text(cell->type))
            fprintf(writer->out, "%s=%" PRIu64, count++ ? "" : ",attr",
                    writer->attribute_ids[cell->attribute]);
    struct iotide_cali_digits digits;
    for (cell = cells, count = 0; cell < end; cell++)
        if (!iotide_cali_is_text(cell->type))
            fprintf(writer->out, "%s=%s", count++ ? "" : ",data",
                    iotide_cali_cell_str(cell, false, &digits));
    fputc('\n', writer->out);
}

/* Each global is a root node: Caliper's Python reader follows parents by recursion, and a long
 * chain would overflow its stack. */
static void write_globals(struct cali_writer *writer)
{
    uint64_t first = writer->next_id;
    struct iotide_cali_digits digits;
    for (size_t i = 0; i < writer->profile->globals.count; i++) {
        const struct iotide_cali_cell *cell = &writer->profile->globals.items[i];
        write_node(writer, writer->attribute_ids[cell->attribute],
                   iotide_cali_cell_str(cell, false, &digits), NO_PARENT);
    }
    for (uint64_t id = first; id < writer->next_id; id++)
        fprintf(writer->out, "%s=%" PRIu64 "%s", id == first ? "__rec=globals,ref" : "", id,
                id + 1 == writer->next_id ? "\n" : "");
}

int iotide_cali_write_records(FILE *out, const struct iotide_cali_profile *profile)
{
    struct cali_writer writer = {out, profile, .next_id = IOTIDE_CALI_FIRST_FREE_NODE};
    writer.attribute_ids = calloc(profile->attributes.count + 1, sizeof *writer.attribute_ids);
    writer.shared = calloc(profile->attributes.count + 1, sizeof *writer.shared);
    bool has_room = writer.attribute_ids && writer.shared;
    if (has_room) {
        write_definitions(&writer);
        for (size_t i = 0; i < profile->rows.count; i++)
            write_row(&writer, &profile->rows.items[i]);
        write_globals(&writer);
    }
    free(writer.attribute_ids);
    free(writer.shared);
    return has_room ? 0 : -1;
}
