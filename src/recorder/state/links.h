/* links.h: resolves the symbolic links in a path, for the path filters.
 *
 * realpath() may allocate, and asks the kernel about every component each time. This code is
 * async-signal-safe, opens no descriptor, and remembers for about a second what is no link.
 */
#ifndef IOTIDE_RECORDER_STATE_LINKS_H
#define IOTIDE_RECORDER_STATE_LINKS_H

#include "recorder/state/recorder.h"

/* The resolved part grows from the start of `text`, while the rest of the path waits at its end. */
struct iotide_real_path {
    size_t length; /* 0 for the root */
    char text[2 * IOTIDE_PATH_SIZE];
};

/* Resolves the first `length` bytes of `path`, which starts from `directory` if it is relative.
 * From the first component that does not exist, the text is kept. `trusts_absence` is for paths
 * that are asked about again and again. False if the path is too long or has a loop. */
bool iotide_links_resolve(const struct iotide_recorder *recorder, struct iotide_real_path *out,
                          const char *directory, const char *path, size_t length,
                          bool trusts_absence);

/* A lossy cache of what follows from the links as they are now: one of four facts for a key. Keys
 * change about once a second, and with iotide_links_forget(), which is how facts expire. */
enum iotide_link_fact {
    IOTIDE_FACT_NONE,
    IOTIDE_FACT_NO_LINK,
    IOTIDE_FACT_ABSENT,
    IOTIDE_FACT_EXCLUDED,
};

uint64_t iotide_link_key(const struct iotide_recorder *recorder, const char *path, size_t length);
enum iotide_link_fact iotide_link_fact(uint64_t key);
void iotide_link_fact_keep(uint64_t key, enum iotide_link_fact fact);
void iotide_links_forget(void);

#endif
