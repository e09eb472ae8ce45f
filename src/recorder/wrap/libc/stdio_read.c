/* stdio_read.c: interposes on the calls that read a stream, counted under STDIO. A wide call's size
 * is in characters. The wrappers add no lock or allocation to libc's own.
 */
#include <string.h>
#include <wchar.h>

#include "recorder/wrap/libc/stdio_call.h"

/* clang-format off */
#define READ(type, name, parameters, arguments, size) \
    IOTIDE_WRAP_STREAM(type, name, parameters, arguments, stream, READ, size)

#define FREAD(name) \
    READ(size_t, name, (void *data, size_t size, size_t count, FILE *stream), \
         (data, size, count, stream), result * size)
FREAD(fread) FREAD(fread_unlocked) FREAD(_IO_fread)

#define CHECKED_FREAD(name) \
    READ(size_t, name, (void *data, size_t capacity, size_t size, size_t count, FILE *stream), \
         (data, capacity, size, count, stream), result * size)
CHECKED_FREAD(__fread_chk) CHECKED_FREAD(__fread_unlocked_chk)

/* Inline getc calls __uflow only when the buffer is empty, so it counts as one call per refill. */
#define CHARACTER(name) READ(int, name, (FILE *stream), (stream), result != EOF)
CHARACTER(fgetc) CHARACTER(fgetc_unlocked) CHARACTER(getc) CHARACTER(getc_unlocked)
CHARACTER(_IO_getc) CHARACTER(__uflow)
READ(int, __underflow, (FILE *stream), (stream), 0)
READ(int, getw, (FILE *stream), (stream), stream->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN) ? 0 : sizeof(int))

#define WIDE_CHARACTER(name) READ(wint_t, name, (FILE *stream), (stream), result != WEOF)
WIDE_CHARACTER(fgetwc) WIDE_CHARACTER(fgetwc_unlocked)
WIDE_CHARACTER(getwc) WIDE_CHARACTER(getwc_unlocked)

#define STANDARD(type, name, end) IOTIDE_WRAP_STREAM(type, name, (void), (), stdin, READ, result != (end))
STANDARD(int, getchar, EOF) STANDARD(int, getchar_unlocked, EOF)
STANDARD(wint_t, getwchar, WEOF) STANDARD(wint_t, getwchar_unlocked, WEOF)

#define LINE(type, name, length) \
    READ(type, name, (type text, int size, FILE *stream), (text, size, stream), \
         result ? length(result) : 0)
LINE(char *, fgets, strlen) LINE(char *, fgets_unlocked, strlen) LINE(char *, _IO_fgets, strlen)
LINE(wchar_t *, fgetws, wcslen) LINE(wchar_t *, fgetws_unlocked, wcslen)

#define CHECKED_LINE(type, name, length) \
    READ(type, name, (type text, size_t capacity, int size, FILE *stream), \
         (text, capacity, size, stream), result ? length(result) : 0)
CHECKED_LINE(char *, __fgets_chk, strlen) CHECKED_LINE(char *, __fgets_unlocked_chk, strlen)
CHECKED_LINE(wchar_t *, __fgetws_chk, wcslen) CHECKED_LINE(wchar_t *, __fgetws_unlocked_chk, wcslen)

#define DELIMITED(name) \
    READ(ssize_t, name, (char **text, size_t *capacity, int end, FILE *stream), \
         (text, capacity, end, stream), result < 0 ? 0 : result)
DELIMITED(getdelim) DELIMITED(__getdelim)
READ(ssize_t, getline, (char **text, size_t *capacity, FILE *stream), (text, capacity, stream),
     result < 0 ? 0 : result)
    /* clang-format on */
