#include "analysis/advice/rule.h"

#include <stdarg.h>
#include <stdio.h>

static bool is_worse(const struct iotide_suspect *a, const struct iotide_suspect *b)
{
    return a->seconds != b->seconds ? a->seconds > b->seconds : a->charge.calls > b->charge.calls;
}

/* A file that is blamed in several layers takes one place, as the worst of them. */
static void rank_suspect(struct iotide_case *found, struct iotide_suspect suspect)
{
    struct iotide_suspect *list = found->suspects;
    size_t at = 0;
    while (at < found->suspect_count && list[at].object != suspect.object)
        at++;
    if (at < found->suspect_count) {
        double seconds = list[at].seconds + suspect.seconds;
        suspect = is_worse(&suspect, &list[at]) ? suspect : list[at];
        suspect.seconds = seconds;
    } else if (at < IOTIDE_MOST_CULPRITS) {
        found->suspect_count++;
    } else if (!is_worse(&suspect, &list[--at])) {
        return;
    }
    for (; at > 0 && is_worse(&suspect, &list[at - 1]); at--)
        list[at] = list[at - 1];
    list[at] = suspect;
}

void iotide_blame(struct iotide_case *found, const struct iotide_surveyed_file *file,
                  const struct iotide_use *use, const struct iotide_charge *charge)
{
    struct iotide_suspect suspect = {file->index, use->layer, 0, *charge};
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++) {
        suspect.charge.shares[i] = charge->shares[i] > 0 ? fmin(charge->shares[i], 1) : 0;
        found->activities |= (unsigned)(charge->shares[i] > 0) << i;
    }
    suspect.seconds =
        iotide_use_charge(use, suspect.charge.shares, &found->inquiry->lanes, &found->load);
    found->inquiry->failed |= suspect.seconds < 0;
    found->file_count += !found->file_count || found->last_object != file->index;
    found->last_object = file->index;
    found->seconds += suspect.seconds;
    found->calls += charge->calls;
    found->bytes += charge->bytes;
    found->base += charge->base;
    rank_suspect(found, suspect);
}

const char *iotide_say(struct iotide_inquiry *inquiry, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    char *text =
        length < 0 ? NULL : iotide_arena_alloc(&inquiry->advice->arena, (size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    va_end(arguments);
    inquiry->failed |= !text;
    return text ? text : "";
}

const char *iotide_say_count(struct iotide_inquiry *inquiry, double count, const char *noun)
{
    return iotide_say(inquiry, "%s %s%s", iotide_rough_count(count).text, noun,
                      round(count) == 1 ? "" : "s");
}

const char *iotide_say_files(const struct iotide_case *found)
{
    const char *name = found->inquiry->job->objects.items[found->suspects[0].object].name;
    if (found->file_count == 1)
        return *name ? name : "the traced files";
    return iotide_say_count(found->inquiry, (double)found->file_count, "file");
}

const char *iotide_say_directions(const struct iotide_case *found)
{
    bool reads = found->activities >> IOTIDE_READING & 1;
    bool writes = found->activities >> IOTIDE_WRITING & 1;
    return reads && writes ? "reads and writes" : reads ? "reads" : writes ? "writes" : "calls";
}

static int64_t whole(double value)
{
    return !(value >= 0) ? IOTIDE_UNKNOWN : value < 9e18 ? llround(value) : INT64_MAX;
}

struct iotide_number iotide_rough_count(double count)
{
    return iotide_count_text(whole(count));
}

struct iotide_number iotide_rough_size(double bytes)
{
    return iotide_size_text(whole(bytes));
}

/* Two digits, or all those before the point. */
static struct iotide_number rough(double value, const char *unit)
{
    struct iotide_number number = {"-"};
    int decimals = value >= 9.95 || value == 0 ? 0 : value >= 0.995 ? 1 : 2;
    if (value >= 0 && value < 1e15)
        snprintf(number.text, sizeof number.text, "%.*f %s", decimals, value, unit);
    return number;
}

struct iotide_number iotide_rough_duration(double seconds)
{
    if (seconds >= 7200)
        return rough(seconds / 3600, "h");
    if (seconds >= 120)
        return rough(seconds / 60, "min");
    return seconds >= 0.9995 || seconds == 0 ? rough(seconds, "s") : rough(seconds * 1e3, "ms");
}

struct iotide_number iotide_rough_percent(double fraction)
{
    return rough(fraction * 100, "%");
}
