/* advice.c: shows each file to each rule, and ranks what they find. */
#include <stdlib.h>

#include "analysis/advice/judgement.h"
#include "analysis/advice/rules.h"

const char *const IOTIDE_SEVERITY_NAMES[] = {"info", "low", "medium", "high", NULL};

static void apply_rules(struct iotide_inquiry *inquiry, struct iotide_case *cases, size_t count)
{
    struct iotide_surveyed_file file;
    for (size_t i = 0; i < count; i++)
        cases[i].inquiry = inquiry;
    for (uint32_t object = 0; object < inquiry->job->objects.count; object++) {
        if (!iotide_survey_file(&inquiry->survey, object, &file) || file.belongs_to_mpi)
            continue;
        inquiry->failed |= iotide_balance_add(&inquiry->balance, &inquiry->lanes, &file) < 0;
        for (size_t i = 0; i < count; i++)
            if (cases[i].rule->examine)
                cases[i].rule->examine(&cases[i], &file);
    }
    iotide_balance_finish(&inquiry->balance, &inquiry->lanes);
    for (size_t i = 0; i < count && !inquiry->failed; i++)
        iotide_judge_case(&cases[i]);
}

static int inquire(struct iotide_inquiry *inquiry, struct iotide_case *cases, size_t count)
{
    if (iotide_survey_of(inquiry->job, &inquiry->survey) < 0 ||
        iotide_lanes_of(inquiry->job, &inquiry->lanes) < 0 ||
        iotide_survey_time(&inquiry->survey, &inquiry->lanes, &inquiry->spent) < 0)
        return -1;
    iotide_judge_time(inquiry);
    if (inquiry->options->all || !inquiry->advice->is_negligible)
        apply_rules(inquiry, cases, count);
    iotide_judge_job(inquiry);
    return inquiry->failed ? -1 : 0;
}

#define OPEN_CASE(identifier, rule_name, rule_title) \
    {.name = (rule_name), .title = (rule_title), .rule = &iotide_rule_##identifier},
int iotide_advise(const struct iotide_job *job, const struct iotide_advice_options *options,
                  struct iotide_advice *advice)
{
    *advice =
        (struct iotide_advice){.verdict = "", .io_s = IOTIDE_UNKNOWN, .io_share = IOTIDE_UNKNOWN};
    struct iotide_inquiry inquiry = {.job = job, .options = options, .advice = advice};
    struct iotide_case cases[] = {IOTIDE_RULES(OPEN_CASE)};
    int result = inquire(&inquiry, cases, IOTIDE_COUNT_OF(cases));
    for (size_t i = 0; i < IOTIDE_COUNT_OF(cases); i++)
        free(cases[i].load.own);
    free(inquiry.spent.own);
    iotide_region_tree_free(&inquiry.regions);
    iotide_balance_free(&inquiry.balance);
    iotide_lanes_free(&inquiry.lanes);
    iotide_survey_free(&inquiry.survey);
    return result;
}

void iotide_advice_free(struct iotide_advice *advice)
{
    free(advice->findings.items);
    free(advice->blind_spots.items);
    iotide_arena_free(&advice->arena);
}
