/* fuzz_text.c: FTIO's and Recorder's text, and text that is read by patterns. */
#include "streams.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct iotide_load_options DEFAULTS;
    static const struct iotide_load_options PATTERNS = {
        .patterns = {[IOTIDE_FIELD_START] = "t=(\\S+)", [IOTIDE_FIELD_BYTES] = "n=(\\S+)"}};
    fuzz_stream(".txt", &DEFAULTS, data, size);
    fuzz_stream(".txt", &PATTERNS, data, size);
    return 0;
}
