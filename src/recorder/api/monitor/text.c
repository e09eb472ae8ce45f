/* text.c: formats summaries and combinations, as a report and as JSON.
 *
 * The calling thread is switched to the C locale meanwhile, so that a decimal point is always '.'.
 * This uses newlocale() and vsnprintf(), and is not async-signal-safe.
 */
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "base/units.h"
#include "iotide/monitor.h"
#include "recorder/api/monitor/summary.h"

struct summary_text {
    char *out;
    size_t size, length;
    locale_t c_locale, previous_locale;
};

static struct summary_text begin(char *out, size_t size)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (struct summary_text){out, size, 0, c_locale, uselocale(c_locale)};
}

static size_t end(const struct summary_text *text)
{
    uselocale(text->previous_locale);
    if (text->c_locale)
        freelocale(text->c_locale);
    return text->length;
}

static __attribute__((format(printf, 2, 3))) void put(struct summary_text *text, const char *format,
                                                      ...)
{
    size_t room = text->length < text->size ? text->size - text->length : 0;
    va_list rest;
    va_start(rest, format);
    text->length += (size_t)vsnprintf(room ? text->out + text->length : NULL, room, format, rest);
    va_end(rest);
}

#define ROW(text, label, format, ...) put(text, "  %-21s" format "\n", label, __VA_ARGS__)

static struct iotide_number size_text(uint64_t bytes)
{
    return iotide_size_text(bytes < INT64_MAX ? (int64_t)bytes : INT64_MAX);
}

static struct iotide_number time_text(uint64_t ns)
{
    return iotide_duration_text((double)ns / 1e9);
}

static struct iotide_number rate_text(uint64_t bytes, uint64_t ns)
{
    return iotide_rate_text(iotide_ratio(bytes, ns) * 1e9);
}

/* Bytes estimated from touched pages have no duration, unlike the copies that a library reports. */
static bool is_estimate(enum iotide_backend backend, const struct iotide_backend_totals *totals)
{
    return backend == IOTIDE_BACKEND_MMAP && totals->bytes_transferred &&
           !totals->total_duration_ns;
}

static bool has_estimate(const struct iotide_io_summary *summary)
{
    return is_estimate(IOTIDE_BACKEND_MMAP, &summary->by_backend[IOTIDE_BACKEND_MMAP]);
}

static void put_backend_row(struct summary_text *text, enum iotide_backend backend,
                            const struct iotide_backend_totals *totals)
{
    put(text, "  backend %-13s", iotide_backend_name(backend));
    if (!totals->num_ops) {
        put(text, "unused\n");
        return;
    }
    if (is_estimate(backend, totals)) {
        put(text, "~%s, estimated from the pages touched\n",
            size_text(totals->bytes_transferred).text);
        return;
    }
    put(text, "%s in %" PRIu64 " ops, %s", size_text(totals->bytes_transferred).text,
        totals->num_ops, time_text(totals->total_duration_ns).text);
    if (totals->total_duration_ns)
        put(text, ", %s", rate_text(totals->bytes_transferred, totals->total_duration_ns).text);
    if (totals->num_errors)
        put(text, ", %" PRIu64 " failed", totals->num_errors);
    put(text, "\n");
}

static void put_busy_rows(struct summary_text *text, const char *word,
                          const struct iotide_io_summary *s)
{
    ROW(text, "busy time", "%s%s (%s of the wall time)", word, time_text(s->busy_ns).text,
        iotide_percent_text(iotide_io_summary_busy_fraction(s)).text);
    ROW(text, "busy bandwidth", "%s%s", *word || !has_estimate(s) ? word : "~",
        rate_text(s->bytes_transferred, s->busy_ns).text);
}

static void put_total_rows(struct summary_text *text, const struct iotide_io_summary *s,
                           unsigned flags)
{
    ROW(text, "operations", "%" PRIu64 " (%" PRIu64 " read, %" PRIu64 " write)", s->num_ops,
        s->num_reads, s->num_writes);
    ROW(text, "mean duration", "%s", time_text(iotide_io_summary_mean_duration_ns(s)).text);
    ROW(text, "bytes", "%s%s of %s requested (%s read, %s written)", has_estimate(s) ? "~" : "",
        size_text(s->bytes_transferred).text, size_text(s->bytes_requested).text,
        size_text(s->bytes_read).text, size_text(s->bytes_written).text);
    ROW(text, "errors", "%" PRIu64, s->num_errors);
    for (enum iotide_backend backend = 0; backend < IOTIDE_BACKEND_COUNT; backend++)
        if (s->by_backend[backend].num_ops || flags & IOTIDE_REPORT_ALL_ROWS)
            put_backend_row(text, backend, &s->by_backend[backend]);
}

size_t iotide_io_summary_report(const struct iotide_io_summary *summary, unsigned flags, char *out,
                                size_t size)
{
    struct summary_text text = begin(out, size);
    put(&text, "iotide I/O summary\n");
    ROW(&text, "wall time", "%s", time_text(iotide_io_summary_wall_ns(summary)).text);
    put_busy_rows(&text, "", summary);
    put_total_rows(&text, summary, flags);
    return end(&text);
}

#define PUT_FIELD(field) put(text, ",\"" #field "\":%" PRIu64, s->field);

static void put_first_keys(struct summary_text *text, const struct iotide_io_summary *s)
{
    put(text, "\"start_unix_ns\":%" PRId64 ",\"end_unix_ns\":%" PRId64 ",\"wall_ns\":%" PRIu64,
        s->start_unix_ns, s->end_unix_ns, iotide_io_summary_wall_ns(s));
    IOTIDE_SUMMARY_COUNTS(PUT_FIELD)
}

static void put_last_keys(struct summary_text *text, const struct iotide_io_summary *summary)
{
    put(text, ",\"mean_duration_ns\":%" PRIu64 ",\"by_backend\":{",
        iotide_io_summary_mean_duration_ns(summary));
    for (enum iotide_backend backend = 0; backend < IOTIDE_BACKEND_COUNT; backend++) {
        const struct iotide_backend_totals *s = &summary->by_backend[backend];
        put(text, "%s\"%s\":{\"num_ops\":%" PRIu64, backend ? "," : "",
            iotide_backend_name(backend), s->num_ops);
        PUT_FIELD(bytes_transferred)
        PUT_FIELD(total_duration_ns)
        PUT_FIELD(num_errors)
        if (is_estimate(backend, s))
            put(text, ",\"is_estimate\":true");
        put(text, "}");
    }
    put(text, "}}");
}

static void put_double(struct summary_text *text, const char *key, double value)
{
    if (isfinite(value))
        put(text, ",\"%s\":%.6g", key, value);
    else
        put(text, ",\"%s\":null", key);
}

size_t iotide_io_summary_json(const struct iotide_io_summary *summary, char *out, size_t size)
{
    struct summary_text text = begin(out, size);
    put(&text, "{");
    put_first_keys(&text, summary);
    put(&text, ",\"busy_ns\":%" PRIu64 ",\"total_duration_ns\":%" PRIu64, summary->busy_ns,
        summary->total_duration_ns);
    put_double(&text, "busy_bytes_per_sec", iotide_io_summary_busy_bytes_per_sec(summary));
    put_double(&text, "busy_fraction", iotide_io_summary_busy_fraction(summary));
    put_last_keys(&text, summary);
    return end(&text);
}

static void take_totals(struct iotide_io_summary *totals, const struct iotide_io_combination *from)
{
    *totals = (struct iotide_io_summary){.start_unix_ns = from->start_unix_ns,
                                         .end_unix_ns = from->end_unix_ns,
                                         .busy_ns = from->busy_ns};
#define COPY(field) totals->field = from->field;
    IOTIDE_SUMMARY_TOTALS(COPY)
    for (size_t i = 0; i < IOTIDE_BACKEND_COUNT; i++)
        totals->by_backend[i] = from->by_backend[i];
}

static struct iotide_number skew_text(double skew)
{
    struct iotide_number number = {"infinite"};
    if (isfinite(skew))
        snprintf(number.text, sizeof number.text, "%.2fx", skew);
    return number;
}

size_t iotide_io_combination_report(const struct iotide_io_combination *combination, unsigned flags,
                                    char *out, size_t size)
{
    struct iotide_io_summary totals;
    take_totals(&totals, combination);
    struct summary_text text = begin(out, size);
    put(&text, "iotide I/O summary (%" PRIu64 " combined)\n", combination->num_summaries);
    ROW(&text, "wall time", "%s", time_text(iotide_io_summary_wall_ns(&totals)).text);
    if (combination->has_busy_ns)
        put_busy_rows(&text, "about ", &totals);
    ROW(&text, "busy time bounds", "%s to %s", time_text(combination->busy_at_least_ns).text,
        time_text(combination->busy_at_most_ns).text);
    ROW(&text, "skew", "%s read, %s written, %s busy", skew_text(combination->read_skew).text,
        skew_text(combination->write_skew).text, skew_text(combination->busy_skew).text);
    put_total_rows(&text, &totals, flags);
    return end(&text);
}

size_t iotide_io_combination_json(const struct iotide_io_combination *combination, char *out,
                                  size_t size)
{
    struct iotide_io_summary totals;
    take_totals(&totals, combination);
    struct summary_text text = begin(out, size);
    put(&text, "{\"num_summaries\":%" PRIu64 ",", combination->num_summaries);
    put_first_keys(&text, &totals);
    if (combination->has_busy_ns)
        put(&text, ",\"busy_ns\":%" PRIu64, combination->busy_ns);
    else
        put(&text, ",\"busy_ns\":null");
    put(&text,
        ",\"busy_at_least_ns\":%" PRIu64 ",\"busy_at_most_ns\":%" PRIu64
        ",\"total_duration_ns\":%" PRIu64,
        combination->busy_at_least_ns, combination->busy_at_most_ns, totals.total_duration_ns);
    put_double(&text, "read_skew", combination->read_skew);
    put_double(&text, "write_skew", combination->write_skew);
    put_double(&text, "busy_skew", combination->busy_skew);
    put_last_keys(&text, &totals);
    return end(&text);
}
