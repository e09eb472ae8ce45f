/* caveats.h: what a reader of a job's numbers must be told. */
#ifndef IOTIDE_OUTPUT_CAVEATS_H
#define IOTIDE_OUTPUT_CAVEATS_H

#include "base/json.h"
#include "model/job.h"

/* Hands over each sentence that a reader of the job's numbers must know: its notes, what was lost,
 * what was folded. */
typedef void iotide_caveat_visitor(void *context, enum iotide_note_kind kind, const char *sentence);
void iotide_for_caveats(const struct iotide_job *job, iotide_caveat_visitor *visit, void *context);
/* The same, as the member "notes". */
void iotide_json_notes(struct iotide_json *json, const struct iotide_job *job);

#endif
