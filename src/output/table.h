/* table.h: a table is described once, and written as text, CSV, JSON, a document's table or Arrow.
 *
 * The description is a function that states one row, with a call for each column:
 *
 *     iotide_col_text(table, "path", "path", IOTIDE_AS_PATH, file->path);
 *     iotide_col_int(table, "bytes", "size", IOTIDE_AS_BYTES, file->bytes);
 *     iotide_end_row(table);
 *
 * The key names the column in JSON, CSV and Arrow. The title names it on the terminal and, with a
 * capital, in a document. A NULL key or title leaves the column out of those forms. A title of the
 * form "Document|terminal" gives each its own, and an empty side leaves the column out there.
 * Titles must outlive the writer. A column whose cells are all blank is not shown to people.
 *
 * Every row must state the same columns, except in JSON. CSV and Arrow have a header even with no
 * rows: while `wants_header` is set, state a placeholder row, of which only the keys are written.
 * A group of columns that several tables share is a function too; see usage_columns.h.
 */
#ifndef IOTIDE_OUTPUT_TABLE_H
#define IOTIDE_OUTPUT_TABLE_H

#include <math.h>

#include "base/json.h"
#include "output/csv.h"
#include "output/doc/doc.h"
#include "output/grid.h"

/* A column's format is an enum iotide_quantity or a kind of text, combined with any options. NaN
 * and NULL are unknown, and so is a negative value of any quantity but IOTIDE_AS_NUMBER. */
enum {
    IOTIDE_QUANTITY_MASK = 0xf,
    IOTIDE_ALIGN_SHIFT = 4,
    /* Text of none of these kinds is a number formatted by the caller, and is aligned right. */
    IOTIDE_AS_NAME = IOTIDE_ALIGN_LEFT << IOTIDE_ALIGN_SHIFT,   /* never shortened */
    IOTIDE_AS_PATH = IOTIDE_ALIGN_PATH << IOTIDE_ALIGN_SHIFT,   /* elided in the middle to fit */
    IOTIDE_AS_WORDS = IOTIDE_ALIGN_WORDS << IOTIDE_ALIGN_SHIFT, /* cut at the end to fit */

    IOTIDE_OPTIONAL = 1 << 6,    /* "" is unknown too, and the terminal shows a blank, not "-" */
    IOTIDE_BLANK = 1 << 7,       /* terminal: this cell is left blank */
    IOTIDE_BLANK_ZERO = 1 << 8,  /* terminal: 0 and unknown are left blank */
    IOTIDE_FAINT_ZERO = 1 << 9,  /* terminal: 0 and unknown are faint */
    IOTIDE_ESTIMATE = 1 << 10,   /* terminal: "~" goes before the value */
    IOTIDE_BAR = 1 << 11,        /* document: a bar in proportion to the column's largest value */
    IOTIDE_DICTIONARY = 1 << 12, /* Arrow: dictionary-encoded; the text must outlive the stream */
    IOTIDE_STYLE_SHIFT = 13,
};
/* Terminal: the cell's enum iotide_text_style. */
#define IOTIDE_STYLED(style) ((unsigned)(style) << IOTIDE_STYLE_SHIFT)

struct iotide_table_cell {
    unsigned format;
    uint8_t type; /* enum iotide_table_type */
    bool is_known;
    union {
        int64_t integer; /* also the bits of an unsigned value, and a bool */
        double number;
        const char *text;
    };
};

enum iotide_table_type {
    IOTIDE_TABLE_INT,
    IOTIDE_TABLE_UNSIGNED,
    IOTIDE_TABLE_DOUBLE,
    IOTIDE_TABLE_BOOL,
    IOTIDE_TABLE_STRING,
};

/* For the writers. */
static inline enum iotide_align iotide_format_align(unsigned format)
{
    return format >> IOTIDE_ALIGN_SHIFT & 3;
}

static inline double iotide_table_number(struct iotide_table_cell cell)
{
    return cell.type == IOTIDE_TABLE_DOUBLE ? cell.number : (double)cell.integer;
}

/* An integer with every digit, or a bool. */
struct iotide_number iotide_table_exact_text(struct iotide_table_cell cell);

enum iotide_table_form {
    IOTIDE_IN_TEXT,
    IOTIDE_IN_CSV,
    IOTIDE_IN_JSON,
    IOTIDE_IN_DOC,
    IOTIDE_IN_ARROW,
};

struct iotide_table_writer {
    enum iotide_table_form form;
    bool wants_header;
    size_t row_count;                   /* in Arrow, of the current batch */
    struct iotide_json *json;           /* in JSON, else NULL */
    const struct iotide_screen *screen; /* in text, else NULL */

    /* The rest is private to the writers. */
    void (*put)(struct iotide_table_writer *table, const char *key, const char *title,
                struct iotide_table_cell cell);
    int (*end_row)(struct iotide_table_writer *table);
    /* Arrow's fast path: the next column's array of 8-byte values, indexed by `row_count`. */
    void **next_vector;
    bool in_row;
    struct iotide_csv csv;
    struct iotide_doc_table *doc;
    unsigned options;
    struct iotide_grid grid;
    struct iotide_grid_column columns[IOTIDE_GRID_MOST_COLUMNS];
};

enum {
    IOTIDE_TABLE_SPACED = 1, /* an empty line comes first, if there are rows */
    IOTIDE_TABLE_UNCUT = 2,  /* no cell is shortened to fit the screen */
};

/* At most IOTIDE_GRID_MOST_COLUMNS columns. Nothing is printed until iotide_table_end(). */
struct iotide_table_writer iotide_table_as_text(const struct iotide_screen *screen,
                                                unsigned options);
struct iotide_table_writer iotide_table_as_csv(FILE *out);
/* An array with a one-line object for each row. */
struct iotide_table_writer iotide_table_as_json(struct iotide_json *json, const char *key);
/* One row, as members of the open object. This table is not to be ended. */
struct iotide_table_writer iotide_row_as_json(struct iotide_json *json);
/* At most IOTIDE_GRID_MOST_COLUMNS columns. A table with no rows is left out. */
struct iotide_table_writer iotide_table_as_doc(struct iotide_doc *doc,
                                               enum iotide_panel_width panel_width,
                                               const char *title, const char *caption);

/* Returns -1 if no more rows can be taken, which happens only in Arrow. */
int iotide_end_row(struct iotide_table_writer *table);
/* Text and JSON tables must be ended. Returns -1 if memory ran out. */
int iotide_table_end(struct iotide_table_writer *table);
/* Likewise. Text then says how many of `total` rows were left out, and which command shows them. */
int iotide_table_end_of(struct iotide_table_writer *table, size_t total, const char *command);

/* States a column. The functions below wrap it for each type of value. */
static inline void iotide_col(struct iotide_table_writer *table, const char *key, const char *title,
                              struct iotide_table_cell cell)
{
    if (table->next_vector && key && cell.is_known && cell.type != IOTIDE_TABLE_STRING)
        ((int64_t *)*table->next_vector++)[table->row_count] = cell.integer;
    else
        table->put(table, key, title, cell);
}

static inline void iotide_col_int(struct iotide_table_writer *table, const char *key,
                                  const char *title, unsigned format, int64_t value)
{
    bool is_known = value >= 0 || (format & IOTIDE_QUANTITY_MASK) == IOTIDE_AS_NUMBER;
    iotide_col(table, key, title,
               (struct iotide_table_cell){format, IOTIDE_TABLE_INT, is_known, .integer = value});
}

/* An identifier of 64 bits, of which 0 is unknown. */
static inline void iotide_col_id(struct iotide_table_writer *table, const char *key,
                                 const char *title, uint64_t id)
{
    iotide_col(table, key, title,
               (struct iotide_table_cell){IOTIDE_AS_INDEX, IOTIDE_TABLE_UNSIGNED, id != 0,
                                          .integer = (int64_t)id});
}

static inline void iotide_col_double(struct iotide_table_writer *table, const char *key,
                                     const char *title, unsigned format, double value)
{
    bool is_known =
        (format & IOTIDE_QUANTITY_MASK) == IOTIDE_AS_NUMBER ? !isnan(value) : value >= 0;
    iotide_col(table, key, title,
               (struct iotide_table_cell){format, IOTIDE_TABLE_DOUBLE, is_known, .number = value});
}

/* Arrow has it as an integer, 0 or 1. */
static inline void iotide_col_bool(struct iotide_table_writer *table, const char *key,
                                   const char *title, bool value)
{
    iotide_col(
        table, key, title,
        (struct iotide_table_cell){IOTIDE_AS_NAME, IOTIDE_TABLE_BOOL, true, .integer = value});
}

static inline void iotide_col_text(struct iotide_table_writer *table, const char *key,
                                   const char *title, unsigned format, const char *text)
{
    bool is_known = text && (*text || !(format & IOTIDE_OPTIONAL));
    iotide_col(table, key, title,
               (struct iotide_table_cell){format, IOTIDE_TABLE_STRING, is_known, .text = text});
}

/* A column for people only. */
IOTIDE_PRINTF(4, 5)
void iotide_col_printf(struct iotide_table_writer *table, const char *title, unsigned format,
                       const char *text_format, ...);
/* The first column of a document's tree. Rows come depth first, and the roots are at depth 0. */
void iotide_col_branch(struct iotide_table_writer *table, const char *title, const char *text,
                       unsigned depth);
/* In JSON, the columns between these two calls form a nested object. */
void iotide_col_nest(struct iotide_table_writer *table, const char *key);
void iotide_col_unnest(struct iotide_table_writer *table);

#endif
