/* name_filter.h: a list such as `init,startswith(MPI_),regex(".*solve")`, which chooses regions. */
#ifndef IOTIDE_SPOOL_CALI_CONFIG_NAME_FILTER_H
#define IOTIDE_SPOOL_CALI_CONFIG_NAME_FILTER_H

#include <stdbool.h>

struct iotide_name_filter;

/* NULL if the list is not valid, or memory ran out. */
struct iotide_name_filter *iotide_name_filter_new(const char *list);
bool iotide_name_filter_matches(const struct iotide_name_filter *filter, const char *name);
void iotide_name_filter_free(struct iotide_name_filter *filter);
bool iotide_name_filter_is_valid(const char *list);

/* Copies the word at `*at` to `out`, which has room for the rest of the text, and moves on to the
 * first of `stops` that is outside quotes and parentheses. Blanks around it are dropped. False if a
 * quote or a parenthesis is left open. */
bool iotide_cali_take_word(const char **at, const char *stops, char *out);

#endif
