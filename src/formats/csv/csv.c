/* csv.c: parses tables of time,bytes or start,end,bytes, as programs and spreadsheets save them.
 * header.c finds the columns, and stream/rows.c turns cells into operations. */
#include <stdlib.h>
#include <strings.h>

#include "formats/csv/header.h"
#include "formats/stream/rows.h"

enum { LONGEST_LINE = 1 << 20, MOST_LINES_ABOVE_HEADER = 1000 };

enum csv_stage { BEFORE_HEADER, BEFORE_ROWS, IN_ROWS };

struct csv_parser {
    struct iotide_parser parser;
    enum csv_stage stage;
    struct iotide_csv_layout layout;
    struct iotide_row_reader rows;
    struct iotide_csv_cells cells;
    struct iotide_buffer open_row; /* the start of a row whose quoted cell spans lines */
    char header[256];              /* or the last line of text, while none has been found */
};

static bool is_blank_or_rule(const char *line)
{
    return !line[strspn(line, " \t,;|\"-=_+:*`\x1a")];
}

static int refuse_columns(struct csv_parser *table, struct iotide_error *error)
{
    const char *const *given = table->parser.sink->options->columns;
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++)
        if (given[field] && *given[field] && !strcasestr(table->header, given[field]) &&
            !table->layout.has[field])
            return iotide_fail(error, "%s: there is no column '%s' in the header '%s'",
                               table->parser.path, given[field], table->header);
    if (!*table->header)
        return iotide_fail(error,
                           "%s: the table has no header; number its columns, as in "
                           "--column time=1 --column bytes=4",
                           table->parser.path);
    return iotide_fail(error,
                       "%s: the header '%s' lacks a time or a size; name the columns with "
                       "--column time=NAME --column bytes=NAME",
                       table->parser.path, table->header);
}

/* True if the last line of text has enough cells to be a header, though its names were not
 * recognised. */
static bool has_unknown_header(const struct csv_parser *table)
{
    const char *const *given = table->parser.sink->options->columns;
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++)
        if (given[field])
            return false;
    char copy[sizeof table->header];
    struct iotide_csv_cells cells;
    memcpy(copy, table->header, sizeof copy);
    iotide_csv_split(copy, table->layout.separator, &cells);
    return cells.count >= table->layout.column_count && *cells.text[1];
}

/* Returns 1 if the line is the first row. */
static int seek_header(struct csv_parser *table, const char *line, struct iotide_error *error)
{
    enum iotide_csv_line kind =
        iotide_csv_classify(line, table->parser.sink->options, &table->layout);
    if (kind == IOTIDE_CSV_NUMBERS) {
        if (!iotide_fields_suffice(table->layout.has) || has_unknown_header(table))
            return refuse_columns(table, error);
        table->stage = BEFORE_ROWS;
        *table->header = '\0';
        return 1;
    }
    if (kind == IOTIDE_CSV_HEADER || *line < '0' || *line > '9')
        snprintf(table->header, sizeof table->header, "%s", line);
    table->stage = kind == IOTIDE_CSV_HEADER ? BEFORE_ROWS : BEFORE_HEADER;
    if (kind == IOTIDE_CSV_TEXT && table->parser.line > MOST_LINES_ABOVE_HEADER)
        return iotide_fail(error, "%s: none of the first %d lines is a header or a row of numbers",
                           table->parser.path, MOST_LINES_ABOVE_HEADER);
    return 0;
}

static void start_rows(struct csv_parser *table)
{
    table->stage = IN_ROWS;
    table->rows.parser = &table->parser;
    table->rows.notation.commas_group = table->layout.separator == ',';
    memcpy(table->rows.has, table->layout.has, sizeof table->rows.has);
    memcpy(table->rows.units, table->layout.units, sizeof table->rows.units);
    iotide_rows_start(&table->rows);
}

static bool is_footer(const char *cell)
{
    static const char *const WORDS[] = {"total", "grand total", "sum", "average", "mean"};
    for (size_t i = 0; *cell > '9' && i < IOTIDE_COUNT_OF(WORDS); i++) {
        size_t length = strlen(WORDS[i]);
        if (strncasecmp(cell, WORDS[i], length) == 0 && !cell[length + strspn(cell + length, "s:")])
            return true;
    }
    return false;
}

static int read_row(struct csv_parser *table, char *line, struct iotide_error *error)
{
    struct iotide_csv_layout *layout = &table->layout;
    struct iotide_csv_cells *cells = &table->cells;
    iotide_csv_split(line, layout->separator, cells);
    if (table->stage == BEFORE_ROWS && iotide_csv_take_units(cells, layout))
        return 0;
    if (table->stage == BEFORE_ROWS)
        start_rows(table);
    if (is_footer(cells->text[0]))
        return 0;
    /* Extra cells are an error: in a comma-separated file they may be the digits after a decimal
     * comma. */
    for (size_t i = layout->column_count; i < cells->count; i++)
        if (*cells->text[i] && *cells->text[i] != '#')
            return iotide_parser_fail(&table->parser, error, "has %zu cells, but the table has %zu",
                                      cells->count, layout->column_count);
    const char *fields[IOTIDE_FIELD_COUNT] = {0};
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++) {
        if (!table->rows.has[field])
            continue;
        if (layout->columns[field] < cells->count)
            fields[field] = cells->text[layout->columns[field]];
        else if (table->parser.line_is_unfinished)
            return iotide_parser_note_cut(&table->parser, error);
        else
            return iotide_parser_fail(&table->parser, error, "has no cell for %s (column %zu)",
                                      iotide_field_name(field), layout->columns[field] + 1);
    }
    return iotide_rows_add(&table->rows, fields, error);
}

/* Gathers the lines of a row until its quotes are closed. */
static int continue_row(struct csv_parser *table, const char *line, size_t length,
                        struct iotide_error *error)
{
    struct iotide_buffer *row = &table->open_row;
    bool first = row->size == 0;
    if (!first)
        row->bytes[row->size - 1] = '\n';
    iotide_buffer_add(row, line, length + 1);
    if (row->failed)
        return iotide_fail_memory(error);
    if (row->size > LONGEST_LINE / 16) {
        row->size = 0;
        return iotide_parser_fail(&table->parser, error, "a quote above is never closed");
    }
    if (first || !strchr(line, '"') ||
        iotide_csv_is_open((char *)row->bytes, table->layout.separator))
        return 0;
    row->size = 0;
    return read_row(table, (char *)row->bytes, error);
}

/* Files that were joined repeat their header. */
static bool is_header_again(const struct csv_parser *table, const char *line)
{
    return *table->header && strncmp(line, table->header, sizeof table->header - 1) == 0;
}

/* A title such as "Time and size of writes" parses as a header. It is exposed by the next line,
 * which is then not a row of data or units. */
static bool header_was_a_title(struct iotide_csv_layout header, const char *line,
                               const struct iotide_load_options *options)
{
    struct iotide_csv_layout layout;
    struct iotide_csv_cells cells;
    char copy[sizeof((struct csv_parser *)NULL)->header];
    enum iotide_csv_line kind = iotide_csv_classify(line, options, &layout);
    snprintf(copy, sizeof copy, "%s", line);
    iotide_csv_split(copy, header.separator, &cells);
    if (iotide_csv_take_units(&cells, &header))
        return false;
    return kind == IOTIDE_CSV_HEADER ||
           (header.separator == ' ' && (kind == IOTIDE_CSV_TEXT || layout.separator != ' '));
}

static int read_line(struct iotide_parser *parser, char *line, size_t length,
                     struct iotide_error *error)
{
    struct csv_parser *table = (struct csv_parser *)parser;
    if (strlen(line) != length)
        return iotide_parser_fail(parser, error, "has a NUL byte in it");
    if (table->open_row.size > 0)
        return continue_row(table, line, length, error);
    bool plain = *line >= '0' && *line <= '9';
    line += !plain && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (!plain && is_blank_or_rule(line))
        return 0;
    if (table->stage == BEFORE_ROWS && *line != '#' &&
        header_was_a_title(table->layout, line, parser->sink->options))
        table->stage = BEFORE_HEADER;
    if (table->stage == BEFORE_HEADER) {
        int found = seek_header(table, line, error);
        parser->is_lost = found < 0;
        if (found <= 0)
            return found;
    } else if (!plain && (is_header_again(table, line) || *line == '#')) {
        return 0;
    }
    if (iotide_csv_is_open(line, table->layout.separator))
        return continue_row(table, line, strlen(line), error);
    return read_row(table, line, error);
}

static int finish(struct iotide_parser *parser, struct iotide_error *error)
{
    struct csv_parser *table = (struct csv_parser *)parser;
    if (table->open_row.size > 0)
        return iotide_parser_fail(parser, error, "a quote above is never closed");
    if (table->stage == BEFORE_HEADER)
        return refuse_columns(table, error);
    if (table->stage == BEFORE_ROWS)
        return iotide_fail(error, "%s: has a header but no rows", parser->path);
    return iotide_rows_finish(&table->rows, error);
}

static void release(struct iotide_parser *parser)
{
    struct csv_parser *table = (struct csv_parser *)parser;
    iotide_rows_free(&table->rows);
    iotide_buffer_free(&table->open_row);
}

/* Classifies the first line of the file's head that is a header or a row of numbers. */
static enum iotide_csv_line classify_head(const struct iotide_input *input, bool skips_titles)
{
    struct iotide_csv_layout layout;
    char text[sizeof input->head + 1], *rest;
    memcpy(text, input->head, input->head_size);
    text[input->head_size] = '\0';
    enum iotide_csv_line kind = IOTIDE_CSV_TEXT;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        if (kind != IOTIDE_CSV_TEXT && (is_blank_or_rule(line) || *line == '#'))
            continue;
        if (kind != IOTIDE_CSV_TEXT && !(kind == IOTIDE_CSV_HEADER && skips_titles &&
                                         header_was_a_title(layout, line, input->options)))
            break;
        kind = iotide_csv_classify(line, input->options, &layout);
    }
    return kind;
}

/* Require a header: a directory of logs often holds reports too, which mention times and bytes but
 * are not traces. */
static bool recognises(const struct iotide_input *input)
{
    return classify_head(input, true) == IOTIDE_CSV_HEADER;
}

static bool resembles(const struct iotide_input *input)
{
    bool is_text = !memchr(input->head, 0, input->head_size);
    const char *extension = strcasestr(input->path, ".csv");
    return is_text && (extension || classify_head(input, false) != IOTIDE_CSV_TEXT);
}

static const struct iotide_parser_type PARSER = {.size = sizeof(struct csv_parser),
                                                 .line = read_line,
                                                 .longest_line = LONGEST_LINE,
                                                 .finish = finish,
                                                 .release = release};

const struct iotide_format iotide_format_csv = {.name = "csv",
                                                .extension = ".csv",
                                                .recognises = recognises,
                                                .resembles = resembles,
                                                .parser = &PARSER};
