/* suggestion.h: "did you mean" suggestions for a mistyped word. */
#ifndef IOTIDE_BASE_SUGGESTION_H
#define IOTIDE_BASE_SUGGESTION_H

#include <stddef.h>

/* A swap of two neighbours is one edit. `known` is in lower case, and the case typed is ignored. */
size_t iotide_edit_distance(const char *typed, const char *known);

/* Set the first two fields and zero the rest, then call iotide_suggestion_consider() for each known
 * word. */
struct iotide_suggestion {
    const char *typed;
    const char *before; /* a prefix for the suggestion, such as "--" */
    size_t edits;
    char question[96]; /* "; did you mean --json?", or empty if no word is near */
};

void iotide_suggestion_consider(struct iotide_suggestion *guess, const char *known);

#endif
