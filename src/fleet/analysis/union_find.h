/* union_find.h: the find operation of a disjoint-set forest, with path halving. `parents[i]`
 * starts as i. */
#ifndef IOTIDE_FLEET_ANALYSIS_UNION_FIND_H
#define IOTIDE_FLEET_ANALYSIS_UNION_FIND_H

#include <stdint.h>

static inline uint32_t iotide_find_set(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

#endif
