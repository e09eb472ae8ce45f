/* object_id.h: the id of a named object. */
#ifndef IOTIDE_MODEL_OBJECT_ID_H
#define IOTIDE_MODEL_OBJECT_ID_H

#include "model/job.h"

/* For a file or folder this is the id that Darshan gives the same name (Bob Jenkins' 64-bit hash of
 * 1997), so the two tools' records can be joined. A fold's id differs from its folder's. */
uint64_t iotide_object_id(const char *name, enum iotide_object_kind kind);

#endif
