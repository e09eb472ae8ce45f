/* period.c: `iotide period`, and `ftio`, which differs only in its defaults: finds periodic I/O
 * in each input, and optionally plots it. */
#include "output/period/period.h"

#include <stdlib.h>

#include "api/options/period_options.h"
#include "cli/commands.h"
#include "cli/report/output.h"

enum { MOST_PLOTTED = 100 };

/* One input's periods. Printing is deferred until it is known whether another input follows,
 * because JSON output is an object for one input and an array for several. */
struct answer {
    char *name;
    struct iotide_job *job;
    struct iotide_traffic traffic;
    struct iotide_periods periods;
};

struct session {
    struct iotide_period_options options;
    struct iotide_view view;
    struct iotide_json json;
    bool verbose;
    size_t printed;
    struct answer waiting;
    struct iotide_doc *plot; /* NULL if none is wanted */
};

static void free_answer(struct answer *answer)
{
    iotide_periods_free(&answer->periods);
    iotide_job_free(answer->job);
    free(answer->name);
    *answer = (struct answer){0};
}

static int print_waiting(struct session *session, bool more_follow)
{
    struct answer *answer = &session->waiting;
    struct iotide_period_report report = {answer->name,      answer->job,      &answer->traffic,
                                          &session->options, &answer->periods, session->verbose};
    int status = 0;
    if (session->view.form == IOTIDE_VIEW_TEXT) {
        if (session->printed > 0)
            putchar('\n');
        status = iotide_print_period_text(&session->view.screen, &report);
    } else {
        if (session->printed == 0 && more_follow)
            iotide_json_array(&session->json, NULL);
        iotide_json_period_report(&session->json, &report);
        if (session->printed > 0 && !more_follow)
            iotide_json_end(&session->json);
    }
    fflush(stdout);
    if (session->view.form == IOTIDE_VIEW_TEXT || !iotide_job_is_complete(answer->job))
        iotide_say_caveats(answer->name, answer->job);
    session->printed++;
    free_answer(answer);
    return status;
}

static int analyse(const struct iotide_period_options *options, struct answer *answer,
                   struct iotide_error *error)
{
    struct iotide_error cause;
    int status =
        iotide_periods_of(answer->job, options, &answer->traffic, &answer->periods, &cause);
    if (status != 0)
        iotide_error_set_about(error, answer->name, &cause);
    return status;
}

/* Builds the signals again, because iotide_periods_of() frees their intervals. */
static int plot(const struct session *session, const struct answer *answer,
                struct iotide_error *error)
{
    const struct iotide_periods *periods = &answer->periods;
    struct iotide_traffic traffic;
    size_t number = session->printed + (session->waiting.job != NULL) + 1;
    if (number > MOST_PLOTTED)
        return iotide_fail(error, "%s: a plot holds at most %d inputs", answer->name, MOST_PLOTTED);
    int status = iotide_traffic_of(answer->job, &session->options, &traffic, error);
    iotide_doc_section(session->plot, iotide_doc_format(session->plot, "input%zu", number),
                       *basename(answer->name) ? basename(answer->name) : answer->name);
    for (size_t i = 0; status == 0 && i < IOTIDE_DIRECTION_COUNT; i++) {
        enum iotide_activity direction = i ^ periods->chosen;
        const struct iotide_period *period = &periods->of[direction];
        struct iotide_period_view view;
        if (i > 0 && !(periods->examined[direction] && period->bytes > 0))
            continue;
        if (iotide_period_view_of(&traffic.signals[direction], period, &session->options, &view) <
            0)
            status = iotide_fail_memory(error);
        else
            iotide_doc_period(session->plot, direction, period, &view, traffic.is_relative);
        iotide_period_view_free(&view);
    }
    iotide_traffic_free(&traffic);
    return status;
}

/* Leaves `path` empty if no plot is wanted. Returns the exit status. */
static int choose_plot(const struct iotide_arguments *arguments, char path[PATH_MAX])
{
    const char *given = iotide_value(arguments, "plot"), *extension;
    struct iotide_error error;
    if (!iotide_engine_choose(arguments, &extension) ||
        (given && !iotide_report_name_is_good(arguments, given)))
        return IOTIDE_EXIT_USAGE;
    *path = '\0';
    if (given && snprintf(path, PATH_MAX, "%s", given) >= PATH_MAX)
        return iotide_usage_error(arguments->command, "the path of --plot is too long");
    if (!given && extension && *extension)
        iotide_name_after(arguments->operands[0],
                          iotide_doc_is_pdf(extension) ? "-period.pdf" : "-period.html", path);
    return *path && iotide_doc_check_path(path, iotide_flag(arguments, "force"), &error) < 0
               ? iotide_report(&error)
               : IOTIDE_EXIT_DONE;
}

static int take_job(void *context, struct iotide_job *job, const char *name,
                    struct iotide_error *error)
{
    struct session *session = context;
    struct answer answer = {.name = strdup(name), .job = job};
    int status =
        answer.name ? analyse(&session->options, &answer, error) : iotide_fail_memory(error);
    if (status == 0 && session->plot)
        status = plot(session, &answer, error);
    if (status == 0 && session->waiting.job && print_waiting(session, true) < 0)
        status = iotide_fail_memory(error);
    if (status == 0)
        session->waiting = answer;
    else
        free_answer(&answer);
    return status;
}

static int run(const struct iotide_arguments *arguments)
{
    bool as_ftio = arguments->command->is_program;
    struct session session = {.json = {.out = stdout},
                              .verbose = iotide_flag(arguments, "verbose")};
    struct iotide_load_options inputs;
    if (!iotide_view_choose(arguments, stdout, &session.view) ||
        !iotide_period_options_read(arguments, as_ftio, &session.options) ||
        !iotide_period_inputs_read(arguments, as_ftio, &inputs))
        return IOTIDE_EXIT_USAGE;
    struct iotide_error error;
    char plot_path[PATH_MAX];
    int status = choose_plot(arguments, plot_path);
    if (status != IOTIDE_EXIT_DONE)
        return status;
    if (*plot_path && !(session.plot = iotide_doc_new("Periodic I/O", NULL)))
        return iotide_report_memory();
    status = iotide_jobs_load((const char *const *)arguments->operands, arguments->operand_count,
                              &inputs, take_job, &session, &error);
    if (session.waiting.job && print_waiting(&session, false) < 0)
        status = iotide_fail_memory(&error);
    if (status == 0 && session.plot)
        status = iotide_deliver(session.plot, plot_path, &error);
    else
        iotide_doc_free(session.plot);
    return status < 0 ? iotide_report(&error) : IOTIDE_EXIT_DONE;
}

static const struct iotide_option OPTIONS[] = {
    IOTIDE_OPTION_JSON,
    IOTIDE_OPTION_COLOR,
    {"plot", NULL, "FILE", "also draw the signal, its spectrum and more, as .html or .pdf"},
    {"force", NULL, NULL, "replace that FILE even if it is not an earlier report"},
    IOTIDE_OPTIONS_ENGINE,
    IOTIDE_OPTIONS_PERIOD,
    {"window-adaptation", "w", "[frequency_hits|data|adwin|cusum|ph]", "for predict; no effect"},
    {"hits|frequency-hits", "hi|fh", "N", "likewise"},
    IOTIDE_OPTIONS_INPUT,
    {0},
};

const struct iotide_command iotide_command_period = {
    .name = "period",
    .operands = "INPUT...",
    .purpose = "Find I/O that repeats, such as checkpoints",
    .details = "An INPUT is a log, a trace in any format that iotide reads, a folder of them,\n"
               "or - for standard input. No option is needed: reads and writes are searched at\n"
               "every time scale. FTIO's methods are there on request, under its flags.\n",
    .examples = "  iotide period run.iotide\n"
                "  iotide period job.darshan --json | jq .period_s\n"
                "  iotide period io.csv --column time=ts --column bytes=size --time-unit ms\n"
                "  iotide period 8.jsonl -m write_sync -o z-score -f 10 -c\n",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};

int iotide_run_as_ftio(const char *name, char **words)
{
    struct iotide_command command = iotide_command_period;
    command.name = name;
    command.details = "This is `iotide period` with FTIO's defaults, in place of those below:\n"
                      "-m write_sync -f 10 -tr dft -o z-score -x DXT_MPIIO\n";
    command.examples = "  ftio 8.jsonl -e no\n";
    command.is_program = true;

    return iotide_command_execute(&command, words);
}
