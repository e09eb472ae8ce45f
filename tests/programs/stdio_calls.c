/* Makes the stdio calls, a family to a file. Tests also build it fortified, and as C23. */
#include <fcntl.h>
#include <locale.h>
#include <unistd.h>
#include <wchar.h>

#include "check.h"

enum { INLINE_BYTES = 100003 };

static FILE *open_stream(const char *path, const char *mode)
{
    FILE *stream = fopen(path, mode);
    CHECK(stream);
    return stream;
}

/* 8 calls, 40 bytes. */
static void write_calls(void)
{
    FILE *out = open_stream("calls", "w");
    CHECK(fwrite("0123456789", 2, 5, out) == 5 && fputs("line one\n", out) >= 0);
    CHECK(fputc('a', out) == 'a' && putc('b', out) == 'b' &&
          fputs_unlocked("line two\n", out) >= 0);
    CHECK(fprintf(out, "%d %s", 1234, "x") == 6 && fflush(out) == 0);
    CHECK(fprintf(out, "%c", ' ') == 1 && fputs("end", out) >= 0 && fclose(out) == 0);
}

/* 8 calls, 40 bytes, then 2 seeks. */
static void read_calls(void)
{
    FILE *in = open_stream("calls", "r");
    char text[32], *line = NULL;
    size_t room = 0;
    volatile size_t ten = 10; /* so that a fortified build cannot prove the size */
    CHECK(fread(text, 1, ten, in) == 10 && fgets(text, (int)ten + 10, in) && fgetc(in) == 'a' &&
          getc(in) == 'b');
    CHECK(getline(&line, &room, in) == 9 && fscanf(in, "%4s", text) == 1);
    CHECK(getdelim(&line, &room, 'd', in) == 6 && fgetc(in) == EOF);
    CHECK(fseek(in, 0, SEEK_END) == 0 && fseeko(in, 0, SEEK_END) == 0 && fclose(in) == 0);
    free(line);
}

static void inline_calls(void)
{
    FILE *out = open_stream("inline", "w");
    for (int i = 0; i < INLINE_BYTES; i++)
        putc_unlocked('x', out);
    CHECK(fclose(out) == 0);
    FILE *in = open_stream("inline", "r");
    int count = 0;
    while (getc_unlocked(in) != EOF)
        count++;
    CHECK(count == INLINE_BYTES && fclose(in) == 0);
}

static void other_streams(void)
{
    int fd = open("adopted", O_WRONLY | O_CREAT, 0600);
    CHECK(write(fd, "posix", 5) == 5 && dprintf(fd, "%s", "direct") == 6);
    FILE *adopted = fdopen(fd, "w");
    CHECK(adopted && fputs("stream", adopted) >= 0 && fileno(adopted) == fd &&
          fclose(adopted) == 0);

    char *text;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    CHECK(memory && fputs("not storage", memory) >= 0 && fclose(memory) == 0);
    free(text);

    CHECK(setlocale(LC_ALL, "C.UTF-8"));
    FILE *wide = open_stream("wide", "w");
    CHECK(fwprintf(wide, L"%lc", (wint_t)0x20ac) == 1 && fputws(L"ab", wide) >= 0 &&
          fclose(wide) == 0);
}

int main(void)
{
    write_calls();
    read_calls();
    inline_calls();
    other_streams();
    /* Left to the flush at exit. */
    CHECK(freopen("standard", "w", stdout) && puts("one") >= 0 && printf("%d", 22) == 2);
    putchar_unlocked('!');
    return 0;
}
