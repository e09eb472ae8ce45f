/* rows.c: converts a row's cells to times, amounts, a rank and a file, and passes the operation on.
 */
#include "formats/stream/rows.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

enum { DAY_S = 86400, MOST_RANKS = 1 << 24 };

bool iotide_fields_suffice(const bool has[IOTIDE_FIELD_COUNT])
{
    return (has[IOTIDE_FIELD_START] || (has[IOTIDE_FIELD_END] && has[IOTIDE_FIELD_DURATION])) &&
           (has[IOTIDE_FIELD_BYTES] || has[IOTIDE_FIELD_RATE] || has[IOTIDE_FIELD_BYTES_READ] ||
            has[IOTIDE_FIELD_BYTES_WRITTEN]);
}

void iotide_rows_start(struct iotide_row_reader *reader)
{
    struct iotide_sink *sink = reader->parser->sink;
    const struct iotide_load_options *options = sink->options;
    bool *has = reader->has;
    bool split = has[IOTIDE_FIELD_BYTES_READ] || has[IOTIDE_FIELD_BYTES_WRITTEN];
    has[IOTIDE_FIELD_RATE] &= !has[IOTIDE_FIELD_BYTES] && !split;
    has[IOTIDE_FIELD_BYTES] &= !split;
    has[IOTIDE_FIELD_DIRECTION] &= !split;
    has[IOTIDE_FIELD_DURATION] &= !has[IOTIDE_FIELD_START] || !has[IOTIDE_FIELD_END];
    for (enum iotide_field field = 0; field < IOTIDE_FIELD_COUNT; field++) {
        double given =
            iotide_field_is_time(field) ? options->seconds_per_unit : options->bytes_per_unit;
        reader->units[field] = given > 0 ? given : reader->units[field];
    }
    if (reader->units[IOTIDE_FIELD_END] == 0)
        reader->units[IOTIDE_FIELD_END] = reader->units[IOTIDE_FIELD_START];
    reader->notation.decimal_mark = options->decimal_mark;
    reader->notation.fixed = options->decimal_mark != 0;
    reader->series.holds_rates = has[IOTIDE_FIELD_RATE];
    reader->unnamed_object = has[IOTIDE_FIELD_PATH] ? IOTIDE_NONE : iotide_sink_object(sink, "");
    if (has[IOTIDE_FIELD_DIRECTION]) {
        iotide_sink_cover(sink, IOTIDE_LAYER_POSIX, IOTIDE_KIND_READ);
        iotide_sink_cover(sink, IOTIDE_LAYER_POSIX, IOTIDE_KIND_WRITE);
    }
    if (!split && !has[IOTIDE_FIELD_DIRECTION])
        reader->assumed_kind = iotide_sink_direction(sink, IOTIDE_KIND_WRITE);
}

/* A clock without a date starts again at midnight. */
static long double unwrap_clock(struct iotide_row_reader *reader, long double seconds)
{
    const long double hour_s = 3600;
    if (seconds >= DAY_S)
        return seconds;
    reader->parser->sink->times_are_of_day = true;
    if (reader->latest_clock_s > DAY_S - hour_s && seconds < hour_s)
        reader->midnights_s += DAY_S;
    else if (reader->midnights_s > 0 && reader->latest_clock_s < hour_s && seconds > DAY_S - hour_s)
        reader->midnights_s -= DAY_S;
    reader->latest_clock_s = seconds;
    return seconds + reader->midnights_s;
}

static int refuse_cell(const struct iotide_row_reader *reader, enum iotide_field field,
                       const char *cell, enum iotide_scan scan, struct iotide_error *error)
{
    if (scan == IOTIDE_SCAN_CONTRADICTS)
        return iotide_parser_fail(reader->parser, error,
                                  "'%.40s' has another decimal mark than was assumed above; give "
                                  "--decimal point or --decimal comma",
                                  cell);
    if (!iotide_field_is_time(field))
        return iotide_parser_fail(reader->parser, error, "%s is '%.40s', not a number",
                                  iotide_field_name(field), cell);
    if (strchr(cell, '/'))
        return iotide_parser_fail(reader->parser, error,
                                  "'%.40s' does not show which is the day and which the month; "
                                  "save dates as 2026-03-01 12:00:00",
                                  cell);
    return iotide_parser_fail(reader->parser, error,
                              "%s is '%.40s', neither a number nor a date like 2026-03-01 12:00:00",
                              iotide_field_name(field), cell);
}

static bool looks_like_date(const char *cell)
{
    size_t digits = strspn(cell, "0123456789");
    return (digits > 0 && (cell[digits] == '-' || cell[digits] == '/')) ||
           strchr(cell + digits, ':');
}

/* In seconds or bytes; NaN if the cell is marked as missing. */
static int read_cell(struct iotide_row_reader *reader, enum iotide_field field, const char *cell,
                     long double *value, struct iotide_error *error)
{
    bool is_time = iotide_field_is_time(field);
    if (is_time && looks_like_date(cell)) {
        if (!iotide_scan_date(cell, value))
            return refuse_cell(reader, field, cell, IOTIDE_SCAN_NOT_A_NUMBER, error);
        *value = field == IOTIDE_FIELD_DURATION ? *value : unwrap_clock(reader, *value);
        return 0;
    }
    const char *rest;
    double unit = reader->units[field];
    bool is_int = !is_time && field != IOTIDE_FIELD_RATE && unit <= 1;
    enum iotide_scan scan = iotide_scan_number(cell, &reader->notation, is_int, value, &rest);
    if (scan == IOTIDE_SCAN_MISSING) {
        *value = NAN;
        return 0;
    }
    if (scan != IOTIDE_SCAN_NUMBER ||
        (*rest && (unit = is_time ? iotide_time_unit(rest) : iotide_size_unit(rest)) == 0))
        return refuse_cell(reader, field, cell, scan, error);
    if (unit == 0 && is_time && field != IOTIDE_FIELD_DURATION)
        unit = reader->units[field] = iotide_epoch_unit(*value);
    else if (unit == 0 && is_time)
        unit = fmax(reader->units[IOTIDE_FIELD_START], reader->units[IOTIDE_FIELD_END]);
    /* A double's 0.001 is not exact enough for a date in milliseconds. */
    *value = unit == 0 ? *value : unit < 1 ? *value / rint(1 / unit) : *value * unit;
    return 0;
}

/* IOTIDE_KIND_COUNT if the word names no operation. */
static enum iotide_kind kind_of(const char *word)
{
    if (strcasecmp(word, "w") == 0 || strcasestr(word, "writ") || strcasecmp(word, "put") == 0)
        return IOTIDE_KIND_WRITE;
    if (strcasecmp(word, "r") == 0 || strcasecmp(word, "get") == 0 ||
        (strcasestr(word, "read") && !strcasestr(word, "readdir") && !strcasestr(word, "readlink")))
        return IOTIDE_KIND_READ;
    return IOTIDE_KIND_COUNT;
}

static int set_rank_and_file(struct iotide_row_reader *reader, const char *const *cells,
                             struct iotide_parsed_io *interval, struct iotide_error *error)
{
    struct iotide_sink *sink = reader->parser->sink;
    long double rank = NAN;
    if (reader->has[IOTIDE_FIELD_RANK] &&
        read_cell(reader, IOTIDE_FIELD_RANK, cells[IOTIDE_FIELD_RANK], &rank, error) < 0)
        return -1;
    if (rank >= MOST_RANKS)
        return iotide_parser_fail(reader->parser, error, "rank %.40s is above the limit of %d",
                                  cells[IOTIDE_FIELD_RANK], MOST_RANKS - 1);
    interval->process =
        iotide_sink_process(sink, rank >= 0 ? (int64_t)rank : IOTIDE_UNKNOWN, IOTIDE_UNKNOWN, "");
    interval->object = reader->has[IOTIDE_FIELD_PATH]
                           ? iotide_sink_object(sink, cells[IOTIDE_FIELD_PATH])
                           : reader->unnamed_object;
    return 0;
}

static int add_amount(struct iotide_row_reader *reader, struct iotide_parsed_io interval,
                      enum iotide_field field, double amount, struct iotide_error *error)
{
    interval.amount = amount;
    if (field == IOTIDE_FIELD_BYTES_READ || field == IOTIDE_FIELD_BYTES_WRITTEN)
        interval.kind = field == IOTIDE_FIELD_BYTES_READ ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE;
    if (!reader->has[IOTIDE_FIELD_END] && !reader->has[IOTIDE_FIELD_DURATION])
        return iotide_time_rows_add(&reader->series, reader->parser, &interval, error);
    if (field == IOTIDE_FIELD_RATE)
        interval.amount *= (double)(interval.end_s - interval.start_s);
    interval.is_call = field == IOTIDE_FIELD_BYTES;
    return iotide_parser_add(reader->parser, &interval, error);
}

int iotide_rows_add(struct iotide_row_reader *reader, const char *const cells[IOTIDE_FIELD_COUNT],
                    struct iotide_error *error)
{
    const bool *has = reader->has;
    struct iotide_parsed_io interval = {.layer = IOTIDE_LAYER_POSIX, .kind = reader->assumed_kind};
    reader->row_count++;
    if (has[IOTIDE_FIELD_DIRECTION] &&
        (interval.kind = kind_of(cells[IOTIDE_FIELD_DIRECTION])) == IOTIDE_KIND_COUNT) {
        if (reader->unknown_directions++ == 0)
            snprintf(reader->unknown_direction, sizeof reader->unknown_direction, "%s",
                     cells[IOTIDE_FIELD_DIRECTION]);
        return 0;
    }
    long double values[IOTIDE_FIELD_BYTES_WRITTEN + 1] = {0};
    for (enum iotide_field field = 0; field < IOTIDE_COUNT_OF(values); field++)
        if (has[field] && read_cell(reader, field, cells[field], &values[field], error) < 0)
            return -1;
    long double duration = values[IOTIDE_FIELD_DURATION];
    interval.start_s =
        has[IOTIDE_FIELD_START] ? values[IOTIDE_FIELD_START] : values[IOTIDE_FIELD_END] - duration;
    interval.end_s = has[IOTIDE_FIELD_END] ? values[IOTIDE_FIELD_END] : interval.start_s + duration;
    if (set_rank_and_file(reader, cells, &interval, error) < 0)
        return -1;
    for (enum iotide_field field = IOTIDE_FIELD_BYTES; field < IOTIDE_COUNT_OF(values); field++)
        if (has[field] && add_amount(reader, interval, field, (double)values[field], error) < 0)
            return -1;
    return 0;
}

/* A spreadsheet stores a date as days since 1900. Read as seconds, such times make a job seem a
 * moment long, so add a note. */
static void note_day_numbers(const struct iotide_row_reader *reader)
{
    const double year_2000 = 36526, year_2100 = 73051, longest_job = 31;
    struct iotide_sink *sink = reader->parser->sink;
    if (reader->units[IOTIDE_FIELD_START] != 1 || sink->options->seconds_per_unit > 0 ||
        sink->first_s < year_2000 || sink->last_s > year_2100 ||
        sink->last_s - sink->first_s > longest_job)
        return;
    iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                     "The times were taken as seconds, but look like a spreadsheet's dates; "
                     "if they are, give --time-unit d.");
}

int iotide_rows_finish(struct iotide_row_reader *reader, struct iotide_error *error)
{
    struct iotide_parser *parser = reader->parser;
    if (reader->unknown_directions > 0 && reader->unknown_directions == reader->row_count)
        return iotide_fail(error,
                           "%s: no row's direction is read or write (the first is '%s'); "
                           "--column direction= ignores that column",
                           parser->path, reader->unknown_direction);
    if (reader->unknown_directions > 0 &&
        iotide_job_add_note(parser->sink->job, IOTIDE_NOTE_INFO,
                            "Rows left out as neither reads nor writes, such as '%s': %" PRIu64 ".",
                            reader->unknown_direction, reader->unknown_directions) < 0)
        return iotide_fail_memory(error);
    if (iotide_time_rows_finish(&reader->series, parser, error) < 0)
        return -1;
    note_day_numbers(reader);
    return 0;
}

void iotide_rows_free(struct iotide_row_reader *reader)
{
    iotide_time_rows_free(&reader->series);
}
