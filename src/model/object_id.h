/* object_id.h: the id of a named object. */
#ifndef IOTIDE_MODEL_OBJECT_ID_H
#define IOTIDE_MODEL_OBJECT_ID_H

#include "model/job.h"

/* For a file or directory this is the id that Darshan gives the same name, so the two tools'
 * records can be joined. An object that stands for many files of a directory gets another id than
 * the directory's. */
uint64_t iotide_object_id(const char *name, enum iotide_object_kind kind);

#endif
