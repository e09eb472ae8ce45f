/* units.c: formats sizes, rates, durations and counts. The recorder links this file, so it must not
 * need libm. */
#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/error.h"

struct display_unit {
    char name[8];
    double size;
};

static const struct iotide_number UNKNOWN = {"-"};

static struct iotide_number scaled(double value, const struct display_unit *units, size_t count)
{
    if (!isfinite(value) || value < 0)
        return UNKNOWN;
    const struct display_unit *unit = units;
    while (unit + 1 < units + count && value >= unit[1].size)
        unit++;
    value = fabs(value) / unit->size;
    struct iotide_number number;
    int length = snprintf(number.text, sizeof number.text, value < 1e9 ? "%.2f" : "%.2e", value);
    if (strcmp(number.text + length - 3, ".00") == 0)
        length -= 3;
    snprintf(number.text + length, sizeof number.text - (size_t)length, " %s", unit->name);
    return number;
}

struct iotide_number iotide_size_text(int64_t bytes)
{
    static const struct display_unit UNITS[] = {{"B", 1},        {"KiB", 0x1p10}, {"MiB", 0x1p20},
                                                {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"PiB", 0x1p50},
                                                {"EiB", 0x1p60}};
    return scaled((double)bytes, UNITS, IOTIDE_COUNT_OF(UNITS));
}

struct iotide_number iotide_rate_text(double bytes_per_second)
{
    static const struct display_unit UNITS[] = {{"B/s", 1},    {"kB/s", 1e3},  {"MB/s", 1e6},
                                                {"GB/s", 1e9}, {"TB/s", 1e12}, {"PB/s", 1e15}};
    return scaled(bytes_per_second, UNITS, IOTIDE_COUNT_OF(UNITS));
}

struct iotide_number iotide_duration_text(double seconds)
{
    static const struct display_unit UNITS[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1},
                                                {"min", 60},  {"h", 3600},  {"d", 86400}};
    return seconds == 0 ? (struct iotide_number){"0 s"}
                        : scaled(seconds, UNITS, IOTIDE_COUNT_OF(UNITS));
}

struct iotide_number iotide_frequency_text(double hertz)
{
    static const struct display_unit UNITS[] = {
        {"uHz", 1e-6}, {"mHz", 1e-3}, {"Hz", 1}, {"kHz", 1e3}, {"MHz", 1e6}};
    return hertz == 0 ? (struct iotide_number){"0 Hz"}
                      : scaled(hertz, UNITS, IOTIDE_COUNT_OF(UNITS));
}

struct iotide_number iotide_percent_text(double fraction)
{
    struct iotide_number number = UNKNOWN;
    if (isfinite(fraction) && fraction >= 0)
        snprintf(number.text, sizeof number.text, fraction < 1e7 ? "%.2f %%" : "%.2e %%",
                 fraction * 100);
    return number;
}

struct iotide_number iotide_count_text(int64_t count)
{
    if (count < 0)
        return UNKNOWN;
    struct iotide_number number = {""};
    char digits[24], *out = number.text;
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return number;
}

struct iotide_number iotide_short_count_text(int64_t count)
{
    if (count < 100000)
        return iotide_count_text(count);
    const char *prefix = "kMGTPE";
    double value = (double)count / 1000;
    for (; value >= 999.95; prefix++)
        value /= 1000;
    struct iotide_number number;
    snprintf(number.text, sizeof number.text, "%.1f%c", value, *prefix);
    return number;
}

struct iotide_number iotide_date_text(int64_t unix_ns)
{
    struct iotide_number number = UNKNOWN;
    time_t seconds = (time_t)(unix_ns / 1000000000);
    struct tm parts;
    if (unix_ns >= 0 && gmtime_r(&seconds, &parts))
        strftime(number.text, sizeof number.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return number;
}

/* Two significant digits, or all the digits before the point if there are more. */
static struct iotide_number rough(double value, const char *unit)
{
    struct iotide_number number = {"-"};
    int decimals = value >= 9.95 || value < 0.005 ? 0 : value >= 0.995 ? 1 : 2;
    if (value >= 0 && value < 1e15)
        snprintf(number.text, sizeof number.text, "%.*f %s", decimals, value, unit);
    return number;
}

struct iotide_number iotide_rough_duration(double seconds)
{
    if (seconds >= 7200)
        return rough(seconds / 3600, "h");
    if (seconds >= 120)
        return rough(seconds / 60, "min");
    return seconds >= 0.9995 || seconds == 0 ? rough(seconds, "s") : rough(seconds * 1e3, "ms");
}

struct iotide_number iotide_rough_percent(double fraction)
{
    return rough(fraction * 100, "%");
}
