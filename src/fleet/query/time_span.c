/* time_span.c: parses the times that select jobs: --since, --until and --at. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "fleet/query/query.h"
#include "formats/stream/number.h"

enum { DAY_S = 24 * 3600 };

/* Converts a date and time that were parsed as UTC to the instant that they mean in the local
 * zone. */
static double from_local(long double seconds)
{
    time_t whole = (time_t)floorl(seconds);
    struct tm date;
    gmtime_r(&whole, &date);
    date.tm_isdst = -1;
    return (double)mktime(&date) + (double)(seconds - whole);
}

/* Seconds since 1970, or an age. The bounds reject compact dates: 20260301 and 202603011405. */
static bool scan_number(const char *text, struct iotide_span *span)
{
    char *unit;
    double number = strtod(text, &unit);
    if (unit == text || !isfinite(number) || number < 0)
        return false;
    if (*unit ? iotide_time_unit(unit) <= 0 : number < 1e8 || number > 1e10)
        return false;
    span->start_s = *unit ? (double)time(NULL) - number * iotide_time_unit(unit) : number;
    span->end_s = span->start_s + 1;
    return true;
}

bool iotide_parse_time_span(const char *text, struct iotide_span *span)
{
    long double seconds, as_utc;
    if (!iotide_scan_date(text, &seconds))
        return scan_number(text, span);
    const char *colon = strchr(text, ':');
    int length = !colon ? DAY_S : colon[1 + strspn(colon + 1, "0123456789")] == ':' ? 1 : 60;
    char zoned[80];
    snprintf(zoned, sizeof zoned, "%.64sZ", text);
    bool is_clock = colon == text + strspn(text, "0123456789");
    bool is_local = !colon || is_clock || iotide_scan_date(zoned, &as_utc);
    if (is_clock && seconds >= DAY_S)
        return false;
    if (is_clock) {
        time_t now = time(NULL);
        struct tm today;
        time_t on_wall = now + localtime_r(&now, &today)->tm_gmtoff,
               midnight = on_wall / DAY_S * DAY_S;
        seconds += midnight - (midnight + seconds > on_wall ? DAY_S : 0);
    }
    /* A text that ends in "UTC" still parses with the Z added above, yet is not local. */
    is_local = is_local && !strcasestr(text, "UTC") && !strcasestr(text, "GMT");
    span->start_s = is_local ? from_local(seconds) : (double)seconds;
    span->end_s =
        is_local && length == DAY_S ? from_local(seconds + length) : span->start_s + length;
    return true;
}
