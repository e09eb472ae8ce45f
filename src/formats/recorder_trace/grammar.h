/* grammar.h: Recorder's table of distinct calls (.cst), and the grammar of their order (.cfg). */
#ifndef IOTIDE_FORMATS_RECORDER_TRACE_GRAMMAR_H
#define IOTIDE_FORMATS_RECORDER_TRACE_GRAMMAR_H

#include "base/array.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/map.h"

/* Both tables point into the bytes that they were read from. Zeroed ones are empty. */

struct iotide_signature {
    uint64_t thread;
    uint8_t function;
    const char *arguments; /* with no NUL after them */
    size_t length;
};

struct iotide_signatures {
    IOTIDE_ARRAY(struct iotide_signature) all;
    struct iotide_map by_id;
};

struct iotide_grammar {
    const char *path;
    IOTIDE_ARRAY(struct iotide_cursor) rules; /* each over its pairs of symbol and repetitions */
    struct iotide_map by_id;
};

int iotide_signatures_read(struct iotide_signatures *signatures, struct iotide_cursor file,
                           const char *path, struct iotide_error *error);
void iotide_signatures_free(struct iotide_signatures *signatures);

int iotide_grammar_read(struct iotide_grammar *grammar, struct iotide_cursor file, const char *path,
                        struct iotide_error *error);
void iotide_grammar_free(struct iotide_grammar *grammar);

typedef int iotide_signature_visitor(void *context, const struct iotide_signature *signature,
                                     struct iotide_error *error);
/* Visits the calls in order. Every rule yields a call, so a visitor can bound the work. */
int iotide_grammar_expand(const struct iotide_grammar *grammar,
                          const struct iotide_signatures *signatures,
                          iotide_signature_visitor *visit, void *context,
                          struct iotide_error *error);

#endif
