/* reason.c: copies size-prefixed options across releases. */
#include "recorder/api/reason.h"

#include <errno.h>

int iotide_take_options(void *known, size_t known_size, const void *given,
                        struct iotide_reason *reason)
{
    enum { LARGEST = 4096 };
    memset(known, 0, known_size);
    if (!given)
        return 0;
    size_t size = *(const size_t *)given;
    if (size < sizeof size || size % sizeof size || size > LARGEST)
        return iotide_refuse(reason, EINVAL, "the options' size is ", iotide_decimal(size),
                             "; set it to their sizeof");
    for (size_t i = known_size; i < size; i++)
        if (((const char *)given)[i])
            return iotide_refuse(reason, ENOTSUP,
                                 "the options need a newer iotide than " IOTIDE_VERSION);
    memcpy(known, given, size < known_size ? size : known_size);
    return 0;
}
