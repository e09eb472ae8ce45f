/* csv.c: see csv.h. */
#include "output/csv.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/safe_text.h"
#include "base/units.h"

static void begin_cell(struct iotide_csv *csv)
{
    if (csv->in_row)
        putc_unlocked(',', csv->out);
    csv->in_row = true;
}

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text);
}

void iotide_csv_text(struct iotide_csv *csv, const char *text)
{
    begin_cell(csv);
    if (!text)
        return;
    /* Some spreadsheets split at semicolons, and would find a formula after one. */
    bool quoted = strpbrk(text, ",;\"") != NULL;
    if (quoted)
        putc_unlocked('"', csv->out);
    if (starts_formula(text))
        putc_unlocked('\'', csv->out);
    while (*text) {
        if (*text == '"')
            putc_unlocked('"', csv->out);
        fputs_unlocked(iotide_safe_next(&text).text, csv->out);
    }
    if (quoted)
        putc_unlocked('"', csv->out);
}

void iotide_csv_int(struct iotide_csv *csv, int64_t value)
{
    begin_cell(csv);
    fprintf(csv->out, "%" PRId64, value);
}

void iotide_csv_double(struct iotide_csv *csv, double value)
{
    begin_cell(csv);
    if (isfinite(value))
        fputs_unlocked(iotide_double_text(value).text, csv->out);
}

void iotide_csv_end_row(struct iotide_csv *csv)
{
    putc_unlocked('\n', csv->out);
    csv->in_row = false;
}
