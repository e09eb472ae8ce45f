#include "formats/format.h"

const struct iotide_format *const iotide_formats[] = {
    NULL,
};
