/* decoder.c: reads a file through zlib and, for UTF-16, iconv. */
#include "formats/stream/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static ssize_t read_bytes(struct iotide_decoder *decoder, char *out, size_t size,
                          struct iotide_error *error)
{
    int code, got = gzread(decoder->file, out, (unsigned)size);
    gzerror(decoder->file, &code);
    decoder->cut_short = decoder->cut_short || code == Z_BUF_ERROR;
    if (got >= 0)
        return got;
    if (code == Z_ERRNO)
        return iotide_fail_errno(error, decoder->path, "read");
    return iotide_fail_at(error, decoder->path, (uint64_t)gzoffset(decoder->file),
                          "the gzip data is damaged");
}

static int take_byte_order_mark(struct iotide_decoder *decoder, struct iotide_error *error)
{
    ssize_t got = read_bytes(decoder, decoder->held, 3, error);
    if (got < 0)
        return -1;
    decoder->held_size = memcmp(decoder->held, "\xef\xbb\xbf", 3) == 0 ? 0 : (size_t)got;
    if (memcmp(decoder->held, "\xff\xfe", 2) != 0 && memcmp(decoder->held, "\xfe\xff", 2) != 0)
        return 0;
    decoder->from_wide = iconv_open("UTF-8", "UTF-16");
    decoder->is_wide = (intptr_t)decoder->from_wide != -1;
    return decoder->is_wide ? 0 : iotide_fail_errno(error, decoder->path, "convert from UTF-16");
}

int iotide_decoder_open(struct iotide_decoder *decoder, int fd, const char *path,
                        struct iotide_error *error)
{
    *decoder = (struct iotide_decoder){.path = path};
    int own = lseek(fd, 0, SEEK_SET) < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, 0);
    if (own < 0)
        return iotide_fail_errno(error, path, "read");
    if (!(decoder->file = gzdopen(own, "rb"))) {
        close(own);
        return iotide_fail_memory(error);
    }
    if (take_byte_order_mark(decoder, error) == 0)
        return 0;
    iotide_decoder_close(decoder);
    return -1;
}

/* UTF-8 is at most 1.5 times as long as UTF-16, so all of `held` fits in `out`. */
static ssize_t read_wide(struct iotide_decoder *decoder, char *out, size_t size,
                         struct iotide_error *error)
{
    ssize_t got = read_bytes(decoder, decoder->held + decoder->held_size,
                             sizeof decoder->held - decoder->held_size, error);
    if (got < 0)
        return -1;
    char *in = decoder->held, *end = out;
    decoder->held_size += (size_t)got;
    if (iconv(decoder->from_wide, &in, &decoder->held_size, &end, &size) == (size_t)-1 &&
        errno == EILSEQ)
        return iotide_fail(error, "%s: begins as UTF-16 text, but is not", decoder->path);
    memmove(decoder->held, in, decoder->held_size);
    return end - out;
}

ssize_t iotide_decoder_read(struct iotide_decoder *decoder, char *out, size_t size,
                            struct iotide_error *error)
{
    if (decoder->is_wide)
        return read_wide(decoder, out, size, error);
    size_t held = decoder->held_size;
    memcpy(out, decoder->held, held);
    decoder->held_size = 0;
    ssize_t got = read_bytes(decoder, out + held, size - held, error);
    return got < 0 ? -1 : got + (ssize_t)held;
}

void iotide_decoder_close(struct iotide_decoder *decoder)
{
    if (decoder->is_wide)
        iconv_close(decoder->from_wide);
    gzclose(decoder->file);
}
