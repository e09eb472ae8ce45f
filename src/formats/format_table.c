/* format_table.c: the list of all formats, in the order in which they are tried on an input. */
#include "formats/format.h"

/* Formats with a magic number come first, and the loosest text last. */
/* clang-format off */
#define FORMATS(X)     \
    /* logs */         \
    X(log)             \
    X(journal)         \
    X(parts)           \
    X(darshan)         \
    X(perfetto)        \
    X(cali)            \
    X(json_split)      \
    X(cali_json)       \
                       \
    /* traces */       \
    X(patterns)        \
    X(recorder_binary) \
    X(tmio_msgpack)    \
    X(gekkofs_msgpack) \
    X(gekkofs_map)     \
    X(proxy_msgpack)   \
    X(ftio_map)        \
    X(dftracer)        \
    X(tmio_json)       \
    X(gekkofs_json)    \
    X(proxy_json)      \
    X(ftio_json)       \
    X(ftio_text)       \
    X(recorder_text)   \
    X(csv)
/* clang-format on */

#define DECLARE_FORMAT(name) extern const struct iotide_format iotide_format_##name;
FORMATS(DECLARE_FORMAT)

#define FORMAT_ADDRESS(name) &iotide_format_##name,
const struct iotide_format *const iotide_formats[] = {FORMATS(FORMAT_ADDRESS) NULL};
