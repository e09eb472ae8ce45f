/* places.h: says where a finding's time went: in which files, ranks and code regions. */
#ifndef IOTIDE_ANALYSIS_ADVICE_PLACES_H
#define IOTIDE_ANALYSIS_ADVICE_PLACES_H

#include "analysis/advice/rule.h"

void iotide_name_ranks(const struct iotide_rule_state *state, struct iotide_finding *finding);
/* Sets its files and regions, and adds to its evidence the worst of each and of its ranks. */
void iotide_name_places(const struct iotide_rule_state *state, struct iotide_finding *finding);

#endif
