/* quantity.c: see quantity.h. */
#include "output/doc/quantity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_known(enum iotide_quantity quantity, double value)
{
    return isfinite(value) && (value >= 0 || quantity == IOTIDE_AS_NUMBER);
}

static int64_t round_to_int(double value)
{
    return value < 0x1p63 ? llround(value) : INT64_MAX;
}

/* 2026-08-20 08:35:11 */
static struct iotide_number date_text(double seconds)
{
    struct iotide_number date = iotide_date_text(round_to_int(seconds * 1e9));
    char *mark = strchr(date.text, 'T');
    if (mark) {
        *mark = ' ';
        date.text[strlen(date.text) - 1] = '\0';
    }
    return date;
}

/* A page, unlike a terminal, is sure to have the letter for micro. */
static struct iotide_number duration_text(double seconds)
{
    struct iotide_number duration = iotide_duration_text(seconds);
    char *unit = strstr(duration.text, "us");
    if (unit)
        memcpy(unit, "µs", sizeof "µs");
    return duration;
}

struct iotide_number iotide_quantity_text(enum iotide_quantity quantity, double value)
{
    struct iotide_number number = {"-"};
    if (!is_known(quantity, value))
        return number;
    switch (quantity) {
    case IOTIDE_AS_COUNT:
        return iotide_count_text(round_to_int(value));
    case IOTIDE_AS_BYTES:
        return iotide_size_text(round_to_int(value));
    case IOTIDE_AS_RATE:
        return iotide_rate_text(value);
    case IOTIDE_AS_SECONDS:
        return duration_text(value);
    case IOTIDE_AS_HERTZ:
        return iotide_frequency_text(value);
    case IOTIDE_AS_SHARE:
        return iotide_percent_text(value);
    case IOTIDE_AS_DATE:
        return date_text(value);
    default:
        snprintf(number.text, sizeof number.text,
                 quantity == IOTIDE_AS_INDEX || (fabs(value) >= 1e3 && fabs(value) < 1e15) ? "%.0f"
                                                                                           : "%.4g",
                 value);
        return number;
    }
}
