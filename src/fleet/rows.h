/* rows.h: all that the database holds of one job, as bytes that can pass between processes.
 *
 * They are the job's key and format, and then rows: a table's number, the values that follow the
 * columns that the store fills in, and an end mark.
 */
#ifndef IOTIDE_FLEET_ROWS_H
#define IOTIDE_FLEET_ROWS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "fleet/database.h"
#include "fleet/schema.h"
#include "model/job.h"

/* The same for every log of one job, in either format. */
int64_t iotide_job_key(const struct iotide_job *job);
/* Its name in the log, else on this machine, else its number; or empty. Lasts to the next call. */
const char *iotide_job_user(const struct iotide_job *job);

/* Returns -1 if memory ran out. */
int iotide_job_rows_of(const struct iotide_job *job, struct iotide_buffer *rows);

void iotide_job_rows_start(struct iotide_buffer *rows, int64_t key, const char *format);
/* Adds the row that a `SELECT *` stands on. */
void iotide_job_rows_copy(struct iotide_buffer *rows, enum iotide_fleet_table table,
                          sqlite3_stmt *statement);

/* Returns the format. */
const char *iotide_job_rows_take_start(struct iotide_cursor *rows, int64_t *key);
/* Binds the next row to its table's statement, and returns that; NULL if the rows are faulty. */
sqlite3_stmt *iotide_job_rows_bind_next(struct iotide_cursor *rows, sqlite3_stmt *const *inserts);

#endif
