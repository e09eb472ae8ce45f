/* output_file.h: a file that appears whole or not at all, by a temporary name and a rename. */
#ifndef IOTIDE_BASE_OUTPUT_FILE_H
#define IOTIDE_BASE_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

struct iotide_output_file {
    FILE *stream; /* seekable */
    const char *path;
    char *temporary_path;
    bool replace;
};

/* Fails if `path` exists, unless it is a regular file and `replace` is set. */
int iotide_output_open(struct iotide_output_file *file, const char *path, mode_t mode, bool replace,
                       struct iotide_error *error);
/* Syncs the file and gives it its name. On failure it is discarded. */
int iotide_output_commit(struct iotide_output_file *file, struct iotide_error *error);
void iotide_output_discard(struct iotide_output_file *file);

#endif
