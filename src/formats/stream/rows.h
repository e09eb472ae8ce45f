/* rows.h: turns rows of text cells, one cell for each field, into operations. The csv and patterns
 * parsers share it. */
#ifndef IOTIDE_FORMATS_STREAM_ROWS_H
#define IOTIDE_FORMATS_STREAM_ROWS_H

#include "formats/stream/number.h"
#include "formats/stream/series.h"

struct iotide_row_reader {
    struct iotide_parser *parser;
    struct iotide_notation notation;
    double units[IOTIDE_FIELD_COUNT]; /* 0 where nothing has named one */
    bool has[IOTIDE_FIELD_COUNT];
    struct iotide_time_rows series;
    uint32_t unnamed_object;
    enum iotide_kind assumed_kind;
    long double latest_clock_s, midnights_s;
    uint64_t row_count, unknown_directions;
    char unknown_direction[64];
};

static inline bool iotide_field_is_time(enum iotide_field field)
{
    return field <= IOTIDE_FIELD_DURATION;
}

static inline bool iotide_field_is_amount(enum iotide_field field)
{
    return field >= IOTIDE_FIELD_BYTES && field <= IOTIDE_FIELD_BYTES_WRITTEN;
}

/* True if rows with these fields say when and how much. */
bool iotide_fields_suffice(const bool has[IOTIDE_FIELD_COUNT]);

/* Call it once `parser`, `has` and the units that the file names are set. */
void iotide_rows_start(struct iotide_row_reader *reader);
/* The cells of the fields in `has` are not NULL. */
int iotide_rows_add(struct iotide_row_reader *reader, const char *const cells[IOTIDE_FIELD_COUNT],
                    struct iotide_error *error);
int iotide_rows_finish(struct iotide_row_reader *reader, struct iotide_error *error);
void iotide_rows_free(struct iotide_row_reader *reader);

#endif
