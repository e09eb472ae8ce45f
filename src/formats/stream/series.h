/* series.h: rows that have one time each, and no duration. They are either instantaneous events or
 * samples that last until the next row. Only the complete series shows which, so rows are held
 * until the input ends. A zeroed struct is empty. */
#ifndef IOTIDE_FORMATS_STREAM_SERIES_H
#define IOTIDE_FORMATS_STREAM_SERIES_H

#include "formats/stream/parser.h"

struct iotide_time_rows {
    bool holds_rates; /* an amount is bytes a second, so rows are samples */
    struct iotide_spill points;
    IOTIDE_ARRAY(double) times; /* from `origin_s` */
    long double origin_s;
    double least, most; /* of the amounts */
    uint64_t count;
    bool unsorted;

    /* Of a growing input. */
    long double latest_s;
    double gap_s; /* before the latest time */
    bool is_even; /* that gap is like the one before */
};

/* Only the start time of `interval` is used. */
int iotide_time_rows_add(struct iotide_time_rows *series, struct iotide_parser *parser,
                         const struct iotide_parsed_io *interval, struct iotide_error *error);
int iotide_time_rows_finish(struct iotide_time_rows *series, struct iotide_parser *parser,
                            struct iotide_error *error);
void iotide_time_rows_free(struct iotide_time_rows *series);

#endif
