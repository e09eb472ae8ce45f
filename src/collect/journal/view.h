/* view.h: a journal seen from outside. Its process may be writing to it, or may have scribbled on
 * it, so every reference is checked and every list is bounded.
 */
#ifndef IOTIDE_COLLECT_JOURNAL_VIEW_H
#define IOTIDE_COLLECT_JOURNAL_VIEW_H

#include <stddef.h>

#include "schema/journal.h"

struct iotide_journal_view {
    const struct iotide_journal *journal;
    size_t size;
    bool is_locked; /* a process has it mapped */
    bool damaged;   /* a reference led nowhere; what is behind it was skipped */
};

/* 1, or 0 if the journal was never finished and so holds nothing, or -1 with errno set. */
int iotide_view_open(struct iotide_journal_view *view, int folder, const char *name);
void iotide_view_close(struct iotide_journal_view *view);

/* NULL for no reference or a bad one. */
const void *iotide_view_at(struct iotide_journal_view *view, iotide_ref ref, size_t size);
#define iotide_view_as(type, view, ref) \
    ((const struct type *)iotide_view_at(view, ref, sizeof(struct type)))

const struct iotide_journal_file *iotide_view_file(struct iotide_journal_view *view,
                                                   iotide_ref ref);
/* The text that begins `offset` bytes into a chunk, or NULL. */
const char *iotide_view_text(struct iotide_journal_view *view, iotide_ref ref, size_t offset);
/* Sets both to "" if there is no such command. */
void iotide_view_command(struct iotide_journal_view *view, iotide_ref ref, const char **program,
                         const char **line);

/* Counts a step along a list or through the trie; false once there are more than could be real. */
bool iotide_view_step(struct iotide_journal_view *view, size_t *steps);

bool iotide_view_is_running(const struct iotide_journal_view *view);

#endif
