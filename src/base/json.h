/* json.h: writes JSON as it goes. Start with `struct iotide_json json = {.out = stdout};`.
 *
 * `key` is NULL inside an array and for the outermost value, after which comes a newline. The
 * output is valid UTF-8 with every control escaped. A byte that is not UTF-8 becomes U+FFFD and its
 * two hex digits; a real U+FFFD before two such digits is written as its three bytes in that way.
 */
#ifndef IOTIDE_BASE_JSON_H
#define IOTIDE_BASE_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct iotide_json {
    FILE *out;
    unsigned depth;      /* at most 64 */
    unsigned line_depth; /* the depth of the outermost open one-line container, or 0 */
    uint64_t arrays;     /* a bit for each open container, set for an array; the newest is bit 0 */
    bool needs_comma;
};

/* Opens a container that has each member on its own line. */
void iotide_json_object(struct iotide_json *json, const char *key);
void iotide_json_array(struct iotide_json *json, const char *key);
/* Opens a container that is written on one line, with all that it holds. */
void iotide_json_line_object(struct iotide_json *json, const char *key);
void iotide_json_line_array(struct iotide_json *json, const char *key);
/* Closes the newest object or array. */
void iotide_json_end(struct iotide_json *json);

void iotide_json_null(struct iotide_json *json, const char *key);
void iotide_json_bool(struct iotide_json *json, const char *key, bool value);
void iotide_json_text(struct iotide_json *json, const char *key, const char *text); /* NULL: null */
/* Empty text is unknown, and so null. */
void iotide_json_known_text(struct iotide_json *json, const char *key, const char *text);
void iotide_json_int(struct iotide_json *json, const char *key, int64_t value);
void iotide_json_unsigned(struct iotide_json *json, const char *key, uint64_t value);
void iotide_json_double(struct iotide_json *json, const char *key,
                        double value); /* NaN, inf: null */
/* For quantities that cannot be negative: a negative value means unknown, and is written as null.
 */
void iotide_json_nonneg_int(struct iotide_json *json, const char *key, int64_t value);
void iotide_json_nonneg_double(struct iotide_json *json, const char *key, double value);

#endif
