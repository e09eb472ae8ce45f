#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fixed_text.h"
#include "base/path.h"
#include "collect/journal/mask.h"
#include "schema/layers.h"
#include "spool/policy.h"
#include "unit.h"

static struct iotide_settings settings;

/* `variable` may be NULL. */
static void resolve(const char *text, char *variable)
{
    char choice[64];
    FILE *file = tmpfile();
    assert_true(file && fputs(text, file) >= 0 && fflush(file) == 0);
    snprintf(choice, sizeof choice, "IOTIDE_CONFIG=/proc/self/fd/%d", fileno(file));
    memset(&settings, 0, sizeof settings);
    iotide_settings_resolve(&settings,
                            (char *[]){choice, "HOME=/no/home", "USER=me", variable, NULL});
    fclose(file);
}

static void expect(const char *text, enum iotide_setting setting, const char *value)
{
    char shown[256];
    resolve(text, NULL);
    assert_string_equal(settings.first_fault, "");
    iotide_setting_shown(&settings, setting, shown, sizeof shown);
    assert_string_equal(shown, value);
}

static void expect_fault(const char *text, const char *words)
{
    resolve(text, NULL);
    assert_int_equal(settings.fault_count, 1);
    assert_non_null(strstr(settings.first_fault, words));
}

TEST(a_line_may_be_spelled_in_many_ways)
{
    expect("log_dir=/a b", IOTIDE_SETTING_LOG_DIR, "/a b");
    expect("\xef\xbb\xbf; note\r\n\r\n\tLog-Dir\t/a # why\r\n", IOTIDE_SETTING_LOG_DIR, "/a");
    expect("IOTIDE_LOG_DIR = \"/a #1\" # why", IOTIDE_SETTING_LOG_DIR, "/a #1");
    expect("log_dir\u00a0=\u00a0\u201c/a\u201d", IOTIDE_SETTING_LOG_DIR, "/a");
    expect("log_dir = /it's#1", IOTIDE_SETTING_LOG_DIR, "/it's#1");
    expect("log_dir = /a\rlog_dir = /b\r", IOTIDE_SETTING_LOG_DIR, "/b");
}

TEST(lists_grow_and_items_may_be_quoted)
{
    expect("exclude = a , b,\nexclude = c", IOTIDE_SETTING_EXCLUDE, "a,b,c");
    expect("exclude = \"a\", 'b' # why", IOTIDE_SETTING_EXCLUDE, "a,b");
    expect("mask =", IOTIDE_SETTING_MASK, "");
    resolve("exclude = a\\,b", NULL);
    assert_string_equal(iotide_setting_text(&settings, IOTIDE_SETTING_EXCLUDE), "a,b");
}

TEST(home_and_variables_are_expanded)
{
    expect("log_dir = ~/logs", IOTIDE_SETTING_LOG_DIR, "/no/home/logs");
    expect("log_dir = /logs/$USER/${USER}s", IOTIDE_SETTING_LOG_DIR, "/logs/me/mes");
    expect("exclude = *~, ~/a, '$USER', a$", IOTIDE_SETTING_EXCLUDE, "*~,/no/home/a,$USER,a$");
    expect_fault("log_dir = $SCRATCH/logs", "not set");
}

TEST(sizes_step_by_1024)
{
    resolve("min_bytes = 3 KiB\nspool_limit = 2g\ntrace_limit = 10B", NULL);
    assert_int_equal(iotide_setting_number(&settings, IOTIDE_SETTING_MIN_BYTES), 3072);
    assert_int_equal(iotide_setting_number(&settings, IOTIDE_SETTING_SPOOL_LIMIT), 2ull << 30);
    assert_int_equal(iotide_setting_number(&settings, IOTIDE_SETTING_TRACE_LIMIT), 10);
}

TEST(a_bad_line_is_named_and_changes_nothing)
{
    expect_fault("min_bytes = 5\n\nmin_bytes = 1.5G", ":3: min_bytes: expected a size");
    assert_int_equal(iotide_setting_number(&settings, IOTIDE_SETTING_MIN_BYTES), 5);
    expect_fault("min_bytes = 99999999999T", "expected a size");
    expect_fault("trace_ranks = 7-3", "expected ranks");
    expect_fault("trace", "expected NAME = VALUE");
    expect_fault("log_dir = \"/a", "not closed");
    expect_fault("exclude = a\nexclude = b, [", "exclude");
    assert_true(iotide_records_path(&settings, "/b"));
    assert_false(iotide_records_path(&settings, "/a"));
}

TEST(a_variable_replaces_a_files_list)
{
    resolve("exclude = a", "IOTIDE_EXCLUDE=b");
    assert_true(iotide_records_path(&settings, "/a"));
    assert_false(iotide_records_path(&settings, "/b"));
    resolve("exclude = a", "IOTIDE_EXCLUDE=");
    assert_true(iotide_records_path(&settings, "/a"));
}

TEST(the_longest_pattern_decides)
{
    resolve("include = /data, /data/tmp/kept\nexclude = /data/tmp", NULL);
    assert_true(iotide_records_path(&settings, "/data/a"));
    assert_false(iotide_records_path(&settings, "/data/tmp/a"));
    assert_true(iotide_records_path(&settings, "/data/tmp/kept/a"));
    assert_false(iotide_records_path(&settings, "/home/a"));
}

TEST(system_folders_fold_unless_they_hold_data)
{
    resolve("include = /opt/data", NULL);
    assert_string_equal(iotide_system_directory(&settings, "/usr/lib/a", "/"), "/usr");
    assert_string_equal(iotide_system_directory(&settings, "/var/log/a", "/var"), "/var");
    assert_null(iotide_system_directory(&settings, "/usrs/a", "/"));
    assert_null(iotide_system_directory(&settings, "/dev/shm/a", "/"));
    assert_null(iotide_system_directory(&settings, "/var/job/a", "/var/job"));
    assert_null(iotide_system_directory(&settings, "/opt/data/a", "/"));
}

TEST(layers_and_ranks_are_chosen)
{
    resolve("include_layers = posix, stdio\nexclude_layers = STDIO\ntrace_ranks = 0, 4-", NULL);
    assert_int_equal(iotide_recorded_layers(&settings), 1 << IOTIDE_LAYER_POSIX);
    assert_false(iotide_traces_rank(&settings, 0));
    resolve("trace_ranks = 0, 4-", "IOTIDE_TRACE=on");
    assert_true(iotide_traces_rank(&settings, -1) && iotide_traces_rank(&settings, 9));
    assert_false(iotide_traces_rank(&settings, 3));
}

#define IS_LAUNCHER(on_terminal, ...)                                                           \
    (iotide_launcher_reason(&settings, "/bin/x", (char *[]){__VA_ARGS__, NULL}, on_terminal) != \
     NULL)

TEST(a_shell_with_no_work_of_its_own_is_a_launcher)
{
    resolve("", NULL);
    assert_true(IS_LAUNCHER(false, "-bash"));
    assert_true(IS_LAUNCHER(true, "/bin/zsh", "-o", "vi"));
    assert_true(IS_LAUNCHER(false, "sh", "-eo", "pipefail", "/spool/job1/slurm_script"));
    assert_false(IS_LAUNCHER(false, "bash"));
    assert_false(IS_LAUNCHER(true, "bash", "-lc", "ls"));
    assert_false(IS_LAUNCHER(true, "bash", "script.sh", "-i"));
    assert_false(IS_LAUNCHER(true, "python", "-i"));
}

static void expect_path(const char *base, const char *path, size_t size, const char *normal)
{
    char out[64];
    iotide_join(out, sizeof out, base);
    assert_int_equal(iotide_path_append(out, strlen(base), size, path), strlen(normal));
    assert_string_equal(out, normal);
}

TEST(paths_are_normalised_by_their_text)
{
    expect_path("/a/b", ".//c/./../d/", 64, "/a/b/d");
    expect_path("/a", "../../..", 64, "/");
    expect_path("", "/.../..a", 64, "/.../..a");
    expect_path("/a", "b/this-does-not-fit", 16, "/a/b/...");
}

static void expect_masked(const char *line, const char *masked)
{
    struct iotide_job *job = iotide_job_new();
    const char *patterns = iotide_setting_text(&settings, IOTIDE_SETTING_MASK);
    assert_string_equal(iotide_mask_secrets(job, patterns, line), masked);
    iotide_job_free(job);
}

TEST(secrets_are_masked)
{
    resolve("", NULL);
    expect_masked("a --Password x -v", "a --Password *** -v");
    expect_masked("a --token 'x y' b", "a --token *** b");
    expect_masked("a '--api-key=x y' b", "a '--api-key=***' b");
    expect_masked("env AWS_SECRET_ACCESS_KEY=x a", "env AWS_SECRET_ACCESS_KEY=*** a");
    expect_masked("sh -c 'a --secret '\\''x y'\\'' b'", "sh -c 'a --secret *** b'");
    expect_masked("a https://me:x@y@host:80/p", "a https://me:***@host:80/p");
    expect_masked("a http://host/?token=x", "a http://host/?***");
    expect_masked("a --tokens 5 password http://host:80/a@b",
                  "a --tokens 5 password http://host:80/a@b");
    resolve("mask = -p", NULL);
    expect_masked("a -p x p=1", "a -p *** p=1");
    resolve("mask =", NULL);
    expect_masked("a --token x s3://me:x@host", "a --token x s3://me:x@host");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_may_be_spelled_in_many_ways),
        cmocka_unit_test(lists_grow_and_items_may_be_quoted),
        cmocka_unit_test(home_and_variables_are_expanded),
        cmocka_unit_test(sizes_step_by_1024),
        cmocka_unit_test(a_bad_line_is_named_and_changes_nothing),
        cmocka_unit_test(a_variable_replaces_a_files_list),
        cmocka_unit_test(the_longest_pattern_decides),
        cmocka_unit_test(system_folders_fold_unless_they_hold_data),
        cmocka_unit_test(layers_and_ranks_are_chosen),
        cmocka_unit_test(a_shell_with_no_work_of_its_own_is_a_launcher),
        cmocka_unit_test(paths_are_normalised_by_their_text),
        cmocka_unit_test(secrets_are_masked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
