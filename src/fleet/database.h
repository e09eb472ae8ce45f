/* database.h: the SQLite database of many jobs. docs/fleet-schema.md describes its tables. */
#ifndef IOTIDE_FLEET_DATABASE_H
#define IOTIDE_FLEET_DATABASE_H

#include <sqlite3.h>
#include <stdbool.h>

#include "base/error.h"

struct iotide_fleet {
    const char *path;
    sqlite3 *handle;
    int lock; /* the descriptor by which a writer keeps other writers out, or -1 */
};

/* A writer makes the database if there is none. A reader sees it as it was when it was opened.
 * Close it, whatever is returned. */
int iotide_fleet_open(struct iotide_fleet *fleet, const char *path, bool writing,
                      struct iotide_error *error);
/* What was not committed is undone. */
void iotide_fleet_close(struct iotide_fleet *fleet);

/* These are for the files of this folder. */

/* Sets the error to SQLite's latest, in the user's terms. */
void iotide_fleet_explain(const struct iotide_fleet *fleet, struct iotide_error *error);
#define iotide_fleet_fail(fleet, error) (iotide_fleet_explain(fleet, error), -1)

int iotide_fleet_execute(const struct iotide_fleet *fleet, const char *sql,
                         struct iotide_error *error);
IOTIDE_PRINTF(3, 4)
sqlite3_stmt *iotide_fleet_prepare(const struct iotide_fleet *fleet, struct iotide_error *error,
                                   const char *format, ...);
/* 1 for a row; or 0 at the end, or -1, after which the statement is ready to run again. */
int iotide_fleet_step(const struct iotide_fleet *fleet, sqlite3_stmt *statement,
                      struct iotide_error *error);

/* Text that is not UTF-8 is bound as a blob, which SQLite's other clients can still fetch. It must
 * last as long as it is bound. */
void iotide_fleet_bind_text(sqlite3_stmt *statement, int at, const char *text);
bool iotide_fleet_is_utf8(const char *text);

/* NULL becomes "" or IOTIDE_UNKNOWN. */
const char *iotide_fleet_text(sqlite3_stmt *statement, int column);
int64_t iotide_fleet_count(sqlite3_stmt *statement, int column);
double iotide_fleet_measure(sqlite3_stmt *statement, int column);

#endif
