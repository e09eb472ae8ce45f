/* usage_columns.h: the groups of columns that tables of layers, files and ranks have in common. */
#ifndef IOTIDE_OUTPUT_USAGE_COLUMNS_H
#define IOTIDE_OUTPUT_USAGE_COLUMNS_H

#include "model/file_list.h"
#include "output/table.h"

/* Cell styles, exported so that neighbouring columns can match. */
#define IOTIDE_AS_CALLS (IOTIDE_AS_COUNT | IOTIDE_FAINT_ZERO)
#define IOTIDE_READ_STYLE IOTIDE_STYLED(IOTIDE_STYLE_READ)
#define IOTIDE_WRITE_STYLE IOTIDE_STYLED(IOTIDE_STYLE_WRITE)

/* Optional columns in text and documents, besides the bytes. JSON, CSV and Arrow have them all. */
enum {
    IOTIDE_SHOW_CALLS = 1, /* opens, reads and writes */
    IOTIDE_SHOW_STATS = 2, /* calls of stat() */
    IOTIDE_SHOW_OPS = 4,   /* all calls together */
    IOTIDE_SHOW_ERRORS = 8,
    IOTIDE_SHOW_TIME = 16,
    IOTIDE_SHOW_BARS = 32, /* in a document, behind the bytes and the time */
};

void iotide_usage_columns(struct iotide_table_writer *table, const struct iotide_usage *usage,
                          unsigned shown);
/* The same columns as members of an open object, and as an object of their own. */
void iotide_json_usage(struct iotide_json *json, const struct iotide_usage *usage);
void iotide_json_usage_object(struct iotide_json *json, const char *key,
                              const struct iotide_usage *usage);
/* For below a table that has estimated bytes. */
void iotide_print_estimate_footnote(const struct iotide_screen *screen);

/* For people: a path, with a mark after it if it is not a plain file. */
void iotide_path_column(struct iotide_table_writer *table, const char *title, const char *path,
                        enum iotide_file_kind kind);
/* For JSON, CSV and Arrow: `pid`, `parent_pid`, `host` and `command`. */
void iotide_identity_columns(struct iotide_table_writer *table,
                             const struct iotide_process *process);
/* How a process ended: `ending`, `exit_status` and `signal`. */
void iotide_ending_columns(struct iotide_table_writer *table, const struct iotide_process *process);

#endif
