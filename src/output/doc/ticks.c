/* ticks.c: see ticks.h. */
#include "output/doc/ticks.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

/* clang-format off */
#define UNIT(suffix, size) {suffix, size, size}
static const struct iotide_axis_unit UNITS[IOTIDE_QUANTITY_COUNT][8] = {
    [IOTIDE_AS_NUMBER] = {UNIT("", 1), UNIT("M", 1e6), UNIT("G", 1e9), UNIT("T", 1e12)},
    [IOTIDE_AS_INDEX] = {UNIT("", 1)},
    [IOTIDE_AS_COUNT] = {UNIT("", 1), {"k", 1e3, 5e3}, UNIT("M", 1e6), UNIT("G", 1e9),
                         UNIT("T", 1e12)},
    [IOTIDE_AS_BYTES] = {UNIT(" B", 1), UNIT(" KiB", 0x1p10), UNIT(" MiB", 0x1p20),
                         UNIT(" GiB", 0x1p30), UNIT(" TiB", 0x1p40), UNIT(" PiB", 0x1p50),
                         UNIT(" EiB", 0x1p60)},
    [IOTIDE_AS_RATE] = {UNIT(" B/s", 1), UNIT(" kB/s", 1e3), UNIT(" MB/s", 1e6),
                        UNIT(" GB/s", 1e9), UNIT(" TB/s", 1e12), UNIT(" PB/s", 1e15)},
    [IOTIDE_AS_SECONDS] = {UNIT(" ns", 1e-9), UNIT(" µs", 1e-6), UNIT(" ms", 1e-3), UNIT(" s", 1),
                           {" min", 60, 1000}, {" h", 3600, 4 * 3600}, {" d", 86400, 4 * 86400}},
    [IOTIDE_AS_HERTZ] = {UNIT(" µHz", 1e-6), UNIT(" mHz", 1e-3), UNIT(" Hz", 1), UNIT(" kHz", 1e3),
                         UNIT(" MHz", 1e6)},
    [IOTIDE_AS_SHARE] = {UNIT(" %", 0.01)},
    [IOTIDE_AS_DATE] = {UNIT(" s", 1), {" min", 60, 180}, {" h", 3600, 4 * 3600},
                        {" d", 86400, 4 * 86400}},
};
/* clang-format on */

/* Rounding must not drop a tick at the end of an axis, or put it in the unit below. */
static const double SLACK = 1e-9;

const struct iotide_axis_unit *iotide_axis_units(enum iotide_quantity quantity)
{
    return UNITS[quantity];
}

static const struct iotide_axis_unit *unit_for(enum iotide_quantity quantity, double value)
{
    const struct iotide_axis_unit *unit = UNITS[quantity];
    while (unit[1].suffix && fabs(value) * (1 + SLACK) >= unit[1].from)
        unit++;
    return unit;
}

static struct iotide_number in_unit(double value, const struct iotide_axis_unit *unit, int digits)
{
    struct iotide_number number = {"0"};
    if (value != 0 || *unit->suffix == ' ')
        snprintf(number.text, sizeof number.text, "%.*g%s", digits, value / unit->size + 0.0,
                 unit->suffix);
    return number;
}

struct iotide_number iotide_brief_text(enum iotide_quantity quantity, double value)
{
    const struct iotide_axis_unit *unit = unit_for(quantity, value);
    return in_unit(value, unit, fabs(value) / unit->size < 999 ? 3 : 4);
}

static void add_tick(struct iotide_ticks *ticks, double value, struct iotide_number label)
{
    if (ticks->count < IOTIDE_MOST_TICKS)
        ticks->items[ticks->count++] = (struct iotide_tick){value, label};
}

/* 1, 2 or 5 times a power of ten, and at most a fifth less than the step. */
static double round_step(double step)
{
    double power = pow(10, floor(log10(step))), ratio = 0.8 * step / power;
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static struct iotide_number date_label(double value, double step)
{
    struct iotide_number label = {""};
    time_t seconds = (time_t)fmin(fmax(value, 0), 1e12);
    struct tm parts;
    if (gmtime_r(&seconds, &parts))
        strftime(label.text, sizeof label.text,
                 step >= 86400 ? "%Y-%m-%d"
                 : step >= 60  ? "%m-%d %H:%M"
                               : "%H:%M:%S",
                 &parts);
    return label;
}

static void add_even_ticks(struct iotide_ticks *ticks, const struct iotide_axis *axis,
                           double wanted)
{
    enum iotide_quantity quantity = axis->quantity;
    double length = axis->high - axis->low;
    bool is_date = quantity == IOTIDE_AS_DATE;
    const struct iotide_axis_unit *unit =
        unit_for(quantity, is_date ? length : fmax(fabs(axis->low), fabs(axis->high)));
    double step = round_step(length / wanted / unit->size) * unit->size;
    if (is_date)
        step = fmax(step, unit->size);
    if (quantity == IOTIDE_AS_INDEX || quantity == IOTIDE_AS_COUNT || quantity == IOTIDE_AS_BYTES)
        step = fmax(step, 1);
    double first = ceil(axis->low / step - SLACK);
    for (int i = 0; i < IOTIDE_MOST_TICKS && first + i <= axis->high / step + SLACK; i++) {
        double value = (first + i) * step;
        add_tick(ticks, value, is_date ? date_label(value, step) : in_unit(value, unit, 10));
    }
}

static void add_powers(struct iotide_ticks *ticks, const struct iotide_axis *axis, double wanted)
{
    static const double MULTIPLES[] = {1, 2, 5};
    bool is_binary = axis->quantity == IOTIDE_AS_BYTES || axis->quantity == IOTIDE_AS_INDEX;
    double base = is_binary ? 2 : 10, low = log(axis->low) / log(base);
    double high = log(axis->high) / log(base);
    int stride = (int)ceil((high - low) / wanted);
    size_t multiples = !is_binary && 3 * (high - low) <= wanted + 1 ? 3 : 1;
    for (int power = (int)floor(low / stride) * stride; power <= high + SLACK; power += stride) {
        for (size_t i = 0; i < multiples; i++) {
            double value = pow(base, power) * MULTIPLES[i];
            if (value >= axis->low * (1 - SLACK) && value <= axis->high * (1 + SLACK))
                add_tick(ticks, value,
                         axis->quantity == IOTIDE_AS_INDEX
                             ? in_unit(value, UNITS[IOTIDE_AS_INDEX], 10)
                             : iotide_brief_text(axis->quantity, value));
        }
    }
}

struct iotide_ticks iotide_ticks_of(const struct iotide_axis *axis, double wanted)
{
    struct iotide_ticks ticks = {0};
    wanted = fmax(wanted, 2);
    if (axis->is_log)
        add_powers(&ticks, axis, wanted);
    if (ticks.count < 2) {
        ticks.count = 0;
        add_even_ticks(&ticks, axis, wanted);
    }
    return ticks;
}
