/* date.c: iotide_scan_date() of number.h: dates and clock times in the forms that logs and
 * spreadsheets use. */
#include <string.h>
#include <strings.h>
#include <time.h>

#include "formats/stream/number.h"

/* Takes from one to `most` digits; -1 if there are none. */
static int take_digits(const char **at, int most)
{
    int value = -1;
    for (; most > 0 && **at >= '0' && **at <= '9'; most--)
        value = (value < 0 ? 0 : value * 10) + *(*at)++ - '0';
    return value;
}

static bool take(const char **at, char wanted)
{
    bool found = **at == wanted;
    *at += found;
    return found;
}

static bool day_in_seconds(int year, int month, int day, long double *seconds)
{
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    if (year < 1900 || month < 1 || month > 12)
        return false;
    *seconds = (long double)timegm(&date);
    return date.tm_mday == day;
}

static bool take_named_day(const char **at, long double *seconds)
{
    static const char *const FORMS[] = {"%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%b %d %Y"};
    for (size_t i = 0; i < sizeof FORMS / sizeof *FORMS; i++) {
        struct tm date = {0};
        const char *end = strptime(*at, FORMS[i], &date);
        if (end) {
            *at = end;
            return day_in_seconds(date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, seconds);
        }
    }
    return false;
}

/* With dots, the day comes before the month. With slashes, 01/02/2026 is ambiguous and is refused.
 */
static bool take_day(const char **at, long double *seconds)
{
    size_t first_length = strspn(*at, "0123456789");
    char separator = (*at)[first_length];
    if (!separator || !strchr("-/.", separator) || !strspn(*at + first_length + 1, "0123456789"))
        return take_named_day(at, seconds);
    int first = take_digits(at, 4);
    int second = take(at, separator) ? take_digits(at, 2) : -1;
    int third = take(at, separator) ? take_digits(at, first_length == 4 ? 2 : 4) : -1;
    if (first_length == 4)
        return day_in_seconds(first, second, third, seconds);
    if (separator == '.' || first > 12 || first == second)
        return day_in_seconds(third, second, first, seconds);
    return second > 12 && day_in_seconds(third, first, second, seconds);
}

static bool take_clock(const char **at, long double *seconds)
{
    int hour = take_digits(at, 4);
    int minute = take(at, ':') ? take_digits(at, 2) : -1;
    int second = take(at, ':') ? take_digits(at, 2) : 0;
    if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 60)
        return false;
    long double fraction = 0, scale = 1;
    if (take(at, '.') || take(at, ','))
        for (; **at >= '0' && **at <= '9'; ++*at)
            fraction += (**at - '0') * (scale /= 10);
    take(at, ' ');
    if (strncasecmp(*at, "am", 2) == 0 || strncasecmp(*at, "pm", 2) == 0) {
        hour = hour % 12 + (strncasecmp(*at, "pm", 2) == 0 ? 12 : 0);
        *at += 2;
    }
    *seconds += hour * 3600 + minute * 60 + second + fraction;
    return true;
}

static bool take_zone(const char **at, long double *seconds)
{
    take(at, ' ');
    if (strncasecmp(*at, "UTC", 3) == 0 || strncasecmp(*at, "GMT", 3) == 0)
        *at += 3;
    int sign = take(at, '+') ? 1 : -take(at, '-');
    if (sign == 0)
        return take(at, 'Z') || take(at, 'z') || !**at;
    int hours = take_digits(at, 2);
    take(at, ':');
    int minutes = **at ? take_digits(at, 2) : 0;
    *seconds -= sign * (hours * 3600 + minutes * 60);
    return hours >= 0 && minutes >= 0;
}

bool iotide_scan_date(const char *text, long double *seconds)
{
    *seconds = 0;
    if (text[strspn(text, "0123456789")] == ':')
        return take_clock(&text, seconds) && !*text;
    if (!take_day(&text, seconds))
        return false;
    if (!*text)
        return true;
    return (take(&text, 'T') || take(&text, 't') || take(&text, ' ') || take(&text, '_')) &&
           take_clock(&text, seconds) && take_zone(&text, seconds) && !*text;
}
