/* reason.h: how a public function fails. */
#ifndef IOTIDE_RECORDER_API_REASON_H
#define IOTIDE_RECORDER_API_REASON_H

#include "base/fixed_text.h"
#include "iotide/api.h"

/* Joins the parts into `reason`, which may be NULL, and yields -number. */
#define iotide_refuse(reason, number, ...) \
    iotide_refuse_with(reason, number, (const char *const[]){__VA_ARGS__, NULL})

static inline int iotide_refuse_with(struct iotide_reason *reason, int number,
                                     const char *const *parts)
{
    if (reason)
        iotide_join_parts(reason->text, sizeof reason->text, parts);
    return -number;
}

/* Copies options that begin with their size, which a newer or older header may have given. What
 * they lack is 0, and what is not known here must be. */
int iotide_take_options(void *known, size_t known_size, const void *given,
                        struct iotide_reason *reason);

#endif
