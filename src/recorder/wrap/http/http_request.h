/* http_request.h: maps a URL, a method, a range and a status to a file, a kind of call and an
 * errno.
 */
#ifndef IOTIDE_RECORDER_WRAP_HTTP_HTTP_REQUEST_H
#define IOTIDE_RECORDER_WRAP_HTTP_HTTP_REQUEST_H

#include <stdint.h>

#include "schema/layers.h"

/* An unknown offset or length is negative. */
struct iotide_byte_range {
    int64_t offset, length;
};

struct iotide_http_target {
    enum iotide_layer layer; /* IOTIDE_LAYER_COUNT for a protocol other than HTTP */
    enum iotide_kind kind;   /* IOTIDE_KIND_COUNT unless the URL says, as WebHDFS's does */
    struct iotide_byte_range range;
    char name[1024]; /* with no credentials and no query */
};

void iotide_http_target(const char *url, struct iotide_http_target *target);
/* Parses "FIRST-LAST", "FIRST-" or "-LENGTH". A list of ranges gives an unknown range. */
struct iotide_byte_range iotide_http_range(const char *text);
enum iotide_kind iotide_http_kind(const char *method, uint64_t downloaded, uint64_t uploaded);
/* 0 for a status below 400. */
int iotide_http_errno(long status);

#endif
