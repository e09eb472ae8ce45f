#include <math.h>
#include <stdlib.h>

#include "base/json.h"
#include "base/safe_text.h"
#include "base/units.h"
#include "output/csv.h"
#include "output/grid.h"
#include "unit.h"

static char *captured;
static size_t captured_size;

static FILE *capture(void)
{
    return open_memstream(&captured, &captured_size);
}

static void assert_printed(FILE *out, const char *expected)
{
    fclose(out);
    assert_string_equal(captured, expected);
    free(captured);
}

TEST(numbers_take_the_largest_unit_that_they_reach)
{
    assert_string_equal(iotide_size_text(800).text, "800 B");
    assert_string_equal(iotide_size_text(3200).text, "3.12 KiB");
    assert_string_equal(iotide_size_text((1 << 20) - 1).text, "1024 KiB");
    assert_string_equal(iotide_size_text(-1).text, "-");
    assert_string_equal(iotide_rate_text(565500).text, "565.50 kB/s");
    assert_string_equal(iotide_duration_text(0).text, "0 s");
    assert_string_equal(iotide_duration_text(0.23822).text, "238.22 ms");
    assert_string_equal(iotide_duration_text(90).text, "1.50 min");
    assert_string_equal(iotide_duration_text(1e300).text, "1.16e+295 d");
    assert_string_equal(iotide_percent_text(1).text, "100.00 %");
    assert_string_equal(iotide_count_text(INT64_MAX).text, "9,223,372,036,854,775,807");
    assert_string_equal(iotide_short_count_text(999990).text, "1.0M");
    assert_string_equal(iotide_double_text(0.1).text, "0.1");
    assert_string_equal(iotide_double_text(100).text, "100");
    assert_string_equal(iotide_double_text(1.2e-8).text, "0.000000012");
    assert_string_equal(iotide_double_text(0.1 + 0.2).text, "0.30000000000000004");
}

TEST(controls_and_stray_bytes_are_spelled_out)
{
    static const char *const CASES[][2] = {
        {"a\nb\x1b[2J\x7f", "a\\nb\\x1b[2J\\x7f"},
        {"\xc2\x9b \x9b", "\\u009b \\x9b"},
        {"\xe2\x80\xaegpj\xe2\x80\xac", "\\u202egpj\\u202c"},
        {"\xc0\xaf\xed\xa0\x80\xe2\x82", "\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82"},
        {"a\\nb s/\\(é\\)/", "a\\\\nb s/\\(é\\)/"}};
    char safe[64];
    for (size_t i = 0; i < IOTIDE_COUNT_OF(CASES); i++)
        assert_string_equal(iotide_safe_copy(safe, sizeof safe, CASES[i][0]), CASES[i][1]);
    assert_string_equal(iotide_safe_copy(safe, 4, "ab\n"), "ab");
    assert_int_equal(iotide_safe_width("日本e\xcc\x81\n"), 7);
}

TEST(json_stays_valid_whatever_it_is_given)
{
    struct iotide_json json = {.out = capture()};
    iotide_json_object(&json, NULL);
    iotide_json_line_array(&json, "a\"");
    iotide_json_text(&json, NULL,
                     "é\xff\x1b\n\xef\xbf\xbd"
                     "ff");
    iotide_json_double(&json, NULL, NAN);
    iotide_json_nonneg_int(&json, NULL, -1);
    iotide_json_end(&json);
    iotide_json_array(&json, "b");
    iotide_json_end(&json);
    iotide_json_end(&json);
    assert_printed(json.out,
                   "{\n  \"a\\\"\": [\"é\\ufffdff\\u001b\\n\\ufffdef\\ufffdbf\\ufffdbdff\", "
                   "null, null],\n  \"b\": []\n}\n");
}

TEST(csv_holds_no_formulas)
{
    struct iotide_csv csv = {.out = capture()};
    iotide_csv_text(&csv, " =SUM(1,\"2\")\n");
    iotide_csv_double(&csv, NAN);
    iotide_csv_text(&csv, "@x");
    iotide_csv_int(&csv, -3);
    iotide_csv_end_row(&csv);
    assert_printed(csv.out, "\"' =SUM(1,\"\"2\"\")\\n\",,'@x,-3\n");
}

TEST(a_grid_fits_the_screen_and_drops_empty_columns)
{
    static const struct iotide_grid_column COLUMNS[] = {
        {"path", IOTIDE_ALIGN_PATH}, {"unused", IOTIDE_ALIGN_LEFT}, {"n", IOTIDE_ALIGN_RIGHT}};
    static const char *const CELLS[] = {"/scratch/someone/日本/out.h5", "", "1", "/a", "", "200"};
    struct iotide_screen screen = {.out = capture(), .width = 23};
    struct iotide_grid grid = {.columns = COLUMNS, .column_count = IOTIDE_COUNT_OF(COLUMNS)};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(CELLS); i++)
        iotide_grid_cell(&grid, CELLS[i]);
    assert_int_equal(iotide_grid_print(&grid, &screen), 0);
    assert_printed(screen.out, "  path                n\n"
                               "  /sc...本/out.h5     1\n"
                               "  /a                200\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_the_largest_unit_that_they_reach),
        cmocka_unit_test(controls_and_stray_bytes_are_spelled_out),
        cmocka_unit_test(json_stays_valid_whatever_it_is_given),
        cmocka_unit_test(csv_holds_no_formulas),
        cmocka_unit_test(a_grid_fits_the_screen_and_drops_empty_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
