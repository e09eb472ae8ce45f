/* curl_transfer.c: counts one transfer under REMOTE_HTTP or REMOTE_HDFS, from what
 * curl_easy_getinfo() reports afterwards. Not async-signal-safe, since it calls libcurl.
 */
#include <strings.h>

#include "recorder/wrap/http/curl.h"
#include "recorder/wrap/library/library_call.h"
#include "schema/own_counters.h"

enum {
    INFO_URL = 0x100001,
    INFO_METHOD = 0x10003a,
    INFO_STATUS = 0x200002,
    INFO_REDIRECTS = 0x200014,
    INFO_CONNECTIONS = 0x20001a,
    INFO_UPLOADED = 0x600007,
    INFO_DOWNLOADED = 0x600008,
    INFO_TOTAL_TIME = 0x600032,
    INFO_LOOKUP_TIME = 0x600033,
    INFO_CONNECT_TIME = 0x600034,
    INFO_HANDSHAKE_TIME = 0x600038,
    CODE_BAD_URL = 3,
    STATUS_PARTIAL = 206,
    NS_PER_US = 1000,
};

struct curl_outcome {
    enum iotide_kind kind;
    int error;
    long status;
    uint64_t bodies[2], transferred;
};

/* Returns a number or a pointer from curl_easy_getinfo(); 0 if this version lacks the item. */
static int64_t get_info(struct iotide_library *library, void *easy, int item)
{
    if (!library->state)
        library->state = iotide_library_symbol(library, "curl_easy_getinfo");
    int (*get)(void *, int, ...) = (int (*)(void *, int, ...))(uintptr_t)library->state;
    int64_t value = 0;
    return get && get(easy, item, &value) == 0 && value > 0 ? value : 0;
}

static void choose_range(struct iotide_curl_handle *state)
{
    state->asks_for_range = state->resume_from > 0 || state->has_range;
    state->asked =
        state->resume_from > 0 ? (struct iotide_byte_range){state->resume_from, -1} : state->range;
    for (const struct iotide_curl_list *header = state->headers; header; header = header->next) {
        const char *bytes = header->text && strncasecmp(header->text, "Range:", 6) == 0
                                ? strchr(header->text, '=')
                                : NULL;
        if (bytes) {
            state->asks_for_range = true;
            state->asked = iotide_http_range(bytes + 1);
        }
    }
}

void iotide_curl_begin(struct iotide_library *library, void *easy, struct iotide_curl_handle *state)
{
    if (!state->has_url)
        iotide_http_target("unknown", &state->target);
    if (state->target.layer == IOTIDE_LAYER_COUNT)
        return;
    choose_range(state);
    state->time_before = get_info(library, easy, INFO_TOTAL_TIME);
    iotide_pending_begin(&state->pending, state->target.layer,
                         iotide_object_named(state->target.name));
}

static int errno_of(int code, long status)
{
    enum { NO_HOST = 6, REFUSED = 7, UNWANTED = 23, TOO_SLOW = 28, ABORTED = 42 };
    if (status >= 400 || !code)
        return iotide_http_errno(status);
    switch (code) {
    case IOTIDE_CURL_UNFINISHED: /* a reader may remove the handle once it has enough */
        return status ? 0 : ECANCELED;
    case NO_HOST:
        return EHOSTUNREACH;
    case REFUSED:
        return ECONNREFUSED;
    case TOO_SLOW:
        return ETIMEDOUT;
    case UNWANTED:
    case ABORTED:
        return ECANCELED;
    default:
        return EIO;
    }
}

static struct curl_outcome outcome_of(struct iotide_library *library, void *easy,
                                      const struct iotide_curl_handle *state, int code)
{
    struct curl_outcome outcome = {.kind = state->target.kind,
                                   .status = get_info(library, easy, INFO_STATUS),
                                   .bodies = {(uint64_t)get_info(library, easy, INFO_DOWNLOADED),
                                              (uint64_t)get_info(library, easy, INFO_UPLOADED)}};
    const char *method = (const char *)get_info(library, easy, INFO_METHOD);
    if (!method) /* before 7.72 */
        method = state->has_no_body ? "HEAD" : outcome.bodies[IOTIDE_KIND_WRITE] ? "POST" : "GET";
    if (outcome.kind == IOTIDE_KIND_COUNT)
        outcome.kind = iotide_http_kind(method, outcome.bodies[IOTIDE_KIND_READ],
                                        outcome.bodies[IOTIDE_KIND_WRITE]);
    outcome.error = errno_of(code, outcome.status);
    if (outcome.status / 100 == 3 && iotide_kind_moves_data(outcome.kind))
        outcome.kind = IOTIDE_KIND_OPEN; /* a redirect or "not modified" carries no data */
    if (iotide_kind_moves_data(outcome.kind) && outcome.status < 300)
        outcome.transferred = outcome.bodies[outcome.kind];
    return outcome;
}

/* A server may ignore a range request and send the entire object. */
static struct iotide_byte_range range_of(const struct iotide_curl_handle *state,
                                         const struct curl_outcome *outcome)
{
    if (outcome->kind != IOTIDE_KIND_READ)
        return (struct iotide_byte_range){-1, -1};
    if (state->target.layer == IOTIDE_LAYER_REMOTE_HDFS)
        return state->target.range;
    if (outcome->status == STATUS_PARTIAL || outcome->error)
        return state->asks_for_range ? state->asked : (struct iotide_byte_range){-1, -1};
    return (struct iotide_byte_range){0, -1};
}

/* A retry is the same request, on any handle, after a failure that may be transient. Failures are
 * kept in a lock-free, direct-mapped table of hashes, with sequentially consistent loads and
 * stores. A collision or a race can only miscount retries. */
static bool is_retry(const struct iotide_call *call, const struct iotide_curl_handle *state,
                     const struct curl_outcome *outcome)
{
    static _Atomic uint64_t failures[256];
    int64_t offset = state->asks_for_range ? state->asked.offset : state->target.range.offset;
    uint64_t request = iotide_hash_word((uint64_t)call->file << 8 | outcome->kind) ^
                       iotide_hash_word((uint64_t)offset);
    _Atomic uint64_t *entry = &failures[request % IOTIDE_COUNT_OF(failures)];
    bool was_failure = *entry == request;
    bool is_transient = outcome->error && outcome->error != ENOENT && outcome->error != ECANCELED;
    if (is_transient || was_failure)
        *entry = is_transient ? request : 0;
    return was_failure;
}

static void count_exchange(struct iotide_library *library, void *easy, uint64_t *counters,
                           const struct curl_outcome *outcome)
{
    int64_t connections = get_info(library, easy, INFO_CONNECTIONS);
    if (connections) {
        int64_t lookup = get_info(library, easy, INFO_LOOKUP_TIME);
        int64_t ready = get_info(library, easy, INFO_HANDSHAKE_TIME);
        ready = ready ? ready : get_info(library, easy, INFO_CONNECT_TIME);
        counters[IOTIDE_REMOTE_CONNECTIONS] += (uint64_t)connections;
        counters[IOTIDE_REMOTE_F_LOOKUP_TIME] += (uint64_t)lookup * NS_PER_US;
        counters[IOTIDE_REMOTE_F_CONNECT_TIME] +=
            ready > lookup ? (uint64_t)(ready - lookup) * NS_PER_US : 0;
    }
    counters[IOTIDE_REMOTE_REDIRECTS] += (uint64_t)get_info(library, easy, INFO_REDIRECTS);
    if (outcome->status >= 200 && outcome->status < 600)
        counters[IOTIDE_REMOTE_STATUS_2XX + outcome->status / 100 - 2]++;
    counters[IOTIDE_REMOTE_OTHER_BODY_BYTES] +=
        outcome->bodies[0] + outcome->bodies[1] - outcome->transferred;
}

void iotide_curl_end(struct iotide_library *library, void *easy, struct iotide_curl_handle *state,
                     int code)
{
    const char *url = state->has_url ? NULL : (const char *)get_info(library, easy, INFO_URL);
    if (url)
        iotide_http_target(url, &state->target);
    bool never_started = code == IOTIDE_CURL_UNFINISHED &&
                         get_info(library, easy, INFO_TOTAL_TIME) == state->time_before;
    /* A malformed URL is not recorded, since a password could be anywhere in it. */
    if (never_started || code == CODE_BAD_URL || state->target.layer == IOTIDE_LAYER_COUNT) {
        iotide_pending_cancel(&state->pending);
        return;
    }
    struct curl_outcome outcome = outcome_of(library, easy, state, code);
    iotide_ref file = url ? iotide_object_named(state->target.name) : state->pending.file;
    struct iotide_call call;
    if (!iotide_pending_stop(&state->pending, &call))
        return;
    call.file = file;
    call.layer = state->target.layer;
    struct iotide_byte_range range = range_of(state, &outcome);
    if (file > IOTIDE_FILE_OTHER) {
        if (iotide_kind_moves_data(outcome.kind))
            iotide_pending_count(
                &call, &(struct iotide_transfer){outcome.kind, outcome.error, range.offset,
                                                 range.length < 0 ? outcome.transferred
                                                                  : (uint64_t)range.length,
                                                 outcome.transferred, 0});
        else
            iotide_count_call(&call, outcome.kind, outcome.error);
        uint64_t *counters = iotide_own_counters(
            &call, iotide_record(call.recorder, call.slot, file, call.layer), IOTIDE_REMOTE_COUNT);
        count_exchange(library, easy, counters, &outcome);
        counters[IOTIDE_REMOTE_RETRIES] += is_retry(&call, state, &outcome);
        counters[IOTIDE_REMOTE_RANGES] +=
            outcome.kind == IOTIDE_KIND_READ &&
            (state->asks_for_range || range.offset > 0 || range.length >= 0);
    }
    iotide_call_finish(&call);
}
