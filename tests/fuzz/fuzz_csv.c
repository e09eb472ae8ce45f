/* fuzz_csv.c: tables, with their numbers, dates and units. */
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct iotide_load_options DEFAULTS;
    fuzz_stream(".csv", &DEFAULTS, data, size);
    return 0;
}
