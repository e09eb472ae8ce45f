/* index.c: the progress line and final counts of `fleet index` and `fleet merge`. */
#include "fleet/output/fleet.h"
#include "fleet/output/phrases.h"

static int64_t logs_of(const struct iotide_index_tally *tally)
{
    return tally->added + tally->replaced + tally->copies + tally->unchanged + tally->failed;
}

void iotide_print_index_progress(FILE *out, const struct iotide_index_tally *tally)
{
    fprintf(out, "iotide: %s logs so far, %s new, %s failed; %s a second",
            iotide_count_text(logs_of(tally)).text, iotide_count_text(tally->added).text,
            iotide_count_text(tally->failed).text,
            iotide_count_text((int64_t)((double)logs_of(tally) / tally->seconds)).text);
}

static void print_count(const struct iotide_screen *screen, const char *label, int64_t count,
                        const char *remark)
{
    if (count)
        iotide_screen_fact(screen, label, "%s%s", iotide_count_text(count).text, remark);
}

void iotide_print_index_text(const struct iotide_screen *screen, const char *path,
                             const struct iotide_index_tally *tally)
{
    iotide_screen_print(screen, IOTIDE_STYLE_STRONG, path);
    fprintf(screen->out, " holds %s, after %s in %s\n",
            iotide_amount_phrase(tally->jobs, "job").text,
            iotide_amount_phrase(logs_of(tally), "log").text,
            iotide_duration_text(tally->seconds).text);
    print_count(screen, "new", tally->added, "");
    print_count(screen, "read anew", tally->replaced, "");
    print_count(screen, "unchanged", tally->unchanged, "");
    print_count(screen, "copied or moved", tally->copies, " (a job is counted once)");
    print_count(screen, "not indexed", tally->failed, " (the table `logs` says why)");
    print_count(screen, "jobs with no log", tally->pruned ? 0 : tally->gone,
                " more (kept; --prune drops them)");
    print_count(screen, "jobs dropped", tally->pruned, "");
}

void iotide_print_index_json(FILE *out, const struct iotide_index_tally *tally)
{
    struct iotide_json json = {.out = out};
    iotide_json_object(&json, NULL);
    iotide_json_nonneg_int(&json, "jobs", tally->jobs);
    iotide_json_nonneg_int(&json, "logs", logs_of(tally));
    iotide_json_nonneg_int(&json, "added", tally->added);
    iotide_json_nonneg_int(&json, "replaced", tally->replaced);
    iotide_json_nonneg_int(&json, "unchanged", tally->unchanged);
    iotide_json_nonneg_int(&json, "copies", tally->copies);
    iotide_json_nonneg_int(&json, "failed", tally->failed);
    iotide_json_nonneg_int(&json, "gone", tally->gone);
    iotide_json_nonneg_int(&json, "pruned", tally->pruned);
    iotide_json_nonneg_double(&json, "elapsed_s", tally->seconds);
    iotide_json_end(&json);
}
