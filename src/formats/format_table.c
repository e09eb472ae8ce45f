#include "formats/format.h"

/* Formats with a magic number come first, and the loosest text last. */
/* clang-format off */
#define FORMATS(X) \
    /* logs */     \
    X(log)         \
    X(darshan)     \
                   \
    /* traces */   \
    X(csv)
/* clang-format on */

#define DECLARE_FORMAT(name) extern const struct iotide_format iotide_format_##name;
FORMATS(DECLARE_FORMAT)

#define FORMAT_ADDRESS(name) &iotide_format_##name,
const struct iotide_format *const iotide_formats[] = {FORMATS(FORMAT_ADDRESS) NULL};
