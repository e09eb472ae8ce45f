/* stdio_write.c: interposes on the calls that write a stream, counted under STDIO. A wide call's
 * size is in characters. The wrappers add no lock or allocation to libc's own.
 */
#include <string.h>
#include <wchar.h>

#include "recorder/wrap/libc/stdio_call.h"

/* clang-format off */
#define WRITE(type, name, parameters, arguments, size) \
    IOTIDE_WRAP_STREAM(type, name, parameters, arguments, stream, WRITE, size)

#define FWRITE(name) \
    WRITE(size_t, name, (const void *data, size_t size, size_t count, FILE *stream), \
          (data, size, count, stream), result * size)
FWRITE(fwrite) FWRITE(fwrite_unlocked) FWRITE(_IO_fwrite)

#define CHARACTER(name) WRITE(int, name, (int byte, FILE *stream), (byte, stream), result != EOF)
CHARACTER(fputc) CHARACTER(fputc_unlocked) CHARACTER(putc) CHARACTER(putc_unlocked) CHARACTER(_IO_putc)
WRITE(int, putw, (int value, FILE *stream), (value, stream), result == EOF ? 0 : sizeof value)
/* Inline putc calls __overflow only when the buffer is full, so it counts as one call per flush. */
WRITE(int, __overflow, (FILE *stream, int byte), (stream, byte), byte != EOF && result != EOF)

#define WIDE_CHARACTER(name) \
    WRITE(wint_t, name, (wchar_t character, FILE *stream), (character, stream), result != WEOF)
WIDE_CHARACTER(fputwc) WIDE_CHARACTER(fputwc_unlocked)
WIDE_CHARACTER(putwc) WIDE_CHARACTER(putwc_unlocked)

#define STANDARD(type, name, end) \
    IOTIDE_WRAP_STREAM(type, name, (type character), (character), stdout, WRITE, result != (end))
STANDARD(int, putchar, EOF) STANDARD(int, putchar_unlocked, EOF)
STANDARD(wint_t, putwchar, WEOF) STANDARD(wint_t, putwchar_unlocked, WEOF)

#define TEXT(type, name, length) \
    WRITE(int, name, (const type *text, FILE *stream), (text, stream), result < 0 ? 0 : length(text))
TEXT(char, fputs, strlen) TEXT(char, fputs_unlocked, strlen) TEXT(char, _IO_fputs, strlen)
TEXT(wchar_t, fputws, wcslen) TEXT(wchar_t, fputws_unlocked, wcslen)

#define LINE(name) \
    IOTIDE_WRAP_STREAM(int, name, (const char *text), (text), stdout, WRITE, \
                       result < 0 ? 0 : strlen(text) + 1)
LINE(puts) LINE(_IO_puts)
    /* clang-format on */
