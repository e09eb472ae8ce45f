/* number.c: parses numbers in any locale's notation, and the names of units. */
#include "formats/stream/number.h"

#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

enum { LONGEST_NUMBER = 400, LARGEST_EXPONENT = 9999 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static long double times_power_of_ten(uint64_t digits, int exponent)
{
    static const long double POWERS[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                         1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                         1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L};
    size_t size = (size_t)(exponent < 0 ? -exponent : exponent);
    if (size >= IOTIDE_COUNT_OF(POWERS))
        return digits ? (long double)digits * powl(10, exponent) : 0;
    return exponent < 0 ? (long double)digits / POWERS[size] : (long double)digits * POWERS[size];
}

static const char *scan_exponent(const char *text, const char *end, int *exponent)
{
    if (text == end || (*text != 'e' && *text != 'E'))
        return text;
    const char *at = text + 1;
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    if (at == end || !is_digit(*at))
        return text;
    int size = 0;
    for (; at < end && is_digit(*at); at++)
        size = size < LARGEST_EXPONENT ? size * 10 + (*at - '0') : size;
    *exponent += negative ? -size : size;
    return at;
}

const char *iotide_scan_decimal(const char *text, const char *end, long double *value)
{
    end = end - text > LONGEST_NUMBER ? text + LONGEST_NUMBER : end;
    const char *at = text + (text < end && (*text == '-' || *text == '+'));
    uint64_t digits = 0;
    int exponent = 0;
    bool in_fraction = false, any = false;
    for (; at < end && (is_digit(*at) || (*at == '.' && !in_fraction)); at++) {
        if (*at == '.') {
            in_fraction = true;
        } else if (digits < UINT64_MAX / 10) {
            digits = digits * 10 + (uint64_t)(*at - '0');
            exponent -= in_fraction;
            any = true;
        } else {
            exponent += !in_fraction;
        }
    }
    if (!any)
        return text;
    at = scan_exponent(at, end, &exponent);
    long double size = times_power_of_ten(digits, exponent);
    *value = *text == '-' && digits ? -size : size;
    return at;
}

/* The length of a space, an apostrophe or an underscore that stands between groups of digits. */
static size_t group_gap(const char *at)
{
    size_t size = *at == ' ' || *at == '\'' || *at == '_'                          ? 1
                  : strncmp(at, "\u00a0", 2) == 0                                  ? 2
                  : strncmp(at, "\u202f", 3) == 0 || strncmp(at, "\u2009", 3) == 0 ? 3
                                                                                   : 0;
    return size && strspn(at + size, "0123456789") == 3 ? size : 0;
}

/* Copies the sign, digits, marks and exponent, without gaps. Returns what follows. */
static const char *copy_number(const char *at, char *out)
{
    size_t size = 0;
    if (*at == '-' || strncmp(at, "\u2212", 3) == 0) {
        out[size++] = '-';
        at += *at == '-' ? 1 : 3;
    }
    at += *at == '+';
    while (size < LONGEST_NUMBER / 2) {
        at += size > 0 && is_digit(out[size - 1]) ? group_gap(at) : 0;
        if (!is_digit(*at) && *at != '.' && *at != ',')
            break;
        out[size++] = *at++;
    }
    int ignored = 0;
    size_t tail = (size_t)(scan_exponent(at, at + strnlen(at, 8), &ignored) - at);
    memcpy(out + size, at, tail);
    out[size + tail] = '\0';
    return at + tail;
}

static char other_mark(char mark)
{
    return mark == '.' ? ',' : '.';
}

/* The decimal mark that this number implies, or 0 if it could be either. */
static char mark_shown(const char *digits, const char *first)
{
    const char *last = first;
    for (const char *at = first; (at = strpbrk(at + 1, ".,"));)
        last = at;
    if (last != first)
        return (char)(*last == *first ? other_mark(*last) : *last);
    bool may_group = first > digits && first - digits <= 3 && *digits != '0' &&
                     strspn(first + 1, "0123456789") == 3 && !first[4];
    return (char)(may_group ? 0 : *first);
}

/* Leaves a plain decimal number. False if the groups are not of three digits (or two, in India). */
static bool remove_groups(char *number, char decimal_mark)
{
    char *out = number;
    bool in_fraction = false;
    for (const char *at = number; *at; at++) {
        if (*at == other_mark(decimal_mark)) {
            size_t group = strspn(at + 1, "0123456789");
            if (in_fraction || (group != 3 && !(group == 2 && at[3] == ',' && *at == ',')))
                return false;
            continue;
        }
        in_fraction |= *at == decimal_mark;
        *out++ = (char)(*at == decimal_mark ? '.' : *at);
    }
    *out = '\0';
    return true;
}

static enum iotide_scan settle_marks(char *number, struct iotide_notation *notation, bool is_int)
{
    const char *first = strpbrk(number, ".,");
    if (!first)
        return IOTIDE_SCAN_NUMBER;
    char mark = notation->decimal_mark, shown = mark_shown(number + (*number == '-'), first);
    if (shown && !notation->fixed) {
        if (notation->assumed_mark && notation->assumed_mark != shown)
            return IOTIDE_SCAN_CONTRADICTS;
        mark = notation->decimal_mark = shown;
    } else if (!mark) {
        bool comma_groups = is_int || notation->commas_group;
        bool point_groups = is_int && !notation->commas_group && strcmp(first, ".000") != 0;
        bool groups = *first == ',' ? comma_groups : point_groups;
        if (!notation->assumed_mark)
            notation->assumed_mark = (char)(groups ? other_mark(*first) : *first);
        mark = notation->assumed_mark;
    }
    return remove_groups(number, mark) ? IOTIDE_SCAN_NUMBER : IOTIDE_SCAN_NOT_A_NUMBER;
}

static bool means_missing(const char *text)
{
    static const char *const WORDS[] = {"",       "nan",    "-nan", "na",   "n/a",      "null",
                                        "none",   "nil",    "-",    "--",   "?",        "<na>",
                                        "nat",    "inf",    "-inf", "+inf", "infinity", "-infinity",
                                        "\u2013", "\u2014", "\\N"};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(WORDS); i++)
        if (strcasecmp(text, WORDS[i]) == 0)
            return true;
    return *text == '#'; /* a spreadsheet's #N/A, #DIV/0! and so on */
}

enum iotide_scan iotide_scan_number(const char *text, struct iotide_notation *notation, bool is_int,
                                    long double *value, const char **rest)
{
    const char *end = text + strlen(text);
    *rest = end;
    if (end > text && iotide_scan_decimal(text, end, value) == end &&
        (notation->decimal_mark == '.' || !strchr(text, '.')))
        return IOTIDE_SCAN_NUMBER;
    if (means_missing(text))
        return IOTIDE_SCAN_MISSING;
    char number[LONGEST_NUMBER];
    const char *after = copy_number(text, number);
    *rest = after + (strncmp(after, "\u00a0", 2) == 0 ? 2 : strspn(after, " "));
    if (!strpbrk(number, "0123456789"))
        return IOTIDE_SCAN_NOT_A_NUMBER;
    enum iotide_scan result = settle_marks(number, notation, is_int && !**rest);
    end = number + strlen(number);
    if (result == IOTIDE_SCAN_NUMBER && iotide_scan_decimal(number, end, value) != end)
        return IOTIDE_SCAN_NOT_A_NUMBER;
    return result;
}

struct unit_names {
    const char *names; /* between bars */
    double size;
};

static double find_unit(const struct unit_names *units, size_t count, const char *name,
                        size_t length)
{
    for (size_t i = 0; i < count; i++) {
        for (const char *at = units[i].names; *at;) {
            size_t size = strcspn(at, "|");
            if (size == length && strncasecmp(at, name, length) == 0)
                return units[i].size;
            at += size + (at[size] == '|');
        }
    }
    return 0;
}

double iotide_time_unit(const char *name)
{
    static const struct unit_names UNITS[] = {
        {"s|sec|secs|second|seconds", 1},
        {"ms|msec|milli|millis|milliseconds", 1e-3},
        {"us|\u00b5s|\u03bcs|usec|micro|micros|microseconds", 1e-6},
        {"ns|nsec|nano|nanos|nanoseconds", 1e-9},
        {"min|mins|minutes", 60},
        {"h|hour|hours", 3600},
        {"d|day|days", 86400},
    };
    return find_unit(UNITS, IOTIDE_COUNT_OF(UNITS), name, strlen(name));
}

double iotide_size_unit(const char *name)
{
    static const struct unit_names UNITS[] = {
        {"B|byte|bytes", 1},
        {"kB|kbytes|kilobytes", 1e3},
        {"MB|mbytes|megabytes", 1e6},
        {"GB|gbytes|gigabytes", 1e9},
        {"TB|terabytes", 1e12},
        {"KiB|K", 0x1p10},
        {"MiB|M", 0x1p20},
        {"GiB|G", 0x1p30},
        {"TiB", 0x1p40},
    };
    size_t length = strlen(name);
    if (length > 2 && strcasecmp(name + length - 2, "/s") == 0)
        length -= 2;
    if (length == 2 && name[0] < 'a' && name[1] == 'b')
        return 0;
    return find_unit(UNITS, IOTIDE_COUNT_OF(UNITS), name, length);
}

double iotide_epoch_unit(long double time)
{
    static const double UNITS[] = {1e-3, 1e-6, 1e-9};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(UNITS); i++)
        if (time * UNITS[i] >= 1e9 && time * UNITS[i] < 4e9)
            return UNITS[i];
    return 1;
}
