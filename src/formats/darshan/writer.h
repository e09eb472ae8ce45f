/* writer.h: writes log version 3.41, little-endian and in zlib, as Darshan 3.5.0 accepts it. */
#ifndef IOTIDE_FORMATS_DARSHAN_WRITER_H
#define IOTIDE_FORMATS_DARSHAN_WRITER_H

#include <zlib.h>

#include "base/buffer.h"
#include "formats/darshan/region.h"
#include "formats/format.h"
#include "model/darshan/view.h"

int iotide_darshan_write(const struct iotide_job *job, const struct iotide_output *output,
                         struct iotide_error *error);

struct iotide_darshan_writer {
    const struct iotide_output *output;
    struct iotide_error *error;
    struct iotide_darshan_view view;
    struct iotide_buffer pending; /* bytes of the present region that are yet to be compressed */
    struct iotide_arena texts;
    z_stream zlib;
    uint64_t offset;
};

/* Begins a record. Like iotide_darshan_drain(), it first compresses `pending` if that has grown
 * large. */
void iotide_darshan_put_key(struct iotide_darshan_writer *writer, uint64_t id, uint32_t process);
void iotide_darshan_drain(struct iotide_darshan_writer *writer);
/* Exactly `size` bytes: as many of the given ones as fit, then zeros. */
void iotide_darshan_put_padded(struct iotide_darshan_writer *writer, const void *bytes,
                               size_t given, size_t size);
IOTIDE_PRINTF(2, 3)
void iotide_darshan_warn(const struct iotide_darshan_writer *writer, const char *format, ...);

/* Each of these adds a region's bytes. */
void iotide_darshan_put_job(struct iotide_darshan_writer *writer);
void iotide_darshan_put_names(struct iotide_darshan_writer *writer);
int iotide_darshan_put_records(struct iotide_darshan_writer *writer,
                               const struct iotide_darshan_module *module);

#endif
