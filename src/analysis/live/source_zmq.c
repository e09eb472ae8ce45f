/* source_zmq.c: receives transfers by FTIO's ZeroMQ protocol, and optionally replies with each
 * prediction. libzmq is loaded with dlopen(), because linking it and its twenty dependencies
 * would slow the start of every command. */
#include "analysis/live/signal_builder.h"
#include "base/on_demand.h"

#ifdef IOTIDE_HAVE_ZMQ
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <zmq.h>

#include "formats/stream/tail.h"

/* clang-format off */
#define ZMQ_FUNCTIONS(X)                                                                     \
    X(ctx_new) X(ctx_term) X(socket) X(close) X(bind) X(connect) X(setsockopt) X(getsockopt) \
    X(send) X(msg_init) X(msg_recv) X(msg_data) X(msg_size) X(msg_close) X(strerror)
/* clang-format on */
#define DECLARE_FUNCTION(name) __typeof__(zmq_##name) *(name);
#define FUNCTION_PLACE(name) {"zmq_" #name, (void **)&zmq.name},

static struct {
    ZMQ_FUNCTIONS(DECLARE_FUNCTION)
} zmq;

enum { MOST_AT_ONCE = 4096, LINGER_MS = 1000 };

struct zmq_source {
    struct iotide_live_source source;
    struct iotide_signal_builder builder;
    void *context, *pull, *replies;
    uint64_t count;
    char endpoint[256];
};

static int load_library(struct iotide_error *error)
{
    const struct iotide_function_place functions[] = {ZMQ_FUNCTIONS(FUNCTION_PLACE)};
    const char *fault = iotide_load_on_demand("libzmq.so.5", functions, IOTIDE_COUNT_OF(functions));
    return fault ? iotide_fail(error, "--zmq needs libzmq5: %s", fault) : 0;
}

/* Returns 1 for a valid message, 0 for a malformed one, whose transfers are all dropped, or -1. */
static int take_message(struct zmq_source *messages, zmq_msg_t *message, struct iotide_error *error)
{
    char name[48];
    snprintf(name, sizeof name, "message %" PRIu64, ++messages->count);
    struct iotide_sink *sink = messages->builder.sink;
    if (iotide_parse_message(sink, name, zmq.msg_data(message), zmq.msg_size(message), error) == 0)
        return iotide_signal_builder_drain(&messages->builder, &messages->source, error) < 0 ? -1
                                                                                             : 1;
    iotide_sink_drop(sink);
    messages->builder.options->on_bad_record(error);
    return 0;
}

static int update(struct iotide_live_source *source, struct iotide_error *error)
{
    struct zmq_source *messages = (struct zmq_source *)source;
    zmq_msg_t message;
    zmq.msg_init(&message);
    int taken = 0, result = 0;
    for (; taken < MOST_AT_ONCE && result >= 0; taken++) {
        if (zmq.msg_recv(&message, messages->pull, ZMQ_DONTWAIT) < 0)
            break;
        int outcome = take_message(messages, &message, error);
        result = outcome ? outcome : result;
    }
    zmq.msg_close(&message);
    source->has_more = taken == MOST_AT_ONCE;
    return result;
}

static void send_reply(struct iotide_live_source *source, const struct iotide_period *period)
{
    struct zmq_source *messages = (struct zmq_source *)source;
    bool repeats = period->verdict == IOTIDE_VERDICT_PERIODIC;
    double reply[2] = {repeats ? 1 / period->main.period_s : 0,
                       repeats ? period->main.confidence : 0};
    if (messages->replies && zmq.send(messages->replies, reply, sizeof reply, ZMQ_DONTWAIT) < 0)
        messages->builder.options->warn("cannot reply: %s", zmq.strerror(errno));
}

static void close_messages(struct iotide_live_source *source)
{
    struct zmq_source *messages = (struct zmq_source *)source;
    if (messages->pull)
        zmq.close(messages->pull);
    if (messages->replies)
        zmq.close(messages->replies);
    if (messages->context)
        zmq.ctx_term(messages->context);
    iotide_signal_builder_close(&messages->builder);
    free(messages);
}

static void *open_socket(struct zmq_source *messages, int type, const char *address, int64_t port,
                         struct iotide_error *error)
{
    const int linger_ms = LINGER_MS, unlimited = 0, is_ipv6 = strchr(address, ':') != NULL;
    char endpoint[256];
    bool brackets = is_ipv6 && *address != '[';
    snprintf(endpoint, sizeof endpoint, "tcp://%s%s%s:%" PRId64, brackets ? "[" : "", address,
             brackets ? "]" : "", port);
    void *socket = zmq.socket(messages->context, type);
    if (socket && zmq.setsockopt(socket, ZMQ_LINGER, &linger_ms, sizeof linger_ms) == 0 &&
        zmq.setsockopt(socket, ZMQ_SNDHWM, &unlimited, sizeof unlimited) == 0 &&
        zmq.setsockopt(socket, ZMQ_IPV6, &is_ipv6, sizeof is_ipv6) == 0 &&
        (type == ZMQ_PULL ? zmq.bind : zmq.connect)(socket, endpoint) == 0)
        return socket;
    iotide_error_set(error, "%s: cannot %s: %s", endpoint, type == ZMQ_PULL ? "listen" : "connect",
                     zmq.strerror(errno));
    if (socket)
        zmq.close(socket);
    return NULL;
}

static int open_sockets(struct zmq_source *messages, const struct iotide_endpoint *endpoint,
                        struct iotide_error *error)
{
    const char *loopback = "127.0.0.1";
    const char *address =
        strcmp(endpoint->address, "localhost") == 0 ? loopback : endpoint->address;
    bool is_everywhere = strcmp(address, "*") == 0 || strcmp(address, "0.0.0.0") == 0;
    if (!(messages->context = zmq.ctx_new()))
        return iotide_fail_errno(error, "ZeroMQ", "start");
    if (!(messages->pull = open_socket(messages, ZMQ_PULL, address, endpoint->port, error)))
        return -1;
    if (endpoint->reply_port &&
        !(messages->replies = open_socket(messages, ZMQ_PUSH, is_everywhere ? loopback : address,
                                          endpoint->reply_port, error)))
        return -1;
    size_t fd_size = sizeof messages->source.fd, name_size = sizeof messages->endpoint;
    zmq.getsockopt(messages->pull, ZMQ_FD, &messages->source.fd, &fd_size);
    zmq.getsockopt(messages->pull, ZMQ_LAST_ENDPOINT, messages->endpoint, &name_size);
    messages->builder.options->warn("listening on %s", messages->endpoint);
    return 0;
}

struct iotide_live_source *iotide_follow_zmq(const struct iotide_endpoint *endpoint,
                                             const struct iotide_live_options *options,
                                             struct iotide_error *error)
{
    if (load_library(error) < 0)
        return NULL;
    struct zmq_source *messages = calloc(1, sizeof *messages);
    if (!messages) {
        iotide_error_set(error, "out of memory");
        return NULL;
    }
    messages->source = (struct iotide_live_source){.update = update,
                                                   .send_reply = send_reply,
                                                   .close = close_messages,
                                                   .name = messages->endpoint};
    if (iotide_signal_builder_open(&messages->builder, options, error) == 0 &&
        open_sockets(messages, endpoint, error) == 0)
        return &messages->source;
    close_messages(&messages->source);
    return NULL;
}

#else

struct iotide_live_source *iotide_follow_zmq(const struct iotide_endpoint *endpoint,
                                             const struct iotide_live_options *options,
                                             struct iotide_error *error)
{
    (void)endpoint, (void)options;
    iotide_error_set(error, "--zmq needs a build with libzmq3-dev");
    return NULL;
}

#endif
