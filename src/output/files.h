/* files.h: the files table, of which each function writes the first `count` rows. */
#ifndef IOTIDE_OUTPUT_FILES_H
#define IOTIDE_OUTPUT_FILES_H

#include "model/file_list.h"
#include "output/table.h"

/* Writes and ends the table. Without a `job` the mounts are unknown. Returns -1 if the writer
 * failed. */
int iotide_files_table(struct iotide_table_writer *table, const struct iotide_job *job,
                       const struct iotide_files *files, size_t count);

/* Returns -1 if memory ran out. */
int iotide_print_files_text(const struct iotide_screen *screen, const struct iotide_files *files,
                            size_t count);
void iotide_print_files_json(FILE *out, const struct iotide_job *job,
                             const struct iotide_files *files, size_t count);
void iotide_print_files_csv(FILE *out, const struct iotide_job *job,
                            const struct iotide_files *files, size_t count);

#endif
