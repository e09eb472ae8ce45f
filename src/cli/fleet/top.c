#include "cli/fleet/verbs.h"
#include "cli/message.h"
#include "cli/view.h"
#include "fleet/output/fleet.h"

enum { USUAL_ROWS = 10 };

#define SUBJECT_OPERAND(identifier, operand, key, heading) operand,
static const char *const SUBJECTS[] = {IOTIDE_SUBJECTS(SUBJECT_OPERAND)};

/* Returns how many there are, or 0 after a usage error. The singular will do. */
static size_t take_subjects(const struct iotide_arguments *arguments, enum iotide_subject *subjects)
{
    bool wanted[IOTIDE_SUBJECT_COUNT] = {0};
    for (char **word = arguments->operands; *word; word++) {
        size_t i = 0, length = strlen(*word);
        while (i < IOTIDE_SUBJECT_COUNT &&
               (strncmp(SUBJECTS[i], *word, length) != 0 || length + 1 < strlen(SUBJECTS[i])))
            i++;
        if (i == IOTIDE_SUBJECT_COUNT) {
            iotide_usage_error(
                arguments->command,
                "top ranks users, programs, file-systems, findings or jobs, not '%s'", *word);
            return 0;
        }
        wanted[i] = true;
    }
    /* At a moment, single jobs matter more than findings. */
    enum iotide_subject left_out =
        iotide_flag(arguments, "at") ? IOTIDE_SUBJECT_FINDINGS : IOTIDE_SUBJECT_JOBS;
    size_t count = 0;
    for (enum iotide_subject subject = 0; subject < IOTIDE_SUBJECT_COUNT; subject++)
        if (arguments->operand_count ? wanted[subject] : subject != left_out)
            subjects[count++] = subject;
    return count;
}

static int show(const struct iotide_view *view, const struct iotide_top *top)
{
    if (view->form == IOTIDE_VIEW_JSON)
        iotide_print_top_json(stdout, top);
    else if (view->form == IOTIDE_VIEW_CSV)
        iotide_print_top_csv(stdout, top);
    else if (iotide_print_top_text(&view->screen, top) < 0)
        return iotide_report_memory();
    return IOTIDE_EXIT_DONE;
}

static int run(const struct iotide_arguments *arguments)
{
    enum iotide_subject subjects[IOTIDE_SUBJECT_COUNT];
    struct iotide_view view;
    int measure = IOTIDE_RANK_BY_BYTES;
    int64_t most = USUAL_ROWS;
    size_t count = take_subjects(arguments, subjects);
    if (!count || !iotide_view_choose(arguments, stdout, &view) ||
        !iotide_value_choice(arguments, "by", iotide_rank_measure_str, &measure) ||
        !iotide_value_int(arguments, "top", 1, INT64_MAX, &most))
        return IOTIDE_EXIT_USAGE;
    struct iotide_inquiry inquiry;
    struct iotide_error error;
    int status = iotide_inquiry_open(arguments, iotide_database_named(arguments), &inquiry);
    struct iotide_top top = {.choice = &inquiry.choice};
    for (; status == IOTIDE_EXIT_DONE && top.count < count; top.count++)
        if (iotide_fleet_rank(&inquiry.fleet, &inquiry.choice, subjects[top.count],
                              (enum iotide_rank_measure)measure,
                              iotide_flag(arguments, "all") ? SIZE_MAX : (size_t)most,
                              &top.rankings[top.count], &error) < 0)
            status = iotide_report(&error);
    if (status == IOTIDE_EXIT_DONE)
        status = show(&view, &top);
    for (size_t i = 0; i < top.count; i++)
        iotide_ranking_free(&top.rankings[i]);
    iotide_inquiry_close(&inquiry);
    return status;
}

static const struct iotide_option OPTIONS[] = {
    IOTIDE_OPTION_DB,
    {"by", NULL, "MEASURE", "bytes (the default), time in I/O calls, or metadata calls"},
    {"at", NULL, "TIME", "only what was done in that second, minute or day"},
    IOTIDE_OPTIONS_CHOICE,
    {"top", "n", "N", "the first N rows of each ranking (10)"},
    {"all", "a", NULL, "every row"},
    IOTIDE_OPTION_JSON,
    IOTIDE_OPTION_CSV,
    IOTIDE_OPTION_COLOR,
    {0},
};

const struct iotide_command iotide_fleet_top = {
    .name = "fleet top",
    .operands = "[users|programs|file-systems|findings|jobs]...",
    .purpose = "Rank who and what loads the storage",
    .details = "A time with no zone is local. Figures for --at are estimates from timelines of 48\n"
               "bins a job.\n",
    .examples =
        "  iotide fleet top --db centre.db --since 30d\n"
        "  iotide fleet top users --db centre.db --by metadata --file-system /home\n"
        "  iotide fleet top --db centre.db --at '2026-03-02 14:05' --file-system /scratch\n",
    .options = OPTIONS,
    .most_operands = SIZE_MAX,
    .run = run,
};
