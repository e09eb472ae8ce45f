/* usage_columns.c: see usage_columns.h. */
#include "output/usage_columns.h"

/* Digits below a nanosecond are only the rounding error of sums. */
static double round_to_ns(double seconds)
{
    return seconds < 1e6 ? round(seconds * 1e9) / 1e9 : seconds;
}

static void exact_columns(struct iotide_table_writer *table, const struct iotide_usage *usage)
{
    static const char *const TIME_KEYS[] = {"read_s", "write_s", "metadata_s"};
    bool is_arrow = table->form == IOTIDE_IN_ARROW;
    for (enum iotide_metric metric = 0; metric < IOTIDE_METRIC_COUNT; metric++)
        iotide_col_int(table, iotide_metric_key(metric), NULL, IOTIDE_AS_COUNT,
                       usage->metrics[metric]);
    for (size_t i = 0; i < IOTIDE_ACTIVITY_COUNT; i++)
        iotide_col_double(table, TIME_KEYS[i], NULL, IOTIDE_AS_SECONDS,
                          is_arrow ? usage->seconds[i] : round_to_ns(usage->seconds[i]));
    /* JSON has this member only where it is true. Arrow's tables have it as their last column. */
    if (table->form == IOTIDE_IN_CSV || (!is_arrow && usage->bytes_are_estimates))
        iotide_col_bool(table, "bytes_are_estimates", NULL, usage->bytes_are_estimates);
}

void iotide_usage_columns(struct iotide_table_writer *table, const struct iotide_usage *usage,
                          unsigned shown)
{
    static const struct {
        unsigned shown;
        const char *title;
        enum iotide_metric metric;
        unsigned format;
    } COUNTS[] = {
        {IOTIDE_SHOW_CALLS, "opens", IOTIDE_OPENS, IOTIDE_AS_CALLS},
        {IOTIDE_SHOW_CALLS, "reads", IOTIDE_READS, IOTIDE_AS_CALLS},
        {IOTIDE_SHOW_CALLS, "writes", IOTIDE_WRITES, IOTIDE_AS_CALLS},
        {IOTIDE_SHOW_STATS, "stats", IOTIDE_STATS, IOTIDE_AS_CALLS},
        {IOTIDE_SHOW_OPS, "|ops", IOTIDE_OPERATIONS, IOTIDE_AS_CALLS},
        {IOTIDE_SHOW_ERRORS, "errors", IOTIDE_ERRORS,
         IOTIDE_AS_COUNT | IOTIDE_BLANK_ZERO | IOTIDE_STYLED(IOTIDE_STYLE_WARNING)},
    };
    if (table->form != IOTIDE_IN_TEXT && table->form != IOTIDE_IN_DOC) {
        exact_columns(table, usage);
        return;
    }
    const int64_t *metrics = usage->metrics;
    unsigned bar = shown & IOTIDE_SHOW_BARS ? IOTIDE_BAR : 0;
    unsigned bytes = IOTIDE_AS_BYTES | IOTIDE_FAINT_ZERO | bar |
                     (usage->bytes_are_estimates ? IOTIDE_ESTIMATE : 0);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(COUNTS); i++)
        if (shown & COUNTS[i].shown)
            iotide_col_int(table, NULL, COUNTS[i].title, COUNTS[i].format,
                           metrics[COUNTS[i].metric]);
    iotide_col_int(table, NULL, "read", bytes | IOTIDE_READ_STYLE, metrics[IOTIDE_BYTES_READ]);
    iotide_col_int(table, NULL, "written", bytes | IOTIDE_WRITE_STYLE,
                   metrics[IOTIDE_BYTES_WRITTEN]);
    if (shown & IOTIDE_SHOW_TIME)
        iotide_col_double(table, NULL, "In calls|time", IOTIDE_AS_SECONDS | bar,
                          iotide_usage_seconds(usage));
}

void iotide_json_usage(struct iotide_json *json, const struct iotide_usage *usage)
{
    struct iotide_table_writer row = iotide_row_as_json(json);
    exact_columns(&row, usage);
}

void iotide_json_usage_object(struct iotide_json *json, const char *key,
                              const struct iotide_usage *usage)
{
    iotide_json_line_object(json, key);
    iotide_json_usage(json, usage);
    iotide_json_end(json);
}

void iotide_print_estimate_footnote(const struct iotide_screen *screen)
{
    iotide_screen_footnote(
        screen, "  ~ estimated from the pages touched in mapped files; not in the totals");
}

void iotide_path_column(struct iotide_table_writer *table, const char *title, const char *path,
                        enum iotide_file_kind kind)
{
    static const char *const MARKS[] = {[IOTIDE_FILE_PLAIN] = "",
                                        [IOTIDE_FILE_DIRECTORY] = "/",
                                        [IOTIDE_FILE_SYSTEM] = "/** (system)",
                                        [IOTIDE_FILE_FOLDED] = "/* (folded)",
                                        [IOTIDE_FILE_FAILED] = " (failed)",
                                        [IOTIDE_FILE_GROUP] = ""};
    const char *mark = MARKS[kind] + (*MARKS[kind] == '/' && strcmp(path, "/") == 0);
    bool is_minor = kind == IOTIDE_FILE_SYSTEM || kind == IOTIDE_FILE_FAILED || !*path;
    iotide_col_printf(table, title,
                      IOTIDE_AS_PATH | (is_minor ? IOTIDE_STYLED(IOTIDE_STYLE_FAINT) : 0), "%s%s",
                      *path ? path : "(unnamed)", mark);
}

void iotide_identity_columns(struct iotide_table_writer *table,
                             const struct iotide_process *process)
{
    iotide_col_int(table, "pid", NULL, IOTIDE_AS_INDEX, process->pid);
    iotide_col_int(table, "parent_pid", NULL, IOTIDE_AS_INDEX, process->parent_pid);
    iotide_col_text(table, "host", NULL, IOTIDE_OPTIONAL, process->host);
    iotide_col_text(table, "command", NULL, IOTIDE_OPTIONAL, process->command);
}

void iotide_ending_columns(struct iotide_table_writer *table, const struct iotide_process *process)
{
    iotide_col_text(table, "ending", NULL, IOTIDE_AS_NAME, iotide_ending_name(process->ending));
    iotide_col_int(table, "exit_status", NULL, IOTIDE_AS_INDEX,
                   process->ending == IOTIDE_ENDING_EXITED ? process->ending_code : IOTIDE_UNKNOWN);
    iotide_col_int(table, "signal", NULL, IOTIDE_AS_INDEX,
                   process->ending == IOTIDE_ENDING_KILLED ? process->ending_code : IOTIDE_UNKNOWN);
}
