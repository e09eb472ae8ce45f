/* fuzz_json.c: the JSON of TMIO, FTIO, GekkoFS, the Metric Proxy and DFTracer. */
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct iotide_load_options DEFAULTS;
    fuzz_stream(".json", &DEFAULTS, data, size);
    fuzz_stream(".pfw", &DEFAULTS, data, size);
    return 0;
}
