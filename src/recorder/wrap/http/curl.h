/* curl.h: one easy handle of libcurl, known without its header. */
#ifndef IOTIDE_RECORDER_WRAP_HTTP_CURL_H
#define IOTIDE_RECORDER_WRAP_HTTP_CURL_H

#include "recorder/count/pending.h"
#include "recorder/track/got/hook.h"
#include "recorder/wrap/http/http_request.h"

/* In place of a CURLcode: the program took the handle away without asking how it ended. */
enum { IOTIDE_CURL_UNFINISHED = -1 };

struct iotide_curl_list {
    const char *text;
    const struct iotide_curl_list *next;
};

/* The options that cannot be asked for afterwards, and the transfer under way. */
struct iotide_curl_handle {
    bool has_url, has_range, has_no_body;
    struct iotide_http_target target;
    struct iotide_byte_range range;
    int64_t resume_from;
    const struct iotide_curl_list *headers;

    struct iotide_pending pending;
    bool asks_for_range;
    struct iotide_byte_range asked;
    int64_t time_before; /* of the transfer before, whose figures stay until this one starts */
};

void iotide_curl_begin(struct iotide_library *library, void *easy,
                       struct iotide_curl_handle *state);
void iotide_curl_end(struct iotide_library *library, void *easy, struct iotide_curl_handle *state,
                     int code);

#endif
