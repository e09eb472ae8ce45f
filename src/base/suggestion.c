/* suggestion.c: edit distance (optimal string alignment) between short words. */
#include "base/suggestion.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_WORD = 48, LEAST_PREFIX = 2, LETTERS_AN_EDIT = 4 };

size_t iotide_edit_distance(const char *typed, const char *known)
{
    size_t rows = strnlen(typed, LONGEST_WORD), columns = strnlen(known, LONGEST_WORD);
    uint8_t table[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                best =
                    table[i - 1][j - 1] + (size_t)(tolower((uint8_t)typed[i - 1]) != known[j - 1]);
                best = table[i - 1][j] < best ? table[i - 1][j] + 1u : best;
                best = table[i][j - 1] < best ? table[i][j - 1] + 1u : best;
            }
            if (i > 1 && j > 1 && typed[i - 1] == known[j - 2] && typed[i - 2] == known[j - 1] &&
                table[i - 2][j - 2] < best)
                best = table[i - 2][j - 2] + 1u;
            table[i][j] = (uint8_t)best;
        }
    }
    return table[rows][columns];
}

void iotide_suggestion_consider(struct iotide_suggestion *guess, const char *known)
{
    size_t length = strlen(guess->typed), edits = iotide_edit_distance(guess->typed, known);
    bool is_prefix = length >= LEAST_PREFIX && strncmp(known, guess->typed, length) == 0;
    if ((!is_prefix && edits > (length + 1) / LETTERS_AN_EDIT) ||
        (*guess->question && edits >= guess->edits))
        return;
    guess->edits = edits;
    snprintf(guess->question, sizeof guess->question, "; did you mean %s%s?", guess->before, known);
}
