#include "model/object_id.h"
#include "unit.h"

TEST(a_page_keeps_its_cells_as_it_widens)
{
    static const int64_t values[] = {0, -1, 127, 128, -40000, INT32_MAX + 1LL, INT64_MIN};
    struct iotide_column column = {0};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(values); i++)
        assert_int_equal(iotide_column_set(&column, 5000 + i, values[i]), 0);
    for (size_t i = 0; i < IOTIDE_COUNT_OF(values); i++)
        assert_int_equal(iotide_column_get(&column, 5000 + i), values[i]);
    assert_int_equal(iotide_column_get(&column, 3), 0);
    assert_int_equal(iotide_column_get(&column, 1000000), 0);
    iotide_column_free(&column);
}

TEST(a_table_takes_only_counters_of_the_schema)
{
    struct iotide_table table = {0};
    assert_int_equal(iotide_table_add_row(&table, 7, IOTIDE_NONE), 0);
    assert_int_equal(iotide_table_process(&table, 0), IOTIDE_NONE);
    assert_null(iotide_table_find(&table, "READS"));
    assert_non_null(iotide_table_column(&table, "FAILED_ENOENT"));
    assert_null(iotide_table_column(&table, "NO_SUCH_COUNTER"));
    iotide_table_free(&table);
}

TEST(ids_are_darshans)
{
    assert_int_equal(iotide_object_id("<STDOUT>", IOTIDE_OBJECT_FILE), 15920181672442173319u);
    assert_int_equal(iotide_object_id("heatmap:POSIX", IOTIDE_OBJECT_FILE), 16592106915301738621u);
    assert_int_not_equal(iotide_object_id("/usr", IOTIDE_OBJECT_SYSTEM),
                         iotide_object_id("/usr", IOTIDE_OBJECT_DIRECTORY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_page_keeps_its_cells_as_it_widens),
        cmocka_unit_test(a_table_takes_only_counters_of_the_schema),
        cmocka_unit_test(ids_are_darshans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
