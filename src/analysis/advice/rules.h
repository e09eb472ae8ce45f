/* rules.h: the table of rules. Each is a file in rules/, and has a row in docs/advise.md. */
#ifndef IOTIDE_ANALYSIS_ADVICE_RULES_H
#define IOTIDE_ANALYSIS_ADVICE_RULES_H

#include "analysis/advice/rule.h"

/* X(identifier, name, title). Names never change. Among equal stakes, the order decides. */
#define IOTIDE_RULES(X) X(small_requests, "small-requests", "Small requests")

#define IOTIDE_DECLARE_RULE(identifier, name, title) \
    extern const struct iotide_rule iotide_rule_##identifier;
IOTIDE_RULES(IOTIDE_DECLARE_RULE)

#endif
