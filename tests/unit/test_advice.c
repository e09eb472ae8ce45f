/* How time in calls becomes wall time, on jobs whose times are given. */
#include <math.h>

#include "analysis/advice/advice.h"
#include "base/error.h"
#include "base/hash.h"

#include "model/object_id.h"
#include "unit.h"

static struct iotide_job *job;
static struct iotide_advice advice;

static int set_up(void **state __attribute__((unused)))
{
    job = iotide_job_new();
    job->wall_s = 10;
    advice = (struct iotide_advice){0};
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    iotide_advice_free(&advice);
    iotide_job_free(job);
    return 0;
}

static uint32_t add_process(double start_s, double end_s, double busy_s)
{
    struct iotide_process *process = iotide_job_add_process(job);
    process->start_s = start_s;
    process->end_s = end_s;
    process->busy_s = busy_s;
    return (uint32_t)job->processes.count - 1;
}

/* In the layer's newest row. */
static void set(enum iotide_layer layer, const char *counter, int64_t value)
{
    struct iotide_table *table = &job->layers[layer];
    iotide_column_set(iotide_table_column_named(table, counter), table->row_count - 1, value);
}

/* So small that all of their time is at stake. */
static void add_small_writes(enum iotide_layer layer, const char *name, uint32_t process,
                             double seconds)
{
    uint32_t object = iotide_job_object(job, iotide_object_id(name, IOTIDE_OBJECT_FILE), name,
                                        IOTIDE_OBJECT_FILE);
    iotide_table_add_row(&job->layers[layer], object, process);
    set(layer, "WRITES", 1000000);
    set(layer, "BYTES_WRITTEN", 1000000);
    set(layer, "F_WRITE_TIME", iotide_bits_of(seconds));
}

static void assert_at_stake(double seconds)
{
    assert_int_equal(iotide_advise(job, &(struct iotide_advice_options){0}, &advice), 0);
    assert_float_equal(advice.io_s, seconds, 1e-6);
    for (size_t i = 0; i < advice.findings.count; i++) {
        const struct iotide_finding *finding = &advice.findings.items[i];
        if (strcmp(finding->rule, "small-requests") == 0) {
            assert_true(finding->stake_s <= advice.io_s && finding->stake_s > seconds * 0.99);
            return;
        }
    }
    fail();
}

TEST(processes_one_after_another_add_up)
{
    add_small_writes(IOTIDE_LAYER_POSIX, "/script", add_process(0, 10, 1), 1);
    add_small_writes(IOTIDE_LAYER_POSIX, "/a", add_process(0, 4, 2), 2);
    add_small_writes(IOTIDE_LAYER_POSIX, "/beside", add_process(3, 6, 2.5), 2.5);
    add_small_writes(IOTIDE_LAYER_POSIX, "/b", add_process(5, 9, 3), 3);
    assert_at_stake(5);
}

TEST(threads_count_as_their_process_was_busy)
{
    add_small_writes(IOTIDE_LAYER_POSIX, "/a", add_process(0, 10, 4), 32);
    assert_at_stake(4);
}

TEST(a_library_and_the_calls_beneath_it_count_once)
{
    uint32_t process = add_process(0, 10, IOTIDE_UNKNOWN);
    add_small_writes(IOTIDE_LAYER_POSIX, "/a", process, 2);
    add_small_writes(IOTIDE_LAYER_MPIIO, "/a", process, 3);
    add_small_writes(IOTIDE_LAYER_H5D, "/a:/data", process, 4);
    add_small_writes(IOTIDE_LAYER_POSIX, "/b", process, 1);
    assert_at_stake(5);
}

static void add_folded(const char *name, double seconds, int64_t slowest, double slowest_s)
{
    add_small_writes(IOTIDE_LAYER_POSIX, name, IOTIDE_NONE, seconds);
    set(IOTIDE_LAYER_POSIX, "SLOWEST_RANK", slowest);
    set(IOTIDE_LAYER_POSIX, "F_SLOWEST_RANK_TIME", iotide_bits_of(slowest_s));
}

TEST(different_slowest_ranks_of_folded_records_do_not_add_up)
{
    job->rank_count = 101;
    add_folded("/a", 100 + 3, 7, 3);
    add_folded("/b", 100 + 4, 9, 4);
    assert_at_stake(1 + 4);
    assert_int_equal(advice.findings.items[0].worst_rank, 9);
}

TEST(nothing_exceeds_the_wall_time)
{
    add_small_writes(IOTIDE_LAYER_POSIX, "/a", add_process(0, 10, IOTIDE_UNKNOWN), 1e300);
    add_small_writes(IOTIDE_LAYER_POSIX, "/b", 0, NAN);
    add_small_writes(IOTIDE_LAYER_POSIX, "/c", 0, -5);
    assert_at_stake(10);
}

TEST(a_layer_other_than_posix_is_judged)
{
    add_small_writes(IOTIDE_LAYER_REMOTE_HTTP, "https://example.org/a", add_process(0, 10, 6), 6);
    assert_at_stake(6);
    assert_non_null(strstr(advice.findings.items[0].action, "Make fewer requests"));
}

TEST(a_fault_without_times_has_no_stake)
{
    add_small_writes(IOTIDE_LAYER_POSIX, "/a", add_process(0, 10, IOTIDE_UNKNOWN), IOTIDE_UNKNOWN);
    assert_int_equal(iotide_advise(job, &(struct iotide_advice_options){0}, &advice), 0);
    assert_false(advice.is_negligible);
    assert_int_equal(advice.findings.count, 1);
    assert_true(advice.findings.items[0].stake_s < 0);
}

static void add_region(uint32_t parent, const char *name, double writes, double bytes, double io_s)
{
    uint32_t row = iotide_job_add_region_row(
        job, iotide_job_region(job, parent, name, IOTIDE_REGION_TYPE_PLAIN), 0);
    const double figures[IOTIDE_MEASURE_COUNT] = {[IOTIDE_MEASURE_WRITES] = writes,
                                                  [IOTIDE_MEASURE_OPERATIONS] = writes,
                                                  [IOTIDE_MEASURE_BYTES_WRITTEN] = bytes,
                                                  [IOTIDE_MEASURE_IO_TIME] = io_s};
    for (enum iotide_measure measure = IOTIDE_MEASURE_BYTES_READ; measure <= IOTIDE_MEASURE_IO_TIME;
         measure++)
        iotide_job_set_region_measure(job, row, measure, IOTIDE_EXCLUSIVE, figures[measure]);
}

TEST(the_region_with_such_calls_is_named_and_not_the_slowest)
{
    add_small_writes(IOTIDE_LAYER_POSIX, "/log", add_process(0, 10, 2), 2);
    iotide_job_start_regions(job);
    add_region(IOTIDE_ROOT_REGION, "checkpoint", 10, 1e9, 5);
    add_region(1, "log", 1e6, 1e6, 2);
    assert_at_stake(2);
    assert_int_equal(advice.findings.items[0].regions.count, 1);
    assert_non_null(strstr(advice.findings.items[0].evidence, "Region checkpoint/log has 100 %"));
}

TEST(a_profile_of_regions_alone_is_not_called_negligible)
{
    iotide_job_start_regions(job);
    assert_int_equal(iotide_advise(job, &(struct iotide_advice_options){0}, &advice), 0);
    assert_false(advice.is_negligible);
    assert_true(advice.io_s < 0);
}

static size_t pick(size_t count)
{
    static uint64_t calls;
    return iotide_hash_word(iotide_hash_word(++calls)) % count;
}

static void add_senseless_row(void)
{
    static const enum iotide_layer LAYERS[] = {IOTIDE_LAYER_POSIX, IOTIDE_LAYER_STDIO,
                                               IOTIDE_LAYER_MPIIO, IOTIDE_LAYER_H5D,
                                               IOTIDE_LAYER_DFS};
    static const char *const TIMES[] = {"F_READ_TIME", "F_WRITE_TIME", "F_META_TIME",
                                        "F_SLOWEST_RANK_TIME"};
    static const int64_t COUNTS[] = {-1, 0, 0, 0, 1, 3, 5000, 1 << 26, INT64_MAX, INT64_MIN};
    static const double SECONDS[] = {-1, 0, 1e-300, 0.1, 2, 1e308, INFINITY, NAN};
    enum iotide_layer layer = LAYERS[pick(IOTIDE_COUNT_OF(LAYERS))];
    size_t process = pick(job->processes.count + 1);
    add_small_writes(layer, pick(3) ? "/a" : "", process ? (uint32_t)process - 1 : IOTIDE_NONE, 1);
    for (enum iotide_counter_id id = 0; id <= IOTIDE_COUNTER_ID_COUNT; id++) {
        const char *name =
            id < IOTIDE_COUNTER_ID_COUNT ? iotide_counter_name(id) : "ACCESS1_LENGTH_D5";
        if (pick(3) && !iotide_unit_is_double(iotide_counter_named(name)->unit))
            set(layer, name, COUNTS[pick(IOTIDE_COUNT_OF(COUNTS))]);
    }
    for (size_t i = 0; i < IOTIDE_COUNT_OF(TIMES); i++)
        set(layer, TIMES[i], iotide_bits_of(SECONDS[pick(IOTIDE_COUNT_OF(SECONDS))]));
}

TEST(counters_that_make_no_sense_give_no_impossible_time)
{
    size_t found = 0;
    for (int round = 0; round < 1000; round++) {
        job->rank_count = (int64_t)pick(6) - 1;
        for (int64_t rank = 0; rank < (int64_t)pick(5); rank++) {
            uint32_t process = add_process(0, 10, pick(2) ? 3 : IOTIDE_UNKNOWN);
            job->processes.items[process].rank = rank;
        }
        for (size_t rows = pick(8); rows > 0; rows--)
            add_senseless_row();
        assert_int_equal(iotide_advise(job, &(struct iotide_advice_options){.all = true}, &advice),
                         0);
        assert_true(advice.io_s <= job->wall_s);
        for (size_t i = 0; i < advice.findings.count; i++, found++)
            assert_true(advice.findings.items[i].stake_s <= advice.io_s);
        tear_down(NULL);
        set_up(NULL);
    }
    assert_true(found > 100);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(processes_one_after_another_add_up),
        CASE(threads_count_as_their_process_was_busy),
        CASE(a_library_and_the_calls_beneath_it_count_once),
        CASE(different_slowest_ranks_of_folded_records_do_not_add_up),
        CASE(nothing_exceeds_the_wall_time),
        CASE(a_layer_other_than_posix_is_judged),
        CASE(a_fault_without_times_has_no_stake),
        CASE(a_profile_of_regions_alone_is_not_called_negligible),
        CASE(counters_that_make_no_sense_give_no_impossible_time),
        CASE(the_region_with_such_calls_is_named_and_not_the_slowest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
