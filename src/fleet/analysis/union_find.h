/* union_find.h: disjoint sets of indexes. `parents[i]` starts as i. */
#ifndef IOTIDE_FLEET_ANALYSIS_UNION_FIND_H
#define IOTIDE_FLEET_ANALYSIS_UNION_FIND_H

#include <stdint.h>

static inline uint32_t iotide_set_of(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

#endif
