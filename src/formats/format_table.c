#include "formats/format.h"

extern const struct iotide_format iotide_format_darshan;

const struct iotide_format *const iotide_formats[] = {
    &iotide_format_darshan,
    NULL,
};
