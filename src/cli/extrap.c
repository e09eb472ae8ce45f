/* extrap.c: `iotide convert --to extrap`, and FTIO's `ioparse`: measures each input as one run,
 * and writes the runs as Extra-P's JSON Lines. */
#include "cli/extrap.h"

#include "analysis/runs/tmio_modes.h"
#include "base/output_file.h"
#include "cli/commands.h"
#include "model/failure.h"
#include "output/runs/extrap.h"

enum { POINTS_FOR_A_MODEL = 5, OUTPUT_MODE = 0644 };

struct extrap_export {
    struct iotide_measurements all;
    struct iotide_load_options options;
};

static int measure(void *context, struct iotide_job *job, const char *name,
                   struct iotide_error *error)
{
    struct extrap_export *export = context;
    if (!iotide_job_is_complete(job))
        iotide_say_caveats(name, job);
    struct iotide_job_failure failure;
    if (iotide_job_failure(job, &failure) == 0 && *failure.text)
        iotide_notify("%s: this job failed (%s), and may spoil the models", name, failure.text);
    bool has_modes = strcmp(job->format, "tmio") == 0 && !export->options.merge;
    int result = iotide_measure_job(&export->all, job, name, error);
    iotide_job_free(job);
    return result == 0 && has_modes
               ? iotide_measure_tmio_modes(&export->all, name, &export->options, error)
               : result;
}

static void warn_of_gaps(const struct iotide_measurements *all)
{
    const struct iotide_measurement_series *example = NULL;
    size_t count = 0;
    for (size_t i = all->series.count; i-- > 0;) {
        if (!iotide_series_is_complete(all, i)) {
            example = &all->series.items[i];
            count++;
        }
    }
    if (example)
        iotide_notify(
            "%zu of %zu series are left out, since Extra-P needs each at every point; the "
            "first is %s of %s",
            count, all->series.count, example->metric, example->callpath);
    if (all->points.count < POINTS_FOR_A_MODEL)
        iotide_notify(
            "Extra-P needs %d values of each parameter for a model, and the inputs have %zu",
            POINTS_FOR_A_MODEL, all->points.count);
}

static int take_keys(const struct iotide_arguments *arguments, struct iotide_measurements *all)
{
    static const char *const FOR_ONE_JOB[] = {"include",    "exclude",  "since", "until",
                                              "keep-ranks", "fold",     "meta",  "anonymize",
                                              "key",        "key-file", NULL};
    const char *misplaced = iotide_any_flag(arguments, FOR_ONE_JOB), *key;
    if (misplaced)
        return iotide_usage_error(arguments->command,
                                  "--%s does not go with Extra-P; convert each log with it first",
                                  misplaced);
    for (size_t at = 0; (key = iotide_next_value(arguments, "parameter", &at));) {
        if (all->key_count == IOTIDE_MOST_PARAMETERS)
            return iotide_usage_error(arguments->command, "there can be at most %d parameters",
                                      IOTIDE_MOST_PARAMETERS);

        for (size_t k = 0; k < all->key_count; k++)
            if (strcmp(all->keys[k], key) == 0)
                return iotide_usage_error(arguments->command, "the parameter '%s' is given twice",
                                          key);
        all->keys[all->key_count++] = key;
    }
    if (!all->key_count)
        all->keys[all->key_count++] = "ranks";
    return IOTIDE_EXIT_DONE;
}

static int export_to(const struct iotide_arguments *arguments, const char *path, bool replace)
{
    struct extrap_export export = {0};
    struct iotide_output_file file;
    struct iotide_error error;
    if (take_keys(arguments, &export.all) || !iotide_input_options_read(arguments, &export.options))
        return IOTIDE_EXIT_USAGE;
    int result =
        iotide_jobs_load((const char *const *)arguments->operands, arguments->operand_count,
                         &export.options, measure, &export, &error);
    if (result == 0 &&
        (result = iotide_output_open(&file, path, OUTPUT_MODE, replace, &error)) == 0) {
        iotide_print_extrap(file.stream, &export.all);
        result = iotide_output_commit(&file, &error);
    }
    if (result == 0 && !iotide_flag(arguments, "quiet"))
        warn_of_gaps(&export.all);
    iotide_measurements_free(&export.all);
    return result < 0 ? iotide_report(&error) : IOTIDE_EXIT_DONE;
}

bool iotide_wants_extrap(const struct iotide_arguments *arguments)
{
    const char *output = iotide_value(arguments, "output"), *name = iotide_value(arguments, "to");
    const char *extension = output ? strrchr(output, '.') : NULL;
    return name ? strcmp(name, "extrap") == 0 : extension && strcmp(extension, ".jsonl") == 0;
}

int iotide_convert_to_extrap(const struct iotide_arguments *arguments)
{
    const char *output = iotide_value(arguments, "output");
    return output ? export_to(arguments, output, iotide_flag(arguments, "force"))
                  : iotide_usage_error(arguments->command, "convert needs -o OUTPUT");
}

static int run_as_ioparse(const struct iotide_arguments *arguments)
{
    const char *output = iotide_value(arguments, "output");
    return export_to(arguments, output ? output : "scale.jsonl", true);
}

int iotide_run_as_ioparse(const char *name, char **argv)
{
    static const struct iotide_option OPTIONS[] = {
        {"output", "o", "OUTPUT", "the file to write or replace (scale.jsonl)"},
        IOTIDE_OPTION_PARAMETER,
        IOTIDE_OPTIONS_INPUT,
        {0},
    };
    const struct iotide_command command = {.name = name,
                                           .operands = "INPUT...",
                                           .purpose = "Merge runs into a file for Extra-P",
                                           .details = "This is `iotide convert --to extrap`.\n",
                                           .options = OPTIONS,
                                           .least_operands = 1,
                                           .most_operands = SIZE_MAX,
                                           .is_program = true,
                                           .run = run_as_ioparse};
    return iotide_command_execute(&command, argv);
}
