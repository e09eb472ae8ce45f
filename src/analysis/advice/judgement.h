/* judgement.h: the steps of iotide_advise() that weigh what was found, in their order. */
#ifndef IOTIDE_ANALYSIS_ADVICE_JUDGEMENT_H
#define IOTIDE_ANALYSIS_ADVICE_JUDGEMENT_H

#include "analysis/advice/rule.h"

/* Finds what I/O adds to the run, and whether that is negligible. */
void iotide_judge_time(struct iotide_inquiry *inquiry);
/* Adds the rule's finding, if it has one, in its place by the time at stake. */
void iotide_judge_case(struct iotide_case *found);
/* Words the verdict, and what the input hides from every rule. */
void iotide_judge_job(struct iotide_inquiry *inquiry);

#endif
