/* rows.h: everything that the database holds of one job, as bytes that can pass between processes.
 *
 * The bytes start with the job's key and format. Each row that follows has its table's number, the
 * values of the columns that the store does not fill in itself, and an end tag.
 */
#ifndef IOTIDE_FLEET_ROWS_H
#define IOTIDE_FLEET_ROWS_H

#include "base/buffer.h"
#include "base/cursor.h"
#include "fleet/database.h"
#include "fleet/schema.h"
#include "model/job.h"

/* A key that is the same for every log of one job, in iotide's format or Darshan's. */
int64_t iotide_job_key(const struct iotide_job *job);
/* The user's name from the log, else from this machine's accounts, else the uid; or empty. The
 * string is valid until the next call. */
const char *iotide_job_user(const struct iotide_job *job);

/* Returns -1 if memory ran out. */
int iotide_job_rows_of(const struct iotide_job *job, struct iotide_buffer *rows);

void iotide_job_rows_start(struct iotide_buffer *rows, int64_t key, const char *format);
/* Appends the current row of a `SELECT *` statement. */
void iotide_job_rows_copy(struct iotide_buffer *rows, enum iotide_fleet_table table,
                          sqlite3_stmt *statement);

/* Reads the start of the bytes: sets `key`, and returns the format. */
const char *iotide_job_rows_take_start(struct iotide_cursor *rows, int64_t *key);
/* Binds the next row to its table's statement, and returns that statement; NULL if malformed. */
sqlite3_stmt *iotide_job_rows_bind_next(struct iotide_cursor *rows, sqlite3_stmt *const *inserts);

#endif
