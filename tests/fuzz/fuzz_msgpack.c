/* fuzz_msgpack.c: the msgpack of TMIO, FTIO, GekkoFS and the Metric Proxy. */
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct iotide_load_options DEFAULTS;
    fuzz_stream(".msgpack", &DEFAULTS, data, size);
    return 0;
}
