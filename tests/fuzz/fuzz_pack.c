/* fuzz_pack.c: a packed journal. The first byte is the journal's length in blocks. */
#include <stdlib.h>

#include "harness.h"
#include "spool/pack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size || !data[0])
        return 0;
    size_t journal_size = (size_t)data[0] * IOTIDE_PACK_BLOCK;
    uint8_t *journal = calloc(1, journal_size);
    if (!journal)
        abort();
    iotide_unpack(data + 1, size - 1, journal, journal_size);
    free(journal);
    return 0;
}
