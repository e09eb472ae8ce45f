/* header.h: splits a table's lines into cells, and finds which column is which field. */
#ifndef IOTIDE_FORMATS_CSV_HEADER_H
#define IOTIDE_FORMATS_CSV_HEADER_H

#include <stddef.h>

#include "formats/load_options.h"

enum { IOTIDE_CSV_MOST_COLUMNS = 1024 };

struct iotide_csv_cells {
    size_t count; /* those past the limit are left out */
    char *text[IOTIDE_CSV_MOST_COLUMNS];
};

struct iotide_csv_layout {
    char separator; /* a space stands for any run of spaces and tabs */
    size_t column_count;
    bool has[IOTIDE_FIELD_COUNT];
    size_t columns[IOTIDE_FIELD_COUNT];
    double units[IOTIDE_FIELD_COUNT]; /* 0 where the header names none */
};

enum iotide_csv_line {
    IOTIDE_CSV_TEXT,    /* neither of the others; a title, for example */
    IOTIDE_CSV_HEADER,  /* it names the columns that are needed */
    IOTIDE_CSV_NUMBERS, /* a row; `has` is set if its columns can be told without a header */
};

/* Splits in place, and removes quotes and outer spaces. */
void iotide_csv_split(char *line, char separator, struct iotide_csv_cells *cells);
/* True if the line ends within a quoted cell. */
bool iotide_csv_is_open(const char *line, char separator);
/* Judges a line that comes before any row, and sets the layout that it implies. */
enum iotide_csv_line iotide_csv_classify(const char *line,
                                         const struct iotide_load_options *options,
                                         struct iotide_csv_layout *layout);
/* Takes the units from a row like "(s),(MiB)". False if it is not such a row. */
bool iotide_csv_take_units(const struct iotide_csv_cells *cells, struct iotide_csv_layout *layout);

#endif
