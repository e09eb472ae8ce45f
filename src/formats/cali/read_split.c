/* read_split.c: Caliper's json-split, one object whose members may come in any order.
 *
 * `data` has the rows, `columns` and `column_metadata` say what their cells are, `nodes` is the
 * tree that cells refer to, and every other member is metadata.
 */
#include <math.h>
#include <stdlib.h>

#include "formats/cali/cali.h"
#include "formats/cali/json_values.h"

struct split_column {
    struct iotide_cali_attribute attribute;
    bool is_reference;
    uint32_t index;
};

struct split_node {
    const char *label;
    int64_t parent;
    uint32_t path;
};

struct split_member {
    const char *key, *value;
};

struct split_reader {
    struct iotide_document document;
    struct iotide_cali_profile *profile;
    const char *key; /* of the outermost member, in full */
    size_t named_columns, row_count, row_length;
    IOTIDE_ARRAY(struct split_column) columns;
    IOTIDE_ARRAY(struct split_node) nodes;
    IOTIDE_ARRAY(struct iotide_cali_cell) values; /* row by row; null has no attribute */
    IOTIDE_ARRAY(struct split_member) metadata;
};

static int take_value(struct split_reader *reader, const struct iotide_token *token,
                      struct iotide_error *error)
{
    if (reader->values.count == IOTIDE_CALI_MOST_CELLS)
        return iotide_parser_fail(&reader->document.parser, error,
                                  "the file has more than %d values", IOTIDE_CALI_MOST_CELLS);
    struct iotide_cali_cell *cell = iotide_push(&reader->values);
    if (!cell)
        return iotide_fail_memory(error);
    *cell = iotide_cali_token_cell(reader->profile, token);
    if (cell->type == IOTIDE_CALI_STRING)
        *cell = iotide_cali_guess_number(cell->text);
    return 0;
}

static int end_row(struct split_reader *reader, struct iotide_error *error)
{
    size_t length = reader->values.count - reader->row_count * reader->row_length;
    if (reader->row_count++ && length != reader->row_length)
        return iotide_parser_fail(&reader->document.parser, error,
                                  "a row has %zu cells, and the first has %zu", length,
                                  reader->row_length);
    reader->row_length = length;
    return 0;
}

static struct split_column *column_at(struct split_reader *reader, uint64_t index)
{
    while (reader->columns.count <= index)
        if (!iotide_push(&reader->columns))
            return NULL;
    return &reader->columns.items[index];
}

static void take_column_member(struct split_reader *reader, const struct iotide_token *token)
{
    const struct iotide_level *levels = reader->document.levels;
    struct split_column *column = column_at(reader, levels[2].index);
    reader->profile->failed |= !column;
    if (!column)
        return;
    if (reader->document.depth == 2) {
        column->attribute.name = iotide_cali_token_name(reader->profile, token);
        reader->named_columns++;
    } else if (!strcmp(levels[3].key, "is_value")) {
        column->is_reference = token->number == 0;
    } else {
        iotide_cali_take_property(reader->profile, &column->attribute, levels[3].key, token);
    }
}

static int take_node_member(struct split_reader *reader, const struct iotide_token *token,
                            struct iotide_error *error)
{
    const char *key = reader->document.levels[3].key;
    if (!reader->nodes.count)
        return 0;
    struct split_node *node = &reader->nodes.items[reader->nodes.count - 1];
    if (!strcmp(key, "label"))
        node->label = iotide_cali_token_text(reader->profile, token);
    if (strcmp(key, "parent") != 0 || (token->kind == IOTIDE_TOKEN_NUMBER && isnan(token->number)))
        return 0;
    node->parent = iotide_token_count(token);
    if (node->parent < 0 || (size_t)node->parent >= reader->nodes.count - 1)
        return iotide_parser_fail(&reader->document.parser, error,
                                  "a node's parent is not one of the nodes before it");
    return 0;
}

static int take(struct iotide_document *document, const struct iotide_token *token,
                struct iotide_error *error)
{
    struct split_reader *reader = (struct split_reader *)document;
    const char *member = document->levels[1].key;
    unsigned depth = document->depth;
    bool is_plain = token->kind == IOTIDE_TOKEN_TEXT || token->kind == IOTIDE_TOKEN_NUMBER;
    if (depth == 0 && document->levels[0].index > 0 && token->kind != IOTIDE_TOKEN_END)
        return iotide_parser_fail(&document->parser, error, "a second profile begins here");
    if (depth == 1 && token->kind == IOTIDE_TOKEN_KEY) {
        reader->key = iotide_cali_token_text(reader->profile, token);
    } else if (depth == 1 && is_plain && reader->key) {
        if (iotide_append(&reader->metadata,
                          {reader->key, iotide_cali_token_text(reader->profile, token)}) < 0)
            return iotide_fail_memory(error);
    } else if (depth == 3 && is_plain && !strcmp(member, "data")) {
        return take_value(reader, token, error);
    } else if (depth == 2 && token->kind == IOTIDE_TOKEN_END && !strcmp(member, "data")) {
        return end_row(reader, error);
    } else if (is_plain && ((depth == 2 && !strcmp(member, "columns")) ||
                            (depth == 3 && !strcmp(member, "column_metadata")))) {
        take_column_member(reader, token);
    } else if (depth == 2 && token->kind == IOTIDE_TOKEN_OBJECT && !strcmp(member, "nodes")) {
        if (iotide_append(&reader->nodes, {"", IOTIDE_UNKNOWN, IOTIDE_NONE}) < 0)
            return iotide_fail_memory(error);
    } else if (depth == 3 && is_plain && !strcmp(member, "nodes")) {
        return take_node_member(reader, token, error);
    }
    return 0;
}

/* A sampled profile may have no regions. Its call stacks then make the tree, as in Hatchet. */
static const char *tree_column(const struct split_reader *reader)
{
    for (size_t at = 0; at < reader->columns.count; at++)
        if (!strcmp(reader->columns.items[at].attribute.name, "path"))
            return "path";
    return "source.function#callpath.address";
}

static void define_columns(struct split_reader *reader)
{
    const char *tree = tree_column(reader);
    for (size_t at = 0; at < reader->columns.count; at++) {
        struct split_column *column = &reader->columns.items[at];
        column->attribute.type = column->is_reference ? IOTIDE_CALI_STRING : IOTIDE_CALI_INT;
        column->attribute.properties = column->is_reference ? 0 : IOTIDE_CALI_METRIC;
        for (size_t row = 0; !column->is_reference && row < reader->row_count; row++) {
            const struct iotide_cali_cell *cell =
                &reader->values.items[row * reader->row_length + at];
            if (cell->attribute != IOTIDE_NONE && cell->type != IOTIDE_CALI_INT)
                column->attribute.type = cell->type;
        }
        bool is_path = column->is_reference && !strcmp(column->attribute.name, tree);
        column->index =
            is_path ? IOTIDE_NONE : iotide_cali_attribute(reader->profile, column->attribute);
    }
}

/* Nodes of other columns share the list, so only those that a row's path names become paths. */
static int find_path(struct split_reader *reader, struct split_node *node, unsigned depth,
                     uint32_t *path)
{
    static const struct iotide_cali_attribute REGION = {
        .name = "region", IOTIDE_CALI_STRING, IOTIDE_CALI_PATH};
    struct iotide_cali_profile *profile = reader->profile;
    uint32_t parent = IOTIDE_NONE;
    if (node->path == IOTIDE_NONE) {
        if (depth >= IOTIDE_CALI_DEEPEST_PATH ||
            (node->parent >= 0 &&
             find_path(reader, &reader->nodes.items[node->parent], depth + 1, &parent) < 0))
            return -1;
        node->path =
            iotide_cali_path(profile, parent, iotide_cali_attribute(profile, REGION), node->label);
    }
    *path = node->path;
    return *path != IOTIDE_NONE && profile->paths.items[*path].depth >= IOTIDE_CALI_DEEPEST_PATH
               ? -1
               : 0;
}

static int add_row(struct split_reader *reader, size_t row, struct iotide_error *error)
{
    struct iotide_cali_profile *profile = reader->profile;
    const char *file = reader->document.parser.path;
    uint32_t path = IOTIDE_NONE;
    iotide_cali_add_row(profile, path);
    for (size_t at = 0; at < reader->row_length && !profile->failed; at++) {
        const struct split_column *column = &reader->columns.items[at];
        struct iotide_cali_cell cell = reader->values.items[row * reader->row_length + at];
        if (cell.attribute == IOTIDE_NONE)
            continue;
        if (column->is_reference) {
            double index = iotide_cali_number(&cell);
            if (!(index >= 0 && index < (double)reader->nodes.count) || index != floor(index))
                return iotide_fail(error, "%s: row %zu of data names a node that is not in nodes",
                                   file, row + 1);
            struct split_node *node = &reader->nodes.items[(size_t)index];
            if (column->index == IOTIDE_NONE && find_path(reader, node, 0, &path) < 0)
                return iotide_fail(error, "%s: row %zu of data has a path over %d regions deep",
                                   file, row + 1, IOTIDE_CALI_DEEPEST_PATH);
            cell = (struct iotide_cali_cell){.type = IOTIDE_CALI_STRING, .text = node->label};
            if (!strcmp(column->attribute.name, IOTIDE_CALI_RANK))
                cell = iotide_cali_guess_number(node->label);
        }
        if (cell.type == IOTIDE_CALI_INT && column->attribute.type == IOTIDE_CALI_DOUBLE)
            cell = (struct iotide_cali_cell){.type = IOTIDE_CALI_DOUBLE,
                                             .as_double = (double)cell.as_int};
        if ((cell.attribute = column->index) != IOTIDE_NONE)
            iotide_cali_add_cell(profile, cell);
        profile->rows.items[row].path = path;
    }
    return 0;
}

static int build(struct iotide_document *document, struct iotide_error *error)
{
    struct split_reader *reader = (struct split_reader *)document;
    struct iotide_cali_profile *profile = reader->profile;
    bool are_named = reader->columns.count > 0;
    for (size_t i = 0; i < reader->columns.count; i++)
        are_named &= reader->columns.items[i].attribute.name != NULL;
    if (!are_named || (reader->row_count && reader->row_length != reader->columns.count))
        return iotide_fail(error,
                           "%s: is not json-split: its rows have %zu cells, and \"columns\" names "
                           "%zu",
                           reader->document.parser.path, reader->row_length, reader->named_columns);
    define_columns(reader);
    for (size_t row = 0; row < reader->row_count; row++)
        if (add_row(reader, row, error) < 0)
            return -1;
    for (size_t i = 0; i < reader->metadata.count; i++)
        iotide_cali_add_global_text(profile, reader->metadata.items[i].key,
                                    reader->metadata.items[i].value);
    return profile->failed ? iotide_fail_memory(error) : 0;
}

static void release(struct iotide_document *document)
{
    struct split_reader *reader = (struct split_reader *)document;
    free(reader->columns.items);
    free(reader->nodes.items);
    free(reader->values.items);
    free(reader->metadata.items);
}

int iotide_cali_read_split(const struct iotide_input *input, struct iotide_cali_profile *profile,
                           struct iotide_error *error)
{
    static const struct iotide_dialect DIALECT = {
        .take = take, .finish = build, .release = release};
    static const struct iotide_parser_type TYPE =
        IOTIDE_JSON_PARSER(struct split_reader, &DIALECT, .yields_at_end = true);
    struct split_reader reader = {.document.parser.type = &TYPE, .profile = profile};
    return iotide_parser_run(&reader.document.parser, input, error);
}
