/* reason.h: how a public function reports failure and accepts its options. Nothing here locks or
 * allocates. */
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

/* Copies an options structure that begins with its size, and may come from an older or a newer
 * header. Fields that the caller lacks become 0. Fields unknown to this release must be 0. */
int iotide_take_options(void *known, size_t known_size, const void *given,
                        struct iotide_reason *reason);

#endif
