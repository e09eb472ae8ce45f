/* number.h: numbers, dates and units as people and their programs write them. */
#ifndef IOTIDE_FORMATS_STREAM_NUMBER_H
#define IOTIDE_FORMATS_STREAM_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

/* Reads a plain decimal number such as -1.5e3, and returns where it ends: `text` if there is none.
 * It is several times as fast as strtod(), and keeps 19 digits. */
const char *iotide_scan_decimal(const char *text, const char *end, long double *value);

/* What the numbers of one file have shown about "1,234" and "1.234". */
struct iotide_notation {
    char decimal_mark; /* 0 until a number shows it */
    char assumed_mark; /* what was taken for it before then */
    bool commas_group; /* what to assume of a comma, where the number may be a fraction */
    bool fixed;        /* the user gave the mark */
};

enum iotide_scan {
    IOTIDE_SCAN_NUMBER,
    IOTIDE_SCAN_MISSING, /* empty, NaN, N/A and the like */
    IOTIDE_SCAN_NOT_A_NUMBER,
    IOTIDE_SCAN_CONTRADICTS, /* an earlier number was read with the other mark */
};

/* Reads a number with any decimal mark and thousands separator. `is_int` says that a fraction makes
 * no sense for it. `rest` is set to the text after the number and any spaces, such as a unit. */
enum iotide_scan iotide_scan_number(const char *text, struct iotide_notation *notation, bool is_int,
                                    long double *value, const char **rest);

/* Reads 2026-03-01T12:00:00.5+01:00 and its kin as seconds since 1970 (UTC if there is no zone),
 * or 12:00:00.5 as seconds since midnight. */
bool iotide_scan_date(const char *text, long double *seconds);

/* Seconds or bytes in one of the unit, or 0 if it is none. Case is ignored, but "Mb" is refused,
 * as it may mean bits. A size may be followed by "/s". */
double iotide_time_unit(const char *name);
double iotide_size_unit(const char *name);

/* The unit in which this would be a date between 2001 and 2096, or else 1. */
double iotide_epoch_unit(long double time);

#endif
