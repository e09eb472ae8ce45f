/* header.c: guesses a table's separator, columns and units from its first lines. */
#include "formats/csv/header.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/stream/rows.h"

enum { LONGEST_HEADER = 16384, LONGEST_NAME = 128 };
static const char SEPARATORS[] = "\t;,| ";

/* Each field's names in lower case, without punctuation or unit; the likeliest first. */
static const char *const NAMES[IOTIDE_FIELD_COUNT] = {
    [IOTIDE_FIELD_START] = "|start|starttime|tstart|timestart|startt|starttimestamp|begin|"
                           "begintime|tranks|ts|time|timestamp|t|datetime|epoch|unixtime|date|",
    [IOTIDE_FIELD_END] = "|end|endtime|tend|timeend|endt|endtimestamp|stop|stoptime|finish|"
                         "tranke|te|",
    [IOTIDE_FIELD_DURATION] = "|duration|dur|",
    [IOTIDE_FIELD_BYTES] = "|bytes|size|nbytes|numbytes|length|reqsize|iosize|iobytes|"
                           "bytestransferred|transfersize|volume|",
    [IOTIDE_FIELD_RATE] = "|rate|bandwidth|throughput|bw|brankavr|bytespersecond|",
    [IOTIDE_FIELD_BYTES_READ] = "|bytesread|readbytes|read|",
    [IOTIDE_FIELD_BYTES_WRITTEN] = "|byteswritten|writtenbytes|writebytes|byteswrite|written|"
                                   "write|",
    [IOTIDE_FIELD_DIRECTION] = "|direction|op|operation|iotype|rw|kind|mode|type|",
    [IOTIDE_FIELD_RANK] = "|rank|",
    [IOTIDE_FIELD_PATH] = "|path|file|filename|",
};

static bool is_padding(char c, char separator)
{
    return c == ' ' || (c == '\t' && separator != '\t');
}

static bool ends_cell(char c, char separator)
{
    return !c || c == separator || (separator == ' ' && c == '\t');
}

/* Moves the quoted text at `*at` to `out`, and returns its end there. */
static char *unquote(char **at, char *out)
{
    for (++*at; **at && (**at != '"' || *++*at == '"'); ++*at)
        *out++ = **at;
    return out;
}

static char *trim(char *text, char *end)
{
    while (end > text && (end[-1] == ' ' || end[-1] == '\t' ||
                          (end - text > 1 && memcmp(end - 2, "\u00a0", 2) == 0)))
        end -= end[-1] == '\xa0' ? 2 : 1;
    *end = '\0';
    while (*text == ' ' || (*text == '\xc2' && text[1] == '\xa0'))
        text += *text == ' ' ? 1 : 2;
    return text;
}

void iotide_csv_split(char *line, char separator, struct iotide_csv_cells *cells)
{
    cells->count = 0;
    for (char *at = line; cells->count < IOTIDE_CSV_MOST_COLUMNS; at++) {
        while (is_padding(*at, separator))
            at++;
        if (separator == ' ' && !*at && cells->count > 0)
            return;
        char *cell = at, *out = *at == '"' ? unquote(&at, cell) : at;
        while (!ends_cell(*at, separator))
            *out++ = *at++;
        bool last = !*at;
        cells->text[cells->count++] = trim(cell, out);
        if (last)
            return;
    }
}

bool iotide_csv_is_open(const char *line, char separator)
{
    bool quoted = false, may_open = true;
    for (const char *at = strchr(line, '"') ? line : ""; *at; at++) {
        if (*at == '"' && (quoted || may_open)) {
            quoted = !quoted;
            may_open = true;
        } else if (!quoted) {
            may_open = *at == separator || (may_open && *at == ' ');
        }
    }
    return quoted;
}

/* Keeps letters and digits, in lower case. */
static void simplify(const char *text, size_t length, char *out)
{
    size_t size = 0;
    for (size_t i = 0; i < length && size < LONGEST_NAME - 1; i++)
        if (isalnum((unsigned char)text[i]) || (unsigned char)text[i] >= 0x80)
            out[size++] = (char)tolower((unsigned char)text[i]);
    out[size] = '\0';
}

/* The unit in "time (ms)", "size_MiB" or "[s]", or 0. Sets the length of what comes before it. */
static double unit_of(const char *title, enum iotide_field field, size_t *name_length)
{
    size_t end = strlen(title);
    while (end > 0 && strchr(")] ", title[end - 1]))
        end--;
    size_t start = end;
    while (start > 0 && !strchr("([ _-.", title[start - 1]))
        start--;
    char word[LONGEST_NAME];
    snprintf(word, sizeof word, "%.*s", (int)(end - start), title + start);
    *name_length = start;
    if (iotide_field_is_time(field))
        return iotide_time_unit(word);
    bool is_rate = strchr(word, '/') != NULL;
    return iotide_field_is_amount(field) && (!is_rate || field == IOTIDE_FIELD_RATE)
               ? iotide_size_unit(word)
               : 0;
}

/* Lower is likelier; SIZE_MAX if the title is none of the field's names. */
static size_t likelihood(const char *title, enum iotide_field field)
{
    size_t lengths[2] = {strlen(title), 0};
    bool has_unit = unit_of(title, field, &lengths[1]) > 0;
    for (size_t i = 0; i < 1u + has_unit; i++) {
        char name[LONGEST_NAME], barred[LONGEST_NAME + 2];
        simplify(title, lengths[i], name);
        snprintf(barred, sizeof barred, "|%s|", name);
        const char *place = strstr(NAMES[field], barred);
        if (place)
            return (size_t)(place - NAMES[field]);
    }
    /* A unit alone, such as "seconds" or "MiB/s". */
    bool is_main = field == IOTIDE_FIELD_START || field == IOTIDE_FIELD_BYTES ||
                   (field == IOTIDE_FIELD_RATE && strchr(title, '/'));
    return has_unit && is_main && lengths[1] == 0 && lengths[0] > 1 ? SIZE_MAX - 1 : SIZE_MAX;
}

static size_t column_called(const struct iotide_csv_cells *titles, const char *given)
{
    char wanted[LONGEST_NAME], name[LONGEST_NAME];
    simplify(given, strlen(given), wanted);
    for (size_t i = 0; i < titles->count && *given; i++)
        if (strcmp(titles->text[i], given) == 0)
            return i;
    for (size_t i = 0; i < titles->count && *wanted; i++) {
        simplify(titles->text[i], strlen(titles->text[i]), name);
        if (strcmp(name, wanted) == 0)
            return i;
    }
    return SIZE_MAX;
}

static size_t column_numbered(const char *given)
{
    return *given && !given[strspn(given, "0123456789")] ? strtoul(given, NULL, 10) - 1 : SIZE_MAX;
}

static size_t likeliest_column(const struct iotide_csv_cells *titles, enum iotide_field field,
                               const struct iotide_csv_layout *layout)
{
    size_t best = SIZE_MAX, column = SIZE_MAX;
    for (size_t i = 0; i < titles->count; i++) {
        size_t score = likelihood(titles->text[i], field);
        for (enum iotide_field other = 0; other < IOTIDE_FIELD_COUNT; other++)
            score = layout->has[other] && layout->columns[other] == i ? SIZE_MAX : score;
        if (score < best) {
            best = score;
            column = i;
        }
    }
    return column;
}

static void assign(struct iotide_csv_layout *layout, enum iotide_field field, size_t column)
{
    layout->has[field] = column < layout->column_count;
    layout->columns[field] = column;
}

static bool names_fields(const struct iotide_csv_cells *titles,
                         const struct iotide_load_options *options,
                         struct iotide_csv_layout *layout)
{
    bool amount_is_given = false;
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++) {
        const char *given = options->columns[field];
        if (!given || !*given)
            continue;
        size_t column = column_called(titles, given);
        assign(layout, field, column < SIZE_MAX ? column : column_numbered(given));
        if (!layout->has[field])
            return false;
        amount_is_given |= iotide_field_is_amount(field);
    }
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++) {
        size_t ignored;
        if (!options->columns[field] && !(amount_is_given && iotide_field_is_amount(field)))
            assign(layout, field, likeliest_column(titles, field, layout));
        if (layout->has[field])
            layout->units[field] = unit_of(titles->text[layout->columns[field]], field, &ignored);
    }
    return iotide_fields_suffice(layout->has);
}

static bool is_numeric(const char *cell)
{
    struct iotide_notation notation = {0};
    long double value;
    const char *rest;
    return iotide_scan_date(cell, &value) ||
           (iotide_scan_number(cell, &notation, false, &value, &rest) == IOTIDE_SCAN_NUMBER &&
            !*rest);
}

/* Without a header, columns are as the user numbered them, or time,bytes or start,end,bytes. */
static void number_fields(size_t numeric_count, const struct iotide_load_options *options,
                          struct iotide_csv_layout *layout)
{
    bool any_given = false;
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++) {
        const char *given = options->columns[field];
        any_given |= given != NULL;
        assign(layout, field, given ? column_numbered(given) : SIZE_MAX);
    }
    if (any_given || numeric_count != layout->column_count || numeric_count > 3)
        return;
    assign(layout, IOTIDE_FIELD_START, 0);
    assign(layout, IOTIDE_FIELD_END, numeric_count == 3 ? 1 : SIZE_MAX);
    assign(layout, IOTIDE_FIELD_BYTES, numeric_count - 1);
}

static enum iotide_csv_line classify_cells(struct iotide_csv_cells *cells, bool is_comment,
                                           const struct iotide_load_options *options,
                                           struct iotide_csv_layout *layout)
{
    while (cells->count > 0 && !*cells->text[cells->count - 1])
        cells->count--;
    size_t numeric_count = 0;
    for (size_t i = 0; i < cells->count; i++)
        numeric_count += is_numeric(cells->text[i]);
    layout->column_count = cells->count;
    if (cells->count < 2)
        return IOTIDE_CSV_TEXT;
    if (numeric_count < 2)
        return names_fields(cells, options, layout) ? IOTIDE_CSV_HEADER : IOTIDE_CSV_TEXT;
    if (is_comment || (layout->separator == ' ' && !is_numeric(cells->text[0])))
        return IOTIDE_CSV_TEXT;
    number_fields(numeric_count, options, layout);
    return IOTIDE_CSV_NUMBERS;
}

enum iotide_csv_line iotide_csv_classify(const char *line,
                                         const struct iotide_load_options *options,
                                         struct iotide_csv_layout *layout)
{
    const size_t most_words = 12; /* a longer line is prose that may mention "time" and "size" */
    size_t marks = strspn(line, "#% ");
    bool is_comment = memchr(line, '#', marks) || memchr(line, '%', marks);
    for (const char *separator = SEPARATORS; *separator; separator++) {
        char copy[LONGEST_HEADER];
        struct iotide_csv_cells cells;
        if (*separator == ' ' && strpbrk(line, "\t;|"))
            break;
        snprintf(copy, sizeof copy, "%s", line + marks);
        iotide_csv_split(copy, *separator, &cells);
        *layout = (struct iotide_csv_layout){.separator = *separator};
        enum iotide_csv_line kind = classify_cells(&cells, is_comment, options, layout);
        if (kind != IOTIDE_CSV_TEXT && (*separator != ' ' || cells.count <= most_words))
            return kind;
    }
    return IOTIDE_CSV_TEXT;
}

bool iotide_csv_take_units(const struct iotide_csv_cells *cells, struct iotide_csv_layout *layout)
{
    struct iotide_csv_layout changed = *layout;
    bool any = false;
    for (enum iotide_field field = 0; field <= IOTIDE_FIELD_BYTES_WRITTEN; field++) {
        if (!layout->has[field] || layout->columns[field] >= cells->count)
            continue;
        const char *cell = cells->text[layout->columns[field]];
        size_t before;
        double unit = unit_of(cell, field, &before);
        if (strpbrk(cell, "0123456789") || (*cell && unit == 0))
            return false;
        changed.units[field] = unit > 0 ? unit : changed.units[field];
        any |= unit > 0;
    }
    *layout = changed;
    return any;
}
