/* printer.c: number formatting that matches printf's output digit for digit. */
#include "base/printer.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>

#include "base/safe_text.h"

FILE *iotide_printer_flush(struct iotide_printer *printer)
{
    fwrite(printer->bytes, 1, printer->size, printer->out);
    printer->size = 0;
    return printer->out;
}

void iotide_print(struct iotide_printer *printer, const char *format, ...)
{
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    iotide_print_text(printer, line);
}

void iotide_print_safely(struct iotide_printer *printer, const char *text)
{
    const char *rest = text + iotide_safe_prefix(text);
    iotide_print_bytes(printer, text, (size_t)(rest - text));
    while (*rest) {
        struct iotide_glyph glyph = iotide_safe_next(&rest);
        iotide_print_text(printer, glyph.text);
    }
}

static int count_digits(uint64_t value)
{
    int count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* The last `count` digits of the value. */
static char *put_digits(char *at, uint64_t value, int count)
{
    for (int i = count - 1; i >= 0; i--, value /= 10)
        at[i] = (char)('0' + value % 10);
    return at + count;
}

static inline char *put_padded(char *at, uint64_t magnitude, bool is_negative, int width)
{
    enum { MOST_WIDTH = 32 };
    if (magnitude < 10 && !is_negative && width <= 1) /* most counters */
        return put_digits(at, magnitude, 1);
    int count = count_digits(magnitude), padding = width - count - is_negative;
    if (padding > 0)
        at = (char *)memset(at, ' ', MOST_WIDTH) + padding;
    if (is_negative)
        *at++ = '-';
    return put_digits(at, magnitude, count);
}

char *iotide_put_unsigned(char *at, uint64_t value, int width)
{
    return put_padded(at, value, false, width);
}

char *iotide_put_int(char *at, int64_t value, int width)
{
    return put_padded(at, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, value < 0, width);
}

/* `value` times `scale`, rounded exactly and with ties to even. The value is below 2^32. */
static uint64_t scaled(double value, uint32_t scale)
{
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned shift = BIAS + FRACTION_BITS - (unsigned)(bits >> FRACTION_BITS);
    if (shift > 100)
        return 0;
    uint64_t one = (uint64_t)1 << FRACTION_BITS;
    __uint128_t product = (__uint128_t)(bits % one + one) * scale;
    __uint128_t half = (__uint128_t)1 << (shift - 1);
    return (uint64_t)((product + half - 1 + (product >> shift & 1)) >> shift);
}

char *iotide_put_fixed(char *at, double value, int width, int decimals)
{
    static const uint32_t SCALES[] = {1,      10,      100,      1000,      10000,
                                      100000, 1000000, 10000000, 100000000, 1000000000};
    if (!(fabs(value) < 0x1p32))
        return at + snprintf(at, IOTIDE_NUMBER_ROOM, "%*.*f", width, decimals, value);
    uint64_t integer = (uint64_t)fabs(value), scale = SCALES[decimals];
    uint64_t fraction = scaled(fabs(value), SCALES[decimals]) - integer * scale;
    at = put_padded(at, integer + (fraction == scale), signbit(value), width - decimals - 1);
    *at = '.';
    return put_digits(at + 1, fraction, decimals);
}

void iotide_print_int(struct iotide_printer *printer, int64_t value, int width)
{
    char *at = iotide_printer_room(printer, IOTIDE_NUMBER_ROOM);
    iotide_printer_end(printer, iotide_put_int(at, value, width));
}

void iotide_print_unsigned(struct iotide_printer *printer, uint64_t value, int width)
{
    char *at = iotide_printer_room(printer, IOTIDE_NUMBER_ROOM);
    iotide_printer_end(printer, iotide_put_unsigned(at, value, width));
}

void iotide_print_fixed(struct iotide_printer *printer, double value, int width, int decimals)
{
    char *at = iotide_printer_room(printer, IOTIDE_NUMBER_ROOM);
    iotide_printer_end(printer, iotide_put_fixed(at, value, width, decimals));
}
