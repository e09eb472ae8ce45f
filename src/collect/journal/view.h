/* view.h: a read-only mapping of another process's journal. That process may still be writing to
 * the journal, or may have corrupted it, so every reference is checked and every list is bounded.
 */
#ifndef IOTIDE_COLLECT_JOURNAL_VIEW_H
#define IOTIDE_COLLECT_JOURNAL_VIEW_H

#include <stddef.h>

#include "schema/journal.h"

struct iotide_journal_view {
    const struct iotide_journal *journal;
    size_t size, mapped;
    int directory; /* these three are the caller's, as given to iotide_view_open() */
    const char *name, *overflow_path;
    bool has_overflow; /* the part on disk has been looked for */
    bool is_unpacked;  /* a copy on the heap, of an ended process's journal */
    bool is_locked;    /* a live process holds the journal's flock() */
    bool damaged;      /* a reference was out of bounds, and what it led to was skipped */
};

/* 1, or 0 if the journal was never finished and so holds nothing, or -1 with errno set. */
int iotide_view_open(struct iotide_journal_view *view, int directory, const char *name,
                     const char *overflow_path);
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

/* Counts a step along a list or through the trie. False once there have been more steps than the
 * journal has room for nodes, which means that the links form a cycle. */
bool iotide_view_step(struct iotide_journal_view *view, size_t *steps);

/* Loops with `item` over a list of `struct type`, linked by `next`, that begins at `first`. */
#define iotide_view_each(type, item, view, first)                                 \
    for (size_t item##_steps = 0, item##_done = 0; !item##_done; item##_done = 1) \
        for (const struct type *item = iotide_view_as(type, view, first);         \
             item && iotide_view_step(view, &item##_steps);                       \
             item = iotide_view_as(type, view, item->next))

/* Writes to a field of the journal, through its file. */
bool iotide_view_store(const struct iotide_journal_view *view, const uint64_t *field,
                       uint64_t value);

bool iotide_view_is_running(const struct iotide_journal_view *view);

#endif
