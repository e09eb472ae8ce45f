/* serialize.c: converts a summary to and from portable bytes. It neither locks nor allocates.
 *
 * The format is "IOTS", a version and the total length (2 bytes each), the structure's 8-byte
 * fields in order, and a CRC-32 of all that, everything little-endian. Trailing zero bins of the
 * timeline are omitted, as is an absent timeline. So is the space reserved for later backends and
 * fields: a release that uses that space needs a new version.
 */
#include <errno.h>

#include "iotide/monitor.h"
#include "recorder/api/reason.h"

#define MAGIC "IOTS"

enum {
    VERSION = 1,
    WORD = 8,
    HEAD = 8,
    CHECKSUM = 4,
    TOTALS_SIZE = offsetof(struct iotide_io_summary, by_backend[IOTIDE_BACKEND_COUNT]),
    FEWEST_WORDS = TOTALS_SIZE / WORD,
    MOST_WORDS = FEWEST_WORDS + sizeof(struct iotide_busy_timeline) / WORD,
};

_Static_assert(FEWEST_WORDS == 32, "version 1 has five backends, and must stay readable");
_Static_assert(HEAD + sizeof(struct iotide_io_summary) + CHECKSUM <= IOTIDE_SERIALIZED_SIZE,
               "as promised");

/* The same CRC-32 as zlib's, which the recorder does not link. */
static uint32_t crc32_of(const uint8_t *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xedb88320u : 0);
    }
    return ~crc;
}

static void put(uint8_t *out, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++)
        out[i] = (uint8_t)(value >> 8 * i);
}

static uint64_t get(const uint8_t *in, size_t width)
{
    uint64_t value = 0;
    while (width--)
        value = value << 8 | in[width];
    return value;
}

size_t iotide_io_summary_serialize(const struct iotide_io_summary *summary, void *bytes,
                                   size_t size)
{
    uint64_t words[MOST_WORDS];
    memcpy(words, summary, TOTALS_SIZE);
    memcpy(words + FEWEST_WORDS, &summary->timeline, sizeof summary->timeline);
    size_t count = MOST_WORDS;
    while (count > FEWEST_WORDS && !words[count - 1])
        count--;
    size_t length = HEAD + count * WORD + CHECKSUM;
    if (length > size)
        return length;
    uint8_t *out = bytes;
    put(out, get((const uint8_t *)MAGIC, 4), 4);
    put(out + 4, VERSION, 2);
    put(out + 6, length, 2);
    for (size_t i = 0; i < count; i++)
        put(out + HEAD + i * WORD, words[i], WORD);
    put(out + length - CHECKSUM, crc32_of(out, length - CHECKSUM), CHECKSUM);
    return length;
}

int iotide_io_summary_deserialize(const void *bytes, size_t size, struct iotide_io_summary *summary,
                                  struct iotide_reason *reason)
{
    const uint8_t *in = bytes;
    if (size < HEAD)
        return iotide_refuse(reason, EINVAL, "not an iotide summary: ", iotide_decimal(size),
                             " bytes are too short for one");
    if (memcmp(in, MAGIC, 4) != 0)
        return iotide_refuse(reason, EINVAL, "not an iotide summary: wrong magic",
                             memcmp(in, "KVSM", 4) == 0 || memcmp(in, "MSVK", 4) == 0
                                 ? " (these bytes are KvikIO's)"
                                 : "");
    uint64_t version = get(in + 4, 2), length = get(in + 6, 2);
    if (version != VERSION)
        return iotide_refuse(reason, EINVAL, "the summary is of version ", iotide_decimal(version),
                             ", and this iotide reads version ", iotide_decimal(VERSION),
                             version > VERSION ? ": use a newer iotide" : "");
    if (length != size)
        return iotide_refuse(reason, EINVAL, "the summary has the wrong length: it says ",
                             iotide_decimal(length), " bytes, and there are ",
                             iotide_decimal(size));
    size_t count = size < HEAD + CHECKSUM ? 0 : (size - HEAD - CHECKSUM) / WORD;
    if (count < FEWEST_WORDS || count > MOST_WORDS || HEAD + count * WORD + CHECKSUM != size)
        return iotide_refuse(reason, EINVAL, "the summary is damaged: none has a size of ",
                             iotide_decimal(size), " bytes");
    if (get(in + size - CHECKSUM, CHECKSUM) != crc32_of(in, size - CHECKSUM))
        return iotide_refuse(reason, EINVAL, "the summary is damaged: its checksum does not match");
    uint64_t words[MOST_WORDS] = {0};
    for (size_t i = 0; i < count; i++)
        words[i] = get(in + HEAD + i * WORD, WORD);
    memset(summary, 0, sizeof *summary);
    memcpy(summary, words, TOTALS_SIZE);
    memcpy(&summary->timeline, words + FEWEST_WORDS, sizeof summary->timeline);
    return 0;
}
