/* spill.h: an append-only byte store. Past a few MiB it overflows to an unlinked temporary file, so
 * that a trace of any length needs bounded memory. A zeroed spill is empty. */
#ifndef IOTIDE_BASE_SPILL_H
#define IOTIDE_BASE_SPILL_H

#include "base/buffer.h"
#include "base/error.h"

/* Creates an unlinked file in TMPDIR. Returns its descriptor, or -1. */
int iotide_temporary_file(struct iotide_error *error);
int iotide_temporary_write(int fd, const void *bytes, size_t size, struct iotide_error *error);

struct iotide_spill {
    struct iotide_buffer newest;
    uint64_t on_disk; /* `fd` is open if this is above 0 */
    int fd;
};

static inline uint64_t iotide_spill_size(const struct iotide_spill *spill)
{
    return spill->on_disk + spill->newest.size;
}

int iotide_spill_add(struct iotide_spill *spill, const void *bytes, size_t size,
                     struct iotide_error *error);
/* The range must lie within the spill. */
int iotide_spill_read(const struct iotide_spill *spill, uint64_t offset, void *bytes, size_t size,
                      struct iotide_error *error);
/* Leaves the spill empty. */
void iotide_spill_free(struct iotide_spill *spill);

/* Reads items of one size in order. Set `spill`, and `offset` unless it is 0; zero the rest. */
struct iotide_spill_reader {
    const struct iotide_spill *spill;
    uint64_t offset; /* of the first byte that is not yet in the window */
    size_t at, size;
    _Alignas(8) char window[16 * 1024];
};

/* The next item, which must exist; it is valid until the next call. NULL with the error set. */
const void *iotide_spill_next(struct iotide_spill_reader *reader, size_t item_size,
                              struct iotide_error *error);

#endif
