/* section.h: a section is a set of I/O intervals given as parallel arrays, which is how TMIO,
 * GekkoFS and FTIO's own formats all hold them. A parser fills it in any order and then flushes it.
 * A zeroed section is empty. */
#ifndef IOTIDE_FORMATS_FTIO_SECTION_H
#define IOTIDE_FORMATS_FTIO_SECTION_H

#include "formats/document/document.h"

enum iotide_array_role {
    IOTIDE_ARRAY_START,
    IOTIDE_ARRAY_END,
    IOTIDE_ARRAY_RATE,
    IOTIDE_ARRAY_SIZE,
    IOTIDE_ARRAY_STEP_TIME, /* these two take precedence */
    IOTIDE_ARRAY_STEP_RATE,
    IOTIDE_ARRAY_ROLE_COUNT,
};

struct iotide_section_array {
    struct iotide_spill values; /* doubles */
    double unit;                /* seconds or bytes */
    char name[32];              /* empty if the array is absent */
};

struct iotide_section {
    struct iotide_section_array arrays[IOTIDE_ARRAY_ROLE_COUNT];
    enum iotide_kind kind;
    bool has_kind;
    bool is_tmio; /* written by TMIO itself, so the phases come rank after rank */
    bool may_be_megabytes, is_asynchronous;
    int64_t ranks, all_ranks, phases, most_phases_of_a_rank, operations, pid; /* 0 if not given */
    char host[256];
};

/* Starts the array that this key names, or yields NULL if there is none. With `loosely`, any key
 * that starts with b is a rate, and any with t is a time. */
struct iotide_section_array *iotide_section_open(struct iotide_section *section, const char *key,
                                                 bool loosely);
int iotide_section_append(struct iotide_section_array *array, const struct iotide_parser *parser,
                          const struct iotide_token *token, struct iotide_error *error);
/* Takes the value of a key that is not an array's. Unknown keys are ignored. */
void iotide_section_set(struct iotide_section *section, const char *key,
                        const struct iotide_token *token);

/* Passes the intervals to the sink. The section is then empty, whatever is returned. */
int iotide_section_flush(struct iotide_section *section, struct iotide_parser *parser,
                         struct iotide_error *error);
void iotide_section_clear(struct iotide_section *section);

/* Takes a TMIO mode's name, such as write_async_t. False if it is none, or is not asked for. */
bool iotide_section_select(struct iotide_section *section, const char *mode,
                           enum iotide_calls calls);

#endif
