/* double_text.c: iotide_double_text() of units.h. It is apart from units.c because it needs libm,
 * and the recorder links units.c but not libm. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"

/* A fast path: most doubles here are times in integer nanoseconds, and printf's %g is ten times as
 * slow. */
static struct iotide_number billionths_text(int64_t billionths)
{
    struct iotide_number number;
    int length = snprintf(number.text, sizeof number.text, "%" PRId64 ".%09" PRId64,
                          billionths / 1000000000, billionths % 1000000000);
    while (number.text[length - 1] == '0')
        length--;
    number.text[length - (number.text[length - 1] == '.')] = '\0';
    return number;
}

struct iotide_number iotide_double_text(double value)
{
    if (value > 0 && value < 1e6 && round(value * 1e9) / 1e9 == value)
        return billionths_text(llround(value * 1e9));
    struct iotide_number number;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value)
            break;
    }
    return number;
}
