#include "base/glob.h"
#include "unit.h"

TEST(wildcards_match_the_whole_text)
{
    assert_true(iotide_glob_matches("F_*_TIME", "F_MAX_READ_TIME"));
    assert_true(iotide_glob_matches("a?[0-9][!x]", "ab3y"));
    assert_true(iotide_glob_matches("a\\*", "a*"));
    assert_false(iotide_glob_matches("a\\*", "ab"));
    assert_false(iotide_glob_matches("F_*_TIME", "F_READ_TIME_SIZE"));
    assert_false(iotide_glob_matches("[!x]", "x"));
}

TEST(a_folder_covers_what_is_under_it)
{
    assert_true(iotide_glob_matches_path("/data", "/data/run/x"));
    assert_true(iotide_glob_matches_path("/data/", "/data/run/x"));
    assert_true(iotide_glob_matches_path("/", "/data"));
    assert_false(iotide_glob_matches_path("/data", "/database/x"));
    assert_false(iotide_glob_matches_path("/run", "/data/run/x"));
}

TEST(a_relative_pattern_begins_at_any_component)
{
    assert_true(iotide_glob_matches_path("*.h5", "/data/a.h5"));
    assert_true(iotide_glob_matches_path("run/x", "/data/run/x"));
    assert_false(iotide_glob_matches_path("un/x", "/data/run/x"));
    assert_false(iotide_glob_matches_path("*.h5", "/data/a.h55"));
}

TEST(faults_are_named)
{
    assert_null(iotide_glob_error("/a/[]b]*\\["));
    assert_string_equal(iotide_glob_error("/a/[b"), "a [ is never closed");
    assert_string_equal(iotide_glob_error("a\\"), "it ends with a backslash");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wildcards_match_the_whole_text),
        cmocka_unit_test(a_folder_covers_what_is_under_it),
        cmocka_unit_test(a_relative_pattern_begins_at_any_component),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
