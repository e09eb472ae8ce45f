/* routes.h: what a journal says of requests and mappings that were not counted by their process. */
#ifndef IOTIDE_COLLECT_JOURNAL_ROUTES_H
#define IOTIDE_COLLECT_JOURNAL_ROUTES_H

#include "collect/journal/collector.h"

/* Before the files. Returns -1 if memory ran out. */
int iotide_collect_routes(struct iotide_collector *collector,
                          struct iotide_journal_reading *reading, struct iotide_process *process);
/* Adds what was touched in a file's mappings since the process last looked. */
void iotide_add_late_touches(const struct iotide_journal_reading *reading, iotide_ref file,
                             struct iotide_journal_transfers transfers[2]);
int iotide_note_routes(struct iotide_collector *collector);

#endif
