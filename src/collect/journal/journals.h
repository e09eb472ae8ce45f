/* journals.h: the journals of one recording, whether in files of their own or in its pack.
 *
 * The job may be running, so a journal may move into the pack (spool/pack.h) at any time. It keeps
 * its index here.
 */
#ifndef IOTIDE_COLLECT_JOURNAL_JOURNALS_H
#define IOTIDE_COLLECT_JOURNAL_JOURNALS_H

#include "collect/journal/view.h"

struct iotide_journals;

/* Lists the journals that there are now. NULL with errno set on failure. */
struct iotide_journals *iotide_journals_list(int directory);
/* Adds an owner, who must free the list too. */
struct iotide_journals *iotide_journals_share(struct iotide_journals *journals);
void iotide_journals_free(struct iotide_journals *journals);

uint32_t iotide_journals_count(const struct iotide_journals *journals);
const char *iotide_journals_name(const struct iotide_journals *journals, uint32_t index);
/* As iotide_view_open(). */
int iotide_journals_view(struct iotide_journals *journals, uint32_t index,
                         struct iotide_journal_view *view);

/* Calls `visit` on each readable journal that is not packed until it returns true, and returns
 * that. `at` and `path` are as for openat(). */
typedef bool iotide_journal_visitor(void *context, struct iotide_journal_view *view);
bool iotide_visit_journals(int at, const char *path, iotide_journal_visitor *visit, void *context);

#endif
