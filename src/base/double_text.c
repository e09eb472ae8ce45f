/* double_text.c: the one function of units.h that needs libm, which the recorder must do without.
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"

/* Most reals are times in whole nanoseconds, and printf takes ten times as long over a real. */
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
