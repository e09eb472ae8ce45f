/* verdict.h: the steps of iotide_advise() that weigh what was found, in their order. */
#ifndef IOTIDE_ANALYSIS_ADVICE_VERDICT_H
#define IOTIDE_ANALYSIS_ADVICE_VERDICT_H

#include "analysis/advice/rule.h"

/* Sets the advice's I/O time, and decides whether that is negligible. */
void iotide_judge_time(struct iotide_advice_context *context, double io_s);
/* Adds the rule's finding, if it has one, in its place by the time at stake. */
void iotide_judge_rule(struct iotide_rule_state *state);
/* Words the verdict, and what the input hides from every rule. */
void iotide_judge_job(struct iotide_advice_context *context);

#endif
