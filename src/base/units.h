/* units.h: numbers as people read them.
 *
 * Each function returns its text by value, so `iotide_size_text(n).text` may be an argument; the
 * pointer lasts to the end of that statement. A negative or non-finite number is unknown: "-".
 */
#ifndef IOTIDE_BASE_UNITS_H
#define IOTIDE_BASE_UNITS_H

#include <stdint.h>

struct iotide_number {
    char text[32];
};

/* Two decimals, with ".00" dropped; the unit is chosen before rounding. */
struct iotide_number iotide_size_text(int64_t bytes);           /* 800 B, 3.12 KiB */
struct iotide_number iotide_rate_text(double bytes_per_second); /* 565.50 kB/s */
struct iotide_number iotide_duration_text(double seconds);      /* 0 s, 238.22 ms, 1.50 min */
struct iotide_number iotide_frequency_text(double hertz);       /* 12.50 mHz, 2 Hz */

struct iotide_number iotide_percent_text(double fraction); /* 2.38 % */
struct iotide_number iotide_count_text(int64_t count);     /* 1,234,567 */
/* At most seven characters, for counts up to 10^18: 99,999, then 123.5k, 1.2M. */
struct iotide_number iotide_short_count_text(int64_t count);

/* Two digits or so, as befits an estimate. */
struct iotide_number iotide_rough_duration(double seconds); /* 1.2 s, 35 min */
struct iotide_number iotide_rough_percent(double fraction); /* 0.05 %, 34 % */

/* For programs: a finite number with 15, 16 or 17 digits, the fewest that read back exactly. */
struct iotide_number iotide_double_text(double value);
/* 2026-08-20T08:35:11Z */
struct iotide_number iotide_date_text(int64_t unix_ns);

#endif
