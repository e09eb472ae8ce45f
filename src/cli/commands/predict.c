/* predict.c: `iotide predict`, and FTIO's `predictor`, which differs only in its defaults:
 * follows a live source (analysis/live/source.h), and prints a prediction whenever it has new
 * I/O. */
#include <math.h>

#include "analysis/live/source.h"
#include "api/options/period_options.h"
#include "cli/commands.h"
#include "cli/wait.h"
#include "output/period/prediction.h"

/* Ranks report one burst in separate messages, so predictions are debounced: one is made after
 * LULL_S without new data, or LONGEST_WAIT_S after the first new data. */
static const double LULL_S = 0.03, LONGEST_WAIT_S = 1;

struct session {
    struct iotide_feed_options options;
    struct iotide_view view;
    struct iotide_predictor predictor;
    struct iotide_prediction latest;
    double interval_s;
    bool verbose, once;
};

static void say_skipped(const struct iotide_error *error)
{
    iotide_say("%s (passed over)", error->message);
}

static int predict(struct session *session, struct iotide_feed *feed, struct iotide_error *error)
{
    struct iotide_prediction *prediction = &session->latest;
    iotide_prediction_free(prediction);
    if (iotide_predict(&session->predictor, feed->traffic->signals, prediction, error) < 0)
        return -1;
    struct iotide_period_report report = {feed->name,           feed->job,
                                          feed->traffic,        &session->options.period,
                                          &prediction->periods, session->verbose};
    if (feed->answer)
        feed->answer(feed, &prediction->periods.of[prediction->periods.chosen]);
    if (session->view.form == IOTIDE_VIEW_JSON) {
        iotide_print_prediction_json(stdout, prediction, &report);
    } else {
        iotide_print_prediction_text(&session->view.screen, prediction, &report);
        if (session->verbose && iotide_print_period_text(&session->view.screen, &report) < 0)
            return iotide_fail_memory(error);
        if (session->verbose)
            iotide_print_odds(&session->view.screen, &prediction->odds);
    }
    return fflush(stdout) == 0 ? 0 : iotide_fail_errno(error, "standard output", "write");
}

static int follow(struct session *session, struct iotide_feed *feed, struct iotide_error *error)
{
    /* The wait is at least as long as the last prediction took, to leave time for reading. */
    double due_s = INFINITY, cost_s = 0;
    for (bool stopping = false;;) {
        int fresh = feed->update(feed, error);
        if (fresh < 0)
            return -1;
        if (fresh)
            due_s = fmin(due_s, iotide_now_s() + fmax(LONGEST_WAIT_S, cost_s));
        bool caught_up = !feed->has_more && (session->once || feed->ended);
        bool waits = !stopping && !caught_up && feed->fd >= 0 && (fresh || feed->has_more) &&
                     (session->once || iotide_now_s() < due_s);
        if (due_s < INFINITY && !waits) {
            double start_s = iotide_now_s();
            if (predict(session, feed, error) < 0)
                return -1;
            cost_s = iotide_now_s() - start_s;
            due_s = INFINITY;
        }
        if (stopping || feed->ended || (caught_up && session->latest.number > 0))
            return 0;
        double idle_s = feed->needs_polling ? session->interval_s : INFINITY;
        stopping = !iotide_wait(feed->fd, feed->has_more ? 0 : due_s < INFINITY ? LULL_S : idle_s);
    }
}

static bool read_adaptation(const struct iotide_arguments *arguments, bool as_ftio,
                            struct session *session)
{
#define ADAPTATION_NAME(identifier, name) name,
    static const char *const NAMES[] = {IOTIDE_ADAPTATIONS(ADAPTATION_NAME) NULL};
    int adaptation = iotide_flag(arguments, "window-adaptation") ? IOTIDE_ADAPT_HITS
                     : as_ftio                                   ? IOTIDE_ADAPT_NONE
                                                                 : IOTIDE_ADAPT_AUTO;
    int64_t hits = 3;
    if (!iotide_value_choice(arguments, "window-adaptation", NAMES, &adaptation) ||
        !iotide_value_int(arguments, "hits", 1, 1000, &hits))
        return false;
    session->predictor = iotide_predictor_new(&session->options.period, adaptation, hits);
    return true;
}

static bool read_endpoint(const struct iotide_arguments *arguments,
                          struct iotide_endpoint *endpoint)
{
    static const char *const SOURCES[] = {"direct", "tmio", NULL};
    const char *address = iotide_value(arguments, "zmq-address");
    int source;
    *endpoint = (struct iotide_endpoint){address ? address : "127.0.0.1", 5555, 0};
    return iotide_value_choice(arguments, "zmq-source", SOURCES, &source) &&
           iotide_value_int(arguments, "zmq-port", 0, UINT16_MAX, &endpoint->port) &&
           iotide_value_int(arguments, "zmq-port-reply", 1, UINT16_MAX, &endpoint->reply_port);
}

static bool listens(const struct iotide_arguments *arguments)
{
    for (size_t i = 0; i < arguments->options.count; i++)
        if (strncmp(arguments->options.items[i].option->name, "zmq", 3) == 0)
            return true;
    return false;
}

static struct iotide_feed *open_feed(const struct iotide_arguments *arguments,
                                     const struct iotide_endpoint *endpoint,
                                     const struct iotide_feed_options *options,
                                     struct iotide_error *error)
{
    if (listens(arguments))
        return iotide_feed_of_messages(endpoint, options, error);
    if (arguments->operand_count == 0)
        return iotide_feed_of_running_job(iotide_value(arguments, "job"), options, error);
    if (arguments->operand_count == 1 &&
        iotide_is_read_whole(arguments->operands[0], &options->inputs))
        return iotide_feed_of_job(arguments->operands[0], options, error);
    return iotide_feed_of_files(arguments->operands, arguments->operand_count, options, error);
}

static int run(const struct iotide_arguments *arguments)
{
    bool as_ftio = arguments->command->is_program;
    struct session session = {.options = {.warn = iotide_say, .on_bad_record = say_skipped},
                              .verbose = iotide_flag(arguments, "verbose"),
                              .once = iotide_flag(arguments, "once")};
    struct iotide_endpoint endpoint;
    if (!iotide_view_choose(arguments, stdout, &session.view) ||
        !iotide_period_options_read(arguments, as_ftio, &session.options.period) ||
        !iotide_period_inputs_read(arguments, as_ftio, &session.options.inputs) ||
        !read_adaptation(arguments, as_ftio, &session) || !read_endpoint(arguments, &endpoint) ||
        !iotide_value_interval(arguments, &session.interval_s))
        return IOTIDE_EXIT_USAGE;
    if (listens(arguments) + iotide_flag(arguments, "job") + (arguments->operand_count > 0) > 1)
        return iotide_usage_error(arguments->command, "give only one of INPUT, --job and --zmq");
    iotide_catch_stop_signals();
    struct iotide_error error;
    struct iotide_feed *feed = open_feed(arguments, &endpoint, &session.options, &error);
    int result = feed ? follow(&session, feed, &error) : -1;
    if (result == 0 && session.view.form == IOTIDE_VIEW_TEXT && session.latest.number > 1)
        iotide_print_odds(&session.view.screen, &session.latest.odds);
    if (feed)
        feed->close(feed);
    iotide_prediction_free(&session.latest);
    iotide_predictor_free(&session.predictor);
    return result < 0 ? iotide_report(&error) : IOTIDE_EXIT_DONE;
}

static const struct iotide_option OPTIONS[] = {
    {"json", NULL, NULL, "print a line of JSON for each prediction"},
    {"job", "j", "ID",
     "the running job to follow, by its number in `iotide watch` or its batch id"},
    {"window-adaptation", "w", "[auto|none|frequency_hits|data|adwin|cusum|ph]",
     "how the window follows a change (auto); alone it means frequency_hits"},
    {"hits|frequency-hits", "hi|fh", "N", "predictions before frequency_hits or data moves it (3)"},
    {"interval", NULL, "SECONDS", "between looks at a job, or at a file on another node (1)"},
    {"once", NULL, NULL, "stop after one prediction, made from all that there is"},
    {"zmq", NULL, NULL, "take messages in FTIO's ZeroMQ protocol"},
    {"zmq-address", NULL, "ADDRESS", "where to listen (127.0.0.1); * is every interface"},
    {"zmq-port", NULL, "PORT", "on which port (5555); 0 is any free one"},
    {"zmq-port-reply", NULL, "PORT", "send each frequency and confidence to this port"},
    {"zmq-source", NULL, "KIND", "direct or tmio; not needed, as a message's content tells"},
    {"debounce", NULL, NULL, "accepted for FTIO's sake; predictions never overlap"},
    IOTIDE_OPTION_COLOR,
    IOTIDE_OPTIONS_PERIOD,
    {"engine|render", "e|r", "WORD", "likewise"},
    IOTIDE_OPTIONS_INPUT,
    {0},
};

const struct iotide_command iotide_command_predict = {
    .name = "predict",
    .operands = "[INPUT...]",
    .purpose = "Follow a running job or a growing trace, and predict its next burst",
    .details = "With no INPUT it follows your running job on this node. An INPUT is a trace that\n"
               "is appended to, - for standard input, or a log that is saved again and again.\n"
               "It prints a line whenever there is new I/O, until the job ends or you stop it.\n",
    .examples = "  iotide predict\n"
                "  iotide predict 8.jsonl --json\n"
                "  iotide predict --zmq --zmq-port-reply 5556\n",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .run = run,
};

int iotide_run_as_predictor(const char *name, char **words)
{
    struct iotide_command command = iotide_command_predict;
    command.name = name;
    command.details = "This is `iotide predict` with FTIO's defaults, in place of those below:\n"
                      "-m write_sync -f 10 -tr dft -o z-score -x DXT_MPIIO -w none\n";
    command.examples = "  predictor 8.jsonl -e no -w frequency_hits\n";
    command.is_program = true;

    return iotide_command_execute(&command, words);
}
