/* printer.h: buffered output for millions of lines of numbers: the same text as printf, many times
 * faster.
 *
 * Start with `.out` set and `.size` 0, and end with iotide_printer_flush().
 */
#ifndef IOTIDE_BASE_PRINTER_H
#define IOTIDE_BASE_PRINTER_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"

struct iotide_printer {
    FILE *out;
    size_t size;
    char bytes[64 * 1024];
};

/* Returns the stream, which the caller may then write to. */
FILE *iotide_printer_flush(struct iotide_printer *printer);

static inline void iotide_print_bytes(struct iotide_printer *printer, const void *bytes,
                                      size_t size)
{
    if (size > sizeof printer->bytes - printer->size)
        iotide_printer_flush(printer);
    if (size > sizeof printer->bytes) {
        fwrite(bytes, size, 1, printer->out);
        return;
    }
    memcpy(printer->bytes + printer->size, bytes, size);
    printer->size += size;
}

static inline void iotide_print_text(struct iotide_printer *printer, const char *text)
{
    iotide_print_bytes(printer, text, strlen(text));
}

/* An inner loop can build a line in place: iotide_printer_room(), then iotide_put_*(), then
 * iotide_printer_end(). Each number needs IOTIDE_NUMBER_ROOM bytes. */
enum { IOTIDE_NUMBER_ROOM = 384 };

static inline char *iotide_printer_room(struct iotide_printer *printer, size_t size)
{
    if (size > sizeof printer->bytes - printer->size)
        iotide_printer_flush(printer);
    return printer->bytes + printer->size;
}

static inline void iotide_printer_end(struct iotide_printer *printer, const char *end)
{
    printer->size = (size_t)(end - printer->bytes);
}

/* These return the byte after the number. */
char *iotide_put_int(char *at, int64_t value, int width);
char *iotide_put_unsigned(char *at, uint64_t value, int width);
char *iotide_put_fixed(char *at, double value, int width, int decimals);

/* Escapes the text as safe_text.h describes. */
void iotide_print_safely(struct iotide_printer *printer, const char *text);
/* As %*d, %*u and %*.*f do. A width is at most 32, and `decimals` is 1 to 9. */
void iotide_print_int(struct iotide_printer *printer, int64_t value, int width);
void iotide_print_unsigned(struct iotide_printer *printer, uint64_t value, int width);
void iotide_print_fixed(struct iotide_printer *printer, double value, int width, int decimals);
/* printf-style and slow. The output is truncated at 1,023 bytes. */
IOTIDE_PRINTF(2, 3) void iotide_print(struct iotide_printer *printer, const char *format, ...);

#endif
