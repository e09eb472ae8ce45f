/* quantity.h: what a number in a table or on an axis measures, which decides how it is written. */
#ifndef IOTIDE_OUTPUT_DOC_QUANTITY_H
#define IOTIDE_OUTPUT_DOC_QUANTITY_H

#include <stdbool.h>

#include "base/units.h"

/* X(identifier, name in the page's script) */
#define IOTIDE_QUANTITIES(X)                            \
    X(NUMBER, "number") /* of either sign */            \
    X(INDEX, "index")   /* a rank or the like: 12345 */ \
    X(COUNT, "count")   /* 12,345 */                    \
    X(BYTES, "bytes")                                   \
    X(RATE, "rate") /* bytes a second */                \
    X(SECONDS, "seconds")                               \
    X(HERTZ, "hertz")                                   \
    X(SHARE, "share") /* 1 is 100 % */                  \
    X(DATE, "date")   /* seconds since 1970, shown in UTC */

#define IOTIDE_QUANTITY_ENUM(identifier, name) IOTIDE_AS_##identifier,
enum iotide_quantity { IOTIDE_QUANTITIES(IOTIDE_QUANTITY_ENUM) IOTIDE_QUANTITY_COUNT };

/* NaN is unknown, as is a negative value of any quantity but a number: "-". */
struct iotide_number iotide_quantity_text(enum iotide_quantity quantity, double value);

#endif
