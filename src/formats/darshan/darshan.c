#include "formats/darshan/reader.h"
#include "formats/darshan/writer.h"

const struct iotide_format iotide_format_darshan = {
    .name = "darshan",
    .extension = ".darshan",
    .recognises = iotide_darshan_recognises,
    .read = iotide_darshan_read,
    .write = iotide_darshan_write,
};
