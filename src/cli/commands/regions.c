/* regions.c: `iotide regions`: the tree of code regions with their time and I/O, in iotide's
 * layout or in that of `cali-query -T`. */
#include <inttypes.h>

#include "cli/commands.h"
#include "formats/cali/cali.h"
#include "formats/cali/recipes/recipes.h"
#include "output/regions.h"

enum { WIDTH_OFF_A_TERMINAL = 100 };

static int print(struct iotide_output_options *out, const struct iotide_regions_page *page)
{
    if (out->form == IOTIDE_IN_JSON)
        return iotide_print_regions_json(stdout, page);
    if (out->form == IOTIDE_IN_CSV) {
        iotide_print_regions_csv(stdout, page);
        return 0;
    }
    if (!out->screen.is_terminal)
        out->screen.width = WIDTH_OFF_A_TERMINAL;
    return iotide_print_regions_text(&out->screen, page);
}

static bool gives_io(const struct iotide_regions *regions)
{
    for (size_t i = 0; i < regions->columns.count; i++)
        if (iotide_measure_is_io(regions->columns.items[i].metric.measure))
            return true;
    return false;
}

static int show(const char *path, struct iotide_output_options *out,
                struct iotide_regions_page page)
{
    struct iotide_region_tree tree;
    if (iotide_region_tree_of_rank(page.job, page.rank, &tree) < 0)
        return iotide_report_memory();
    page.tree = &tree;
    int status = IOTIDE_EXIT_DONE;
    if (page.rank >= 0 && tree.count == 1) {
        if (page.job->processes.count)
            iotide_notify("%s: has no regions of rank %" PRId64, path, page.rank);
        else
            iotide_notify("%s: is already reduced over ranks, so it has none for --rank", path);
        status = IOTIDE_EXIT_FAILED;
    } else if (print(out, &page) < 0) {
        status = iotide_report_memory();
    }
    fflush(stdout);
    if (page.job->regions.paths.count < 2)
        iotide_notify(
            "%s: note: It has no regions. A program marks them with iotide_region_begin(), "
            "iotide.region() or Caliper's macros.",
            path);
    else if (!gives_io(&page.job->regions))
        iotide_notify("%s: note: It does not give the regions' I/O.", path);
    iotide_say_caveats(path, page.job);
    iotide_region_tree_free(&tree);
    return status;
}

/* Drops the note that a Caliper profile has no files or timeline: this command shows neither. */
static int load(const struct iotide_arguments *arguments, struct iotide_job **job)
{
    int status = iotide_inputs_one(arguments, job);
    size_t kept = 0;
    for (size_t i = 0; status == IOTIDE_EXIT_DONE && i < (*job)->notes.count; i++)
        if (strcmp((*job)->notes.items[i].text, IOTIDE_CALI_LACKS_NOTE) != 0)
            (*job)->notes.items[kept++] = (*job)->notes.items[i];
    if (status == IOTIDE_EXIT_DONE)
        (*job)->notes.count = kept;
    return status;
}

static int show_as_cali_query(const struct iotide_arguments *arguments)
{
    static const char *const OTHERS[] = {"json", "csv", "rank", "depth", "exclusive", "wide", NULL};
    const char *misplaced = iotide_any_flag(arguments, OTHERS);
    if (misplaced)
        return iotide_usage_error(arguments->command, "-T is a fixed layout, and takes no --%s",
                                  misplaced);
    struct iotide_job *job;
    struct iotide_error error;
    int status = load(arguments, &job);
    if (status != IOTIDE_EXIT_DONE)
        return status;
    if (iotide_print_cali_query_tree(stdout, job, &error) < 0)
        status = iotide_report(&error);
    fflush(stdout);
    if (!iotide_job_is_complete(job))
        iotide_say_caveats(arguments->operands[0], job);
    iotide_job_free(job);
    return status;
}

static int run(const struct iotide_arguments *arguments)
{
    if (iotide_flag(arguments, "cali-query"))
        return show_as_cali_query(arguments);
    struct iotide_output_options out;
    int64_t rank = IOTIDE_UNKNOWN, depth = UINT32_MAX;
    if (!iotide_output_options_read(arguments, stdout, &out) ||
        !iotide_value_int(arguments, "rank", 0, INT64_MAX, &rank) ||
        !iotide_value_int(arguments, "depth", 1, UINT32_MAX, &depth))
        return IOTIDE_EXIT_USAGE;
    struct iotide_job *job;
    int status = load(arguments, &job);
    if (status != IOTIDE_EXIT_DONE)
        return status;
    status = show(arguments->operands[0], &out,
                  (struct iotide_regions_page){.job = job,
                                               .rank = rank,
                                               .io_scope = iotide_flag(arguments, "exclusive")
                                                               ? IOTIDE_EXCLUSIVE
                                                               : IOTIDE_INCLUSIVE,
                                               .most_depth = (uint32_t)depth,
                                               .is_uncut = iotide_flag(arguments, "wide")});
    iotide_job_free(job);
    return status;
}

static const struct iotide_option OPTIONS[] = {
    {"exclusive", NULL, NULL, "show each region's own I/O, without that of the regions inside it"},
    {"rank", NULL, "N", "only what this rank did"},
    {"depth", NULL, "N", "only the first N levels"},
    {"wide", NULL, NULL, "never shorten a name"},
    {"merge", NULL, NULL, "read all inputs as one job"},
    {"cali-query", "T", NULL, "print as `cali-query -T` does"},
    IOTIDE_OPTION_JSON,
    IOTIDE_OPTION_CSV,
    IOTIDE_OPTION_COLOR,
    {0},
};

const struct iotide_command iotide_command_regions = {
    .name = "regions",
    .operands = "INPUT...",
    .purpose = "Show the tree of code regions, with their time and I/O",
    .details = "Regions are in order of first visit. Time and I/O include those of the regions\n"
               "inside; 'self' is the time without them. JSON and CSV have every figure, both\n"
               "inclusive and exclusive, with its min, max, average and total across ranks.\n",
    .examples = "  iotide regions run.iotide\n"
                "  iotide regions run.iotide --exclusive --rank 0\n"
                "  iotide regions profile.cali --csv > regions.csv\n",
    .options = OPTIONS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
