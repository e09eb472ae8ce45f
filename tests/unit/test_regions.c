#include <math.h>

#include "formats/log/log.h"
#include "model/anonymise.h"
#include "model/facts.h"
#include "model/merge.h"
#include "model/region_tree.h"
#include "unit.h"

static struct iotide_error error;

static void set(struct iotide_job *job, uint32_t row, struct iotide_region_metric metric,
                int64_t cell)
{
    metric.alias = metric.unit = "";
    assert_int_equal(
        iotide_job_set_region_cell(job, row, iotide_job_region_column(job, &metric), cell), 0);
}

static void add_reduced(struct iotide_job *job, uint32_t region, const double *min_max_mean_sum)
{
    static const char *const NAMES[] = {"min", "max", "mean", "sum"};
    uint32_t row = iotide_job_add_region_row(job, region, IOTIDE_NONE);
    for (unsigned i = 0; i < IOTIDE_COUNT_OF(NAMES); i++)
        set(job, row,
            (struct iotide_region_metric){.name = NAMES[i],
                                          .measure = IOTIDE_MEASURE_TIME,
                                          .scope = IOTIDE_INCLUSIVE,
                                          .statistic = IOTIDE_MIN_OF_RANKS + i},
            iotide_bits_of(min_max_mean_sum[i]));
}

/* As a profile of two ranks that came reduced, with a branch that has only a column of text. */
static struct iotide_job *reduced_job(double scale)
{
    struct iotide_job *job = iotide_job_new();
    uint32_t top = iotide_job_region(job, IOTIDE_ROOT_REGION, "main", IOTIDE_REGION_TYPE_PLAIN);
    uint32_t series = iotide_job_region(job, IOTIDE_ROOT_REGION, "series", IOTIDE_REGION_TYPE_LOOP);
    add_reduced(job, top, (double[]){4 * scale, 6 * scale, 5 * scale, 10 * scale});
    add_reduced(job, iotide_job_region(job, top, "solve", IOTIDE_REGION_TYPE_PHASE),
                (double[]){1, 2, 1.5, 3});
    set(job, iotide_job_add_region_row(job, series, IOTIDE_NONE),
        (struct iotide_region_metric){
            .name = "channel", .type = IOTIDE_CELL_TEXT, .measure = IOTIDE_MEASURE_OTHER},
        iotide_job_add_blob(job, "private", strlen("private")));
    iotide_job_add_typed_metadata(job, "size", "unsigned int", "2");
    return job;
}

static struct iotide_job *through_a_log(struct iotide_job *job)
{
    char path[32];
    struct iotide_output output = {.path = path, .stream = tmpfile()};
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(output.stream));
    assert_int_equal(iotide_format_log.write(job, &output, &error), 0);
    fflush(output.stream);
    iotide_job_free(job);
    job = iotide_job_load(path, &error);
    fclose(output.stream);
    return job;
}

static const char *channel_of(const struct iotide_job *job, size_t row)
{
    return iotide_job_blob(job, &job->regions.columns.items[4].cells, row).bytes;
}

TEST(reduced_rows_give_only_what_follows_from_them)
{
    struct iotide_job *job = through_a_log(reduced_job(1));
    struct iotide_region_tree tree;
    assert_int_equal(iotide_region_tree_of(job, &tree), 0);
    assert_int_equal(tree.count, 3);
    const struct iotide_rank_spread *top = tree.nodes[1].metrics[IOTIDE_MEASURE_TIME];
    assert_true(top[IOTIDE_INCLUSIVE].min == 4 && top[IOTIDE_INCLUSIVE].mean == 5);
    assert_true(top[IOTIDE_EXCLUSIVE].total == 7 && isnan(top[IOTIDE_EXCLUSIVE].max));
    assert_true(tree.nodes[2].metrics[IOTIDE_MEASURE_TIME][IOTIDE_EXCLUSIVE].max == 2);
    assert_true(isnan(tree.nodes[2].metrics[IOTIDE_MEASURE_CALLS][IOTIDE_EXCLUSIVE].total));
    assert_int_equal(tree.nodes[2].kind, IOTIDE_REGION_TYPE_PHASE);
    assert_string_equal(channel_of(job, 2), "private");
    assert_string_equal(job->metadata.items[0].type, "unsigned int");
    iotide_region_tree_free(&tree);
    iotide_job_free(job);
}

TEST(reduced_rows_merge_and_are_anonymised)
{
    struct iotide_merger *merger = iotide_merger_new(NULL, false);
    assert_int_equal(iotide_merger_add(merger, reduced_job(1), &error), 0);
    assert_int_equal(iotide_merger_add(merger, reduced_job(2), &error), 0);
    struct iotide_job *job = iotide_merger_finish(merger, &error);
    iotide_merger_free(merger);
    assert_string_equal(channel_of(job, 5), "private");
    assert_int_equal(iotide_job_anonymise(job, "key", 3), 0);
    assert_int_equal(strlen(channel_of(job, 5)), 16);
    struct iotide_region_tree tree;
    assert_int_equal(iotide_region_tree_of(job, &tree), 0);
    struct iotide_rank_spread top = tree.nodes[1].metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE];
    assert_true(top.min == 4 && top.max == 12 && top.mean == 7.5 && top.total == 30);
    iotide_region_tree_free(&tree);
    iotide_job_free(job);
}

TEST(a_row_of_a_missing_region_is_refused)
{
    struct iotide_job *job = reduced_job(1);
    job->regions.rows.items[0].region = 99;
    assert_null(through_a_log(job));
    assert_non_null(strstr(error.message, "a region that the log lacks"));
}

TEST(a_very_deep_tree_needs_no_recursion)
{
    enum { DEPTH = 50000 };
    struct iotide_job *job = iotide_job_new();
    uint32_t region = IOTIDE_ROOT_REGION;
    for (int i = 0; i < DEPTH; i++)
        region = iotide_job_region(job, region, "down", IOTIDE_REGION_TYPE_PLAIN);
    iotide_job_add_process(job);
    iotide_job_set_region_measure(job, iotide_job_add_region_row(job, region, 0),
                                  IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE, 2);
    struct iotide_region_tree tree;
    assert_int_equal(iotide_region_tree_of(job, &tree), 0);
    assert_int_equal(tree.nodes[DEPTH].depth, DEPTH);
    assert_true(tree.nodes[1].metrics[IOTIDE_MEASURE_TIME][IOTIDE_INCLUSIVE].total == 2);
    struct iotide_region_path path = iotide_region_path(job, region);
    assert_memory_equal(path.text, "...", 3);
    assert_string_equal(path.text + sizeof path.text - sizeof "/down", "/down");
    iotide_region_tree_free(&tree);
    iotide_job_free(job);
}

TEST(a_typed_value_is_a_number_only_if_nothing_would_be_lost)
{
    static const char *const CASES[][2] = {
        {"0", "int"},        {"-12", "int"},    {"1.5", "double"},
        {"1e-3", "double"},  {"true", "bool"},  {"007", "string"},
        {"1e999", "string"}, {"nan", "string"}, {"0x10", "string"},
        {"1.2.3", "string"}, {"", "string"},    {"99999999999999999999", "string"}};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(CASES); i++)
        assert_string_equal(iotide_guess_type(CASES[i][0]), CASES[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reduced_rows_give_only_what_follows_from_them),
        cmocka_unit_test(reduced_rows_merge_and_are_anonymised),
        cmocka_unit_test(a_row_of_a_missing_region_is_refused),
        cmocka_unit_test(a_very_deep_tree_needs_no_recursion),
        cmocka_unit_test(a_typed_value_is_a_number_only_if_nothing_would_be_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
