/* read_records.c: parses the .cali text format, which has one record a line.
 *
 * A node holds one value and has a parent. An attribute is itself a node, whose ancestors give its
 * type and properties. A row refers to nodes, each of which stands for all its ancestors too, and
 * adds values of its own.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/fixed_text.h"
#include "formats/cali/cali.h"
#include "formats/stream/parser.h"

enum { MOST_STEPS = 1 << 28 };

/* The attribute properties that a node inherits from its ancestors. */
struct cali_description {
    const char *alias, *unit, *adiak_type;
    enum iotide_cali_type type;
    uint32_t properties;
};

struct cali_node {
    struct iotide_cali_cell cell;
    uint32_t parent;
    uint32_t defines; /* the attribute that it names, if it does */
    const struct cali_description *description;
};

/* Values one after the other, each ended by a NUL. */
struct cali_values {
    const char *first;
    size_t count;
};

struct cali_record {
    struct cali_values kind, id, attr, data, parent, ref;
};

struct cali_record_reader {
    struct iotide_parser parser;
    struct iotide_cali_profile *profile;
    IOTIDE_ARRAY(struct cali_node) nodes;
    struct iotide_map node_by_id;
    IOTIDE_ARRAY(struct iotide_cali_cell) nested; /* of the current row, innermost first */
    uint64_t steps;
    bool is_padded; /* an editor has put blanks at the ends of lines */
};

static const char *next_value(const char *value)
{
    return value + strlen(value) + 1;
}

static struct cali_values *list_named(struct cali_record *record, const char *key)
{
    return !strcmp(key, "__rec")    ? &record->kind
           : !strcmp(key, "id")     ? &record->id
           : !strcmp(key, "attr")   ? &record->attr
           : !strcmp(key, "data")   ? &record->data
           : !strcmp(key, "parent") ? &record->parent
           : !strcmp(key, "ref")    ? &record->ref
                                    : NULL;
}

/* Undoes the escapes in place. Returns what is wrong with the line, or NULL. */
static const char *split(char *line, struct cali_record *record)
{
    char *out = line;
    for (const char *at = line;; at++) {
        const char *key = out;
        size_t count = 0;
        for (; *at && *at != ','; at++) {
            bool is_escaped = *at == '\\';
            if (is_escaped && !*++at)
                return "ends in a backslash";
            count += !is_escaped && *at == '=';
            *out++ = (char)(is_escaped ? (*at == 'n' ? '\n' : *at) : *at == '=' ? '\0' : *at);
        }
        bool is_last = !*at;
        *out++ = '\0';
        if (!count)
            return "has a field that is not KEY=VALUE";
        struct cali_values *list = list_named(record, key);
        if (list && list->count)
            return "has a field twice";
        if (list)
            *list = (struct cali_values){next_value(key), count};
        if (is_last)
            return NULL;
    }
}

static int parse_id(struct cali_record_reader *reader, const char *text, uint64_t *id,
                    struct iotide_error *error)
{
    struct iotide_cali_cell cell = {.type = IOTIDE_CALI_UINT};
    if (!iotide_cali_parse_value(&cell, text) || cell.type != IOTIDE_CALI_UINT)
        return iotide_parser_fail(&reader->parser, error, "'%.40s' is not a node's number", text);
    *id = cell.as_uint;
    return 0;
}

static int find_node(struct cali_record_reader *reader, const char *text, uint32_t *node,
                     struct iotide_error *error)
{
    uint64_t id;
    if (parse_id(reader, text, &id, error) < 0)
        return -1;
    if ((*node = iotide_map_get(&reader->node_by_id, id)) == IOTIDE_NONE)
        return iotide_parser_fail(&reader->parser, error,
                                  "names node %" PRIu64 ", which no line before it defines", id);
    return 0;
}

static int read_cell(struct cali_record_reader *reader, const char *attr, const char *data,
                     struct iotide_cali_cell *cell, struct iotide_error *error)
{
    uint32_t node;
    if (find_node(reader, attr, &node, error) < 0)
        return -1;
    if ((cell->attribute = reader->nodes.items[node].defines) == IOTIDE_NONE)
        return iotide_parser_fail(&reader->parser, error, "node %.40s is not an attribute", attr);
    const struct iotide_cali_attribute *attribute =
        &reader->profile->attributes.items[cell->attribute];
    cell->type = attribute->type;
    /* Only a region's name and metadata are the user's own text, which may end in a blank. */
    size_t length = strlen(data);
    if (cell->type != IOTIDE_CALI_STRING ||
        !(attribute->properties & (IOTIDE_CALI_NESTED | IOTIDE_CALI_GLOBAL)) ||
        !strcmp(attribute->name, IOTIDE_CALI_CHANNEL))
        length = iotide_cali_trimmed_length(data, length);
    if (iotide_cali_is_text(cell->type) || cell->type == IOTIDE_CALI_BOOL)
        data = iotide_arena_text(&reader->profile->arena, data, length);
    if (!data)
        return iotide_fail_memory(error);
    if (!iotide_cali_parse_value(cell, data))
        return iotide_parser_fail(
            &reader->parser, error, "'%.80s' is not %s, as %.200s must be", data,
            attribute->type == IOTIDE_CALI_BOOL ? "true or false" : "a number", attribute->name);
    return 0;
}

static struct cali_description *copy_description(struct cali_record_reader *reader,
                                                 struct cali_node *node)
{
    struct cali_description *copy = iotide_arena_alloc(&reader->profile->arena, sizeof *copy);
    if (copy) {
        *copy = *node->description;
        node->description = copy;
    }
    return copy;
}

static int interpret(struct cali_record_reader *reader, struct cali_node *node)
{
    const char *name = reader->profile->attributes.items[node->cell.attribute].name;
    bool is_text = iotide_cali_is_text(node->cell.type);
    if (is_text && !strcmp(name, "cali.attribute.name")) {
        const struct cali_description *inherited = node->description;
        node->defines = iotide_cali_attribute(
            reader->profile, (struct iotide_cali_attribute){
                                 node->cell.text, inherited->type, inherited->properties,
                                 inherited->alias, inherited->unit, inherited->adiak_type});
        return reader->profile->failed ? -1 : 0;
    }
    bool is_unit = !strcmp(name, "attribute.unit") || !strcmp(name, "time.unit");
    if (!is_unit && !strstr(name, "attribute.") && strcmp(name, "adiak.type") != 0)
        return 0;
    struct cali_description *description = copy_description(reader, node);
    if (!description)
        return -1;
    if (node->cell.type == IOTIDE_CALI_INT && !strcmp(name, "cali.attribute.prop"))
        description->properties = (uint32_t)node->cell.as_int;
    else if (is_text && !strcmp(name, "attribute.alias"))
        description->alias = node->cell.text;
    else if (is_text && is_unit)
        description->unit = node->cell.text;
    else if (is_text && !strcmp(name, "adiak.type"))
        description->adiak_type = node->cell.text;
    return 0;
}

static int add_node(struct cali_record_reader *reader, uint64_t id, struct cali_node node)
{
    if (iotide_append(&reader->nodes, node) < 0)
        return -1;
    return iotide_map_put(&reader->node_by_id, id, (uint32_t)reader->nodes.count - 1);
}

static int read_node(struct cali_record_reader *reader, const struct cali_record *record,
                     struct iotide_error *error)
{
    static const struct cali_description DEFAULTS = {.type = IOTIDE_CALI_STRING};
    struct cali_node node = {.parent = IOTIDE_NONE, .defines = IOTIDE_NONE};
    uint64_t id;
    if (record->id.count != 1 || record->attr.count != 1 || record->data.count != 1 ||
        record->parent.count > 1)
        return iotide_parser_fail(&reader->parser, error,
                                  "a node needs one id, one attr and one data");
    if (parse_id(reader, record->id.first, &id, error) < 0 ||
        read_cell(reader, record->attr.first, record->data.first, &node.cell, error) < 0 ||
        (record->parent.count && find_node(reader, record->parent.first, &node.parent, error) < 0))
        return -1;
    /* Early versions of Caliper wrote out the predefined nodes; skip them. Any other id may be
     * redefined, which happens when files are concatenated. */
    if (id < IOTIDE_CALI_FIRST_FREE_NODE - 1)
        return 0;
    node.description =
        node.parent == IOTIDE_NONE ? &DEFAULTS : reader->nodes.items[node.parent].description;
    return interpret(reader, &node) < 0 || add_node(reader, id, node) < 0
               ? iotide_fail_memory(error)
               : 0;
}

static int take(struct cali_record_reader *reader, struct iotide_cali_cell cell, bool is_global,
                struct iotide_error *error)
{
    struct iotide_cali_profile *profile = reader->profile;
    uint32_t properties = profile->attributes.items[cell.attribute].properties;
    if (++reader->steps > MOST_STEPS ||
        profile->cells.count + profile->globals.count >= IOTIDE_CALI_MOST_CELLS)
        return iotide_parser_fail(&reader->parser, error,
                                  "the file has more than %d values, or names %d nodes",
                                  IOTIDE_CALI_MOST_CELLS, MOST_STEPS);
    if (is_global) {
        iotide_cali_add_global(profile, cell);
    } else if (properties & IOTIDE_CALI_NESTED) {
        if (reader->nested.count == IOTIDE_CALI_DEEPEST_PATH)
            return iotide_parser_fail(&reader->parser, error, "has a path over %d regions deep",
                                      IOTIDE_CALI_DEEPEST_PATH);
        if (iotide_append(&reader->nested, cell) < 0)
            return iotide_fail_memory(error);
    } else if (!(properties & IOTIDE_CALI_GLOBAL)) {
        iotide_cali_add_cell(profile, cell);
    }
    return 0;
}

static int take_all(struct cali_record_reader *reader, const struct cali_record *record,
                    bool is_global, struct iotide_error *error)
{
    if (record->attr.count != record->data.count)
        return iotide_parser_fail(&reader->parser, error, "has %zu in attr, but %zu in data",
                                  record->attr.count, record->data.count);
    const char *ref = record->ref.first, *attr = record->attr.first, *data = record->data.first;
    for (size_t i = 0; i < record->ref.count; i++, ref = next_value(ref)) {
        uint32_t at;
        if (find_node(reader, ref, &at, error) < 0)
            return -1;
        for (; at != IOTIDE_NONE; at = reader->nodes.items[at].parent)
            if (take(reader, reader->nodes.items[at].cell, is_global, error) < 0)
                return -1;
    }
    for (size_t i = 0; i < record->attr.count;
         i++, attr = next_value(attr), data = next_value(data)) {
        struct iotide_cali_cell cell;
        if (read_cell(reader, attr, data, &cell, error) < 0 ||
            take(reader, cell, is_global, error) < 0)
            return -1;
    }
    return 0;
}

static int read_row(struct cali_record_reader *reader, const struct cali_record *record,
                    struct iotide_error *error)
{
    struct iotide_cali_profile *profile = reader->profile;
    uint32_t path = IOTIDE_NONE;
    reader->nested.count = 0;
    iotide_cali_add_row(profile, path);
    if (take_all(reader, record, false, error) < 0)
        return -1;
    for (size_t i = reader->nested.count; i-- > 0;) {
        struct iotide_cali_digits digits;
        const struct iotide_cali_cell *step = &reader->nested.items[i];
        const char *name = iotide_cali_cell_str(step, true, &digits);
        reader->steps += strlen(name) / 32;
        path = iotide_cali_path(profile, path, step->attribute, name);
    }
    if (!profile->failed)
        profile->rows.items[profile->rows.count - 1].path = path;
    return 0;
}

/* Caliper does not escape a blank that ends a name, so blanks at the end of a line count as padding
 * only once they have followed a parent's number, as they do on a padded file's first line. */
static void trim_padding(struct cali_record_reader *reader, char *line, size_t length)
{
    size_t trimmed = iotide_cali_trimmed_length(line, length);
    if (trimmed == length || trimmed == 0)
        return;
    const char *field = strrchr(line, ',');
    reader->is_padded |= field && iotide_starts_with(field, ",parent=");
    if (reader->is_padded)
        line[trimmed + (line[trimmed - 1] == '\\')] = '\0';
}

static int read_line(struct iotide_parser *parser, char *line, size_t length,
                     struct iotide_error *error)
{
    struct cali_record_reader *reader = (struct cali_record_reader *)parser;
    struct cali_record record = {0};
    if (strlen(line) != length)
        return iotide_parser_fail(parser, error, "has a NUL byte");
    trim_padding(reader, line, length);
    line += strspn(line, " \t");
    if (!*line || *line == '#')
        return 0;
    /* Refuse an unterminated line: its last number may be truncated, and would still parse. */
    if (parser->line_is_unfinished)
        return iotide_parser_fail(parser, error,
                                  "has no line end, so the file was cut off; if you know that it "
                                  "is whole, add one");
    const char *fault =
        iotide_starts_with(line, "__rec=") ? split(line, &record) : "does not begin with __rec=";
    if (fault)
        return iotide_parser_fail(parser, error, "%s", fault);
    const char *kind = record.kind.count ? record.kind.first : "";
    int result = !strcmp(kind, "node")      ? read_node(reader, &record, error)
                 : !strcmp(kind, "ctx")     ? read_row(reader, &record, error)
                 : !strcmp(kind, "globals") ? take_all(reader, &record, true, error)
                                            : iotide_parser_fail(parser, error,
                                                                 "'%.40s' is no kind of record: "
                                                                 "expected node, ctx or globals",
                                                                 kind);
    return result == 0 && reader->profile->failed ? iotide_fail_memory(error) : result;
}

static int add_predefined_nodes(struct iotide_parser *parser, struct iotide_error *error)
{
    struct cali_record_reader *reader = (struct cali_record_reader *)parser;
    static const struct cali_description TYPES[IOTIDE_CALI_FIRST_FREE_NODE] = {
        [0].type = IOTIDE_CALI_BYTES,   [1].type = IOTIDE_CALI_INT,
        [2].type = IOTIDE_CALI_UINT,    [3].type = IOTIDE_CALI_STRING,
        [4].type = IOTIDE_CALI_ADDRESS, [5].type = IOTIDE_CALI_DOUBLE,
        [6].type = IOTIDE_CALI_BOOL};
    static const struct iotide_cali_attribute GIVEN[] = {
        {.name = "cali.attribute.name", IOTIDE_CALI_STRING, IOTIDE_CALI_HIDDEN},
        {.name = "cali.attribute.type", IOTIDE_CALI_STRING, IOTIDE_CALI_HIDDEN},
        {.name = "cali.attribute.prop", IOTIDE_CALI_INT, IOTIDE_CALI_HIDDEN}};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(GIVEN); i++)
        iotide_cali_attribute(reader->profile, GIVEN[i]);
    for (uint32_t id = 0; id < IOTIDE_CALI_FIRST_FREE_NODE; id++) {
        uint32_t given = id - IOTIDE_CALI_NAME_NODE;
        struct cali_node node = {
            {IOTIDE_CALI_TYPE_NODE - IOTIDE_CALI_NAME_NODE, IOTIDE_CALI_STRING, .text = ""},
            IOTIDE_NONE,
            given < IOTIDE_COUNT_OF(GIVEN) ? given : IOTIDE_NONE,
            &TYPES[id]};
        reader->profile->failed |= add_node(reader, id, node) < 0;
    }
    return reader->profile->failed ? iotide_fail_memory(error) : 0;
}

static void release(struct iotide_parser *parser)
{
    struct cali_record_reader *reader = (struct cali_record_reader *)parser;
    free(reader->nodes.items);
    free(reader->nested.items);
    iotide_map_free(&reader->node_by_id);
}

int iotide_cali_read_records(const struct iotide_input *input, struct iotide_cali_profile *profile,
                             struct iotide_error *error)
{
    static const struct iotide_parser_type TYPE = {.start = add_predefined_nodes,
                                                   .line = read_line,
                                                   .longest_line = IOTIDE_CALI_LONGEST_LINE,
                                                   .release = release};
    struct cali_record_reader reader = {.parser.type = &TYPE, .profile = profile};
    return iotide_parser_run(&reader.parser, input, error);
}
