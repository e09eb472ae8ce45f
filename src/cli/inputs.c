/* inputs.c: loads, filters and merges a command's operands; see inputs.h. */
#include "cli/inputs.h"

#include <stdlib.h>

#include "base/glob.h"
#include "cli/message.h"

int iotide_inputs_each(const struct iotide_arguments *arguments, iotide_job_visitor *visit,
                       void *context)
{
    struct iotide_load_options options;
    struct iotide_error error;
    if (!iotide_input_options_read(arguments, &options))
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
    if (!iotide_input_options_read(arguments, &options))
        return IOTIDE_EXIT_USAGE;
    *job = iotide_job_load_with((const char *const *)arguments->operands, arguments->operand_count,
                                &options, &error);
    return *job ? IOTIDE_EXIT_DONE : iotide_report(&error);
}

struct input_selection {
    struct iotide_filter filter;
    struct iotide_merger *merger;
    struct iotide_job *only; /* a single unfiltered job bypasses the merger */
    bool is_merging;
};

int iotide_take_paths(const struct iotide_arguments *arguments, struct iotide_filter *filter)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const struct iotide_given *given = &arguments->options.items[i];
        bool includes = strcmp(given->option->name, "include") == 0;
        if (!includes && strcmp(given->option->name, "exclude") != 0)
            continue;
        const char *fault = iotide_glob_error(given->value);
        if (fault)
            return iotide_usage_error(arguments->command, "--%s '%s': %s", given->option->name,
                                      given->value, fault);
        int added = includes ? iotide_append(&filter->included, given->value)
                             : iotide_append(&filter->excluded, given->value);
        if (added < 0)
            return iotide_report_memory();
    }
    return IOTIDE_EXIT_DONE;
}

static int take_filter(const struct iotide_arguments *arguments, struct iotide_filter *filter)
{
    if (!iotide_value_seconds(arguments, "since", &filter->since_s) ||
        !iotide_value_seconds(arguments, "until", &filter->until_s))
        return IOTIDE_EXIT_USAGE;
    if (filter->until_s < filter->since_s)
        return iotide_usage_error(arguments->command, "--until is before --since");
    return iotide_take_paths(arguments, filter);
}

static int take_job(void *context, struct iotide_job *job, const char *name,
                    struct iotide_error *error)
{
    struct input_selection *selection = context;
    struct iotide_job *first = selection->only;
    (void)name;
    if (!selection->is_merging && !first) {
        selection->only = job;
        return 0;
    }
    selection->only = NULL;
    selection->is_merging = true;
    if (first && iotide_merger_add(selection->merger, first, error) < 0) {
        iotide_job_free(job);
        return -1;
    }
    return iotide_merger_add(selection->merger, job, error);
}

static int load(const struct iotide_arguments *arguments, struct input_selection *selection,
                bool describe_trace)
{
    const struct iotide_filter *filter = &selection->filter;
    struct iotide_error error;
    selection->is_merging = iotide_filter_has_paths(filter) || iotide_filter_has_window(filter);
    if (!(selection->merger = iotide_merger_new(filter, iotide_flag(arguments, "keep-ranks"))))
        return iotide_report_memory();
    int status = iotide_inputs_each(arguments, take_job, selection);
    if (status != IOTIDE_EXIT_DONE)
        return status;
    if (!selection->only && !(selection->only = iotide_merger_finish(selection->merger, &error)))
        return iotide_report(&error);
    if (iotide_filter_has_paths(filter) && !selection->only->objects.count)
        return iotide_report_failure("%s: --include and --exclude leave no file",
                                     arguments->operands[0]);
    if (describe_trace && iotide_trace_describe(&selection->only->trace, &error) < 0)
        return iotide_report(&error);
    return IOTIDE_EXIT_DONE;
}

int iotide_load_selection(const struct iotide_arguments *arguments, bool describe_trace,
                          struct iotide_job **job)
{
    struct input_selection selection = {.filter = IOTIDE_NO_FILTER};
    int status = take_filter(arguments, &selection.filter);
    if (status == IOTIDE_EXIT_DONE)
        status = load(arguments, &selection, describe_trace);
    *job = status == IOTIDE_EXIT_DONE ? selection.only : NULL;
    if (!*job)
        iotide_job_free(selection.only);
    iotide_merger_free(selection.merger);
    free(selection.filter.included.items);
    free(selection.filter.excluded.items);
    return status;
}
