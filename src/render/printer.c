#include "render/printer.h"

#include <math.h>
#include <stdarg.h>
#include <stdbool.h>

#include "render/safe_text.h"

enum { NUMBER_BYTES = 48 };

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
    const char *rest = text;
    while (*rest >= ' ' && *rest <= '~' && *rest != '\\')
        rest++;
    iotide_print_bytes(printer, text, (size_t)(rest - text));
    while (*rest) {
        struct iotide_glyph glyph = iotide_safe_next(&rest);
        iotide_print_text(printer, glyph.text);
    }
}

/* Numbers are built from their end. */
static char *put_digits(char *at, uint64_t value)
{
    do
        *--at = (char)('0' + value % 10);
    while (value /= 10);
    return at;
}

static void print_padded(struct iotide_printer *printer, char *at, const char *end,
                         bool is_negative, int width)
{
    if (is_negative)
        *--at = '-';
    while (end - at < width)
        *--at = ' ';
    iotide_print_bytes(printer, at, (size_t)(end - at));
}

void iotide_print_unsigned(struct iotide_printer *printer, uint64_t value, int width)
{
    char text[NUMBER_BYTES], *end = text + sizeof text;
    print_padded(printer, put_digits(end, value), end, false, width);
}

void iotide_print_whole(struct iotide_printer *printer, int64_t value, int width)
{
    char text[NUMBER_BYTES], *end = text + sizeof text;
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    print_padded(printer, put_digits(end, magnitude), end, value < 0, width);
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

void iotide_print_fixed(struct iotide_printer *printer, double value, int width, int decimals)
{
    static const uint32_t SCALES[] = {1,      10,      100,      1000,      10000,
                                      100000, 1000000, 10000000, 100000000, 1000000000};
    if (!(fabs(value) < 0x1p32)) {
        iotide_print(printer, "%*.*f", width, decimals, value);
        return;
    }
    char text[NUMBER_BYTES], *end = text + sizeof text, *at = end;
    uint64_t digits = scaled(fabs(value), SCALES[decimals]);
    for (int i = 0; i < decimals; i++, digits /= 10)
        *--at = (char)('0' + digits % 10);
    *--at = '.';
    print_padded(printer, put_digits(at, digits), end, signbit(value), width);
}
