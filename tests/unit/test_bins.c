/* test_bins.c: the rebinner keeps every amount, and puts it where it overlaps. */
#include <math.h>

#include "model/bins.h"
#include "unit.h"

enum { COUNT = 8 };

static void assert_values(const double *values, const double *expected)
{
    for (size_t i = 0; i < COUNT; i++)
        assert_true(expected[i] ? fabs(values[i] - expected[i]) < 1e-9 : values[i] == 0);
}

TEST(shares_by_overlap_with_and_without_steps)
{
    for (int with_steps = 0; with_steps < 2; with_steps++) {
        double values[COUNT] = {0}, steps[COUNT] = {0};
        struct iotide_bins bins = {10, 2, COUNT, values};
        iotide_bins_add(&bins, with_steps ? steps : NULL, (struct iotide_span){11, 20.5}, 95);
        iotide_bins_add(&bins, with_steps ? steps : NULL, (struct iotide_span){25, 25}, 7);
        iotide_bins_apply_steps(&bins, steps);
        assert_values(values, (double[]){10, 20, 20, 20, 20, 5, 0, 7});
    }
}

TEST(keeps_or_drops_what_lies_outside)
{
    double kept[COUNT] = {0}, overlap[COUNT] = {0};
    const struct iotide_span spans[] = {{-2, 2}, {9, 10}};
    for (size_t i = 0; i < 2; i++) {
        iotide_bins_add(&(struct iotide_bins){0, 1, COUNT, kept}, NULL, spans[i], 8);
        iotide_bins_add_overlap(&(struct iotide_bins){0, 1, COUNT, overlap}, NULL, spans[i], 8);
    }
    assert_values(kept, (double[]){4, 4, 0, 0, 0, 0, 0, 8});
    assert_values(overlap, (double[COUNT]){2, 2});
}

TEST(rounding_leaves_no_trace_in_a_neighbour)
{
    double values[COUNT] = {0};
    iotide_bins_add(&(struct iotide_bins){0, 0.1, COUNT, values}, NULL,
                    (struct iotide_span){0.3, 0.3 + 0.1}, 5);
    assert_values(values, (double[COUNT]){[3] = 5});
}

TEST(apportions_exactly)
{
    double values[COUNT] = {1, 1, 0, 1};
    struct iotide_bins bins = {0, 1, COUNT, values};
    const int64_t totals[] = {1, 100, INT64_MAX};
    for (size_t i = 0; i < 3; i++) {
        int64_t parts[COUNT];
        assert_int_equal(iotide_bins_apportion(&bins, totals[i], parts), 0);
        assert_int_equal(parts[0] + parts[1] + parts[3], totals[i]);
        assert_true(parts[2] == 0 && parts[COUNT - 1] == 0);
    }
    assert_int_equal(iotide_bins_apportion(&(struct iotide_bins){0, 1, 1, values + 2}, 5, NULL),
                     -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_by_overlap_with_and_without_steps),
        cmocka_unit_test(keeps_or_drops_what_lies_outside),
        cmocka_unit_test(rounding_leaves_no_trace_in_a_neighbour),
        cmocka_unit_test(apportions_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
