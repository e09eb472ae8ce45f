#include "cli/inputs.h"

#include "cli/message.h"

int iotide_inputs_each(const struct iotide_arguments *arguments, iotide_job_visitor *visit,
                       void *context)
{
    struct iotide_load_options options;
    struct iotide_error error;
    if (!iotide_inputs_choose(arguments, &options))
        return IOTIDE_EXIT_USAGE;
    if (iotide_jobs_load((const char *const *)arguments->operands, arguments->operand_count,
                         &options, visit, context, &error) < 0)
        return iotide_report(&error);
    return IOTIDE_EXIT_DONE;
}

int iotide_inputs_one(const struct iotide_arguments *arguments, struct iotide_job **job)
{
    struct iotide_load_options options;
    struct iotide_error error;
    if (!iotide_inputs_choose(arguments, &options))
        return IOTIDE_EXIT_USAGE;
    *job = iotide_job_load_with((const char *const *)arguments->operands, arguments->operand_count,
                                &options, &error);
    return *job ? IOTIDE_EXIT_DONE : iotide_report(&error);
}
