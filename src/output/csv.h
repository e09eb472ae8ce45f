/* csv.h: writes CSV a cell at a time. Start with `struct iotide_csv csv = {.out = stdout};`.
 *
 * Text is in the form of safe_text.h, so a row is always one line. Text that a spreadsheet would
 * take for a formula gets an apostrophe before it. What is unknown is an empty cell.
 */
#ifndef IOTIDE_OUTPUT_CSV_H
#define IOTIDE_OUTPUT_CSV_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct iotide_csv {
    FILE *out;
    bool in_row;
};

void iotide_csv_text(struct iotide_csv *csv, const char *text); /* NULL is unknown */
void iotide_csv_int(struct iotide_csv *csv, int64_t value);
void iotide_csv_double(struct iotide_csv *csv, double value); /* NaN and inf are unknown */
void iotide_csv_end_row(struct iotide_csv *csv);

#endif
