#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cli/fleet/verbs.h"
#include "cli/message.h"
#include "formats/stream/number.h"

enum { DAY_S = 24 * 3600 };

/* Reads seconds since 1970 as if they were a clock on the wall here. */
static double from_local(long double seconds)
{
    time_t whole = (time_t)floorl(seconds);
    struct tm date;
    gmtime_r(&whole, &date);
    date.tm_isdst = -1;
    return (double)mktime(&date) + (double)(seconds - whole);
}

/* Seconds since 1970, or an age. The bounds keep out 20260301 and 202603011405. */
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

/* A time stands for the whole of its last unit: a day, a minute or a second. */
static bool scan_time(const char *text, struct iotide_span *span)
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
    /* "UTC" may be followed by a Z. */
    is_local = is_local && !strcasestr(text, "UTC") && !strcasestr(text, "GMT");
    span->start_s = is_local ? from_local(seconds) : (double)seconds;
    span->end_s =
        is_local && length == DAY_S ? from_local(seconds + length) : span->start_s + length;
    return true;
}

static bool take_time(const struct iotide_arguments *arguments, const char *name,
                      struct iotide_span *span)
{
    const char *text = iotide_value(arguments, name);
    if (!text || scan_time(text, span))
        return true;
    iotide_usage_error(arguments->command,
                       "--%s takes a time such as 2026-03-01, '2026-03-01 14:05', 14:05 or 7d, "
                       "not '%s'",
                       name, text);
    return false;
}

static bool take_times(const struct iotide_arguments *arguments, struct iotide_job_choice *choice)
{
    struct iotide_span since = {-INFINITY, -INFINITY}, until = {INFINITY, INFINITY};
    if (!take_time(arguments, "since", &since) || !take_time(arguments, "until", &until) ||
        !take_time(arguments, "at", &choice->moment))
        return false;
    if (isfinite(since.start_s) || isfinite(until.end_s))
        choice->started = (struct iotide_span){since.start_s, until.end_s};
    if (since.start_s < until.end_s)
        return true;
    iotide_usage_error(arguments->command, "--since is later than --until");
    return false;
}

const char *iotide_database_named(const struct iotide_arguments *arguments)
{
    const char *path = iotide_value(arguments, "db");
    if (!path)
        iotide_usage_error(arguments->command, "%s needs --db FILE", arguments->command->name);
    return path;
}

int iotide_inquiry_open(const struct iotide_arguments *arguments, const char *path,
                        struct iotide_inquiry *inquiry)
{
    *inquiry = (struct iotide_inquiry){.fleet.lock = -1,
                                       .choice = {.user = iotide_value(arguments, "user"),
                                                  .program = iotide_value(arguments, "program")}};
    if (!path || !take_times(arguments, &inquiry->choice))
        return IOTIDE_EXIT_USAGE;
    const char *place = iotide_value(arguments, "file-system");
    struct iotide_error error;
    if (iotide_fleet_open(&inquiry->fleet, path, false, &error) < 0 ||
        (place && !(inquiry->choice.mount = iotide_fleet_mount_of(&inquiry->fleet, place, &error))))
        return iotide_report(&error);
    return IOTIDE_EXIT_DONE;
}

void iotide_inquiry_close(struct iotide_inquiry *inquiry)
{
    free((char *)inquiry->choice.mount);
    iotide_fleet_close(&inquiry->fleet);
}
