/* spelling.h: "did you mean" suggestions for a mistyped word. */
#ifndef IOTIDE_BASE_SPELLING_H
#define IOTIDE_BASE_SPELLING_H

#include <stddef.h>

/* A swap of two neighbours is one edit. `known` is in lower case, and the case typed is ignored. */
size_t iotide_edits_between(const char *typed, const char *known);

/* Set the first two fields and zero the rest, then call iotide_guess_consider() for each known
 * word. */
struct iotide_guess {
    const char *typed;
    const char *before; /* a prefix for the suggestion, such as "--" */
    size_t edits;
    char question[96]; /* "; did you mean --json?", or empty if no word is near */
};

void iotide_guess_consider(struct iotide_guess *guess, const char *known);

#endif
