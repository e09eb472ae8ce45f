/* input.h: opens a path and reads its first bytes, the head, by which formats recognise it. */
#ifndef IOTIDE_FORMATS_INPUT_H
#define IOTIDE_FORMATS_INPUT_H

#include "formats/format.h"

/* Opens `input->path` and fills in the rest. On success the caller closes `input->fd`. */
int iotide_input_open(struct iotide_input *input, struct iotide_error *error);
/* Replaces the head by the first bytes that a decoder yields. */
int iotide_input_decode_head(struct iotide_input *input, struct iotide_error *error);
/* Replaces a gzip file with an unlinked temporary copy of its contents, unless the decoded head is
 * of a format whose reader `decodes`. */
int iotide_input_unpack(struct iotide_input *input, struct iotide_error *error);

/* True for the head of an SQLite file, and for a regular file that has one. */
bool iotide_input_is_database(const struct iotide_input *input);
bool iotide_is_database(const char *path);

#endif
