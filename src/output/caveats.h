/* caveats.h: the warnings that go with a job's numbers: its notes, lost records and folded files.
 */
#ifndef IOTIDE_OUTPUT_CAVEATS_H
#define IOTIDE_OUTPUT_CAVEATS_H

#include "model/job.h"
#include "output/table.h"

/* Calls `visit` with each sentence that a reader of the job's numbers must know: its notes, what
 * was lost, what was folded. */
typedef void iotide_caveat_visitor(void *context, enum iotide_note_kind kind, const char *sentence);
void iotide_for_caveats(const struct iotide_job *job, iotide_caveat_visitor *visit, void *context);
/* The same sentences as a table, which this ends; or only its header, if the writer wants one.
 * Returns -1 if the writer failed. */
int iotide_notes_table(struct iotide_table_writer *table, const struct iotide_job *job);
/* That table as the member "notes". */
void iotide_json_notes(struct iotide_json *json, const struct iotide_job *job);

#endif
