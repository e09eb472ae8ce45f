/* iotide/log.h, as a C program uses it. The sanitizers check who frees what. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "iotide/log.h"
#include "unit.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { ROWS = 1000 };

static struct iotide_log_error error;

/* Row i moves i + 1 bytes at second i. */
static struct iotide_log *sample_log(void)
{
    double starts[ROWS], ends[ROWS], bytes[ROWS];
    for (int i = 0; i < ROWS; i++) {
        starts[i] = i;
        ends[i] = i + 0.25;
        bytes[i] = i + 1;
    }
    struct iotide_log *log = iotide_log_from_arrays(starts, ends, bytes, ROWS, NULL, &error);
    assert_non_null(log);
    return log;
}

static struct ArrowArrayStream sample_trace(void)
{
    struct ArrowArrayStream stream;
    struct iotide_log *log = sample_log();
    assert_int_equal(iotide_log_table(log, "trace", WORDS("--batch-rows=300"), &stream, &error), 0);
    iotide_log_free(log);
    return stream;
}

static int64_t column_named(struct ArrowArrayStream *stream, const char *name)
{
    struct ArrowSchema schema;
    assert_int_equal(stream->get_schema(stream, &schema), 0);
    int64_t at = schema.n_children - 1;
    while (at >= 0 && strcmp(schema.children[at]->name, name) != 0)
        at--;
    schema.release(&schema);
    assert_true(at >= 0);
    return at;
}

static struct ArrowArray next_of(struct ArrowArrayStream *stream)
{
    struct ArrowArray batch;
    assert_int_equal(stream->get_next(stream, &batch), 0);
    return batch;
}

TEST(a_stream_outlives_its_log_and_comes_in_batches)
{
    struct ArrowArrayStream stream = sample_trace();
    int64_t moved = column_named(&stream, "moved"), seen = 0;
    for (struct ArrowArray batch; (batch = next_of(&stream)).release; batch.release(&batch)) {
        assert_int_equal(batch.length, seen < 900 ? 300 : 100);
        for (int64_t i = 0; i < batch.length; i++)
            assert_int_equal(((const int64_t *)batch.children[moved]->buffers[1])[i], ++seen);
    }
    assert_int_equal(seen, ROWS);
    assert_null(next_of(&stream).release);
    stream.release(&stream);
    assert_null(stream.release);
}

TEST(a_column_outlives_its_batch_and_a_stream_that_was_left_early)
{
    struct ArrowArrayStream stream = sample_trace();
    struct ArrowArray batch = next_of(&stream);
    struct ArrowArray *child = batch.children[column_named(&stream, "kind")], kinds = *child;
    child->release = NULL;
    batch.release(&batch);
    stream.release(&stream);
    assert_int_equal(kinds.dictionary->length, 1);
    assert_memory_equal(kinds.dictionary->buffers[2], "write", 5);
    kinds.release(&kinds);
}

TEST(a_stream_that_has_begun_fails_in_a_fork_child)
{
    struct ArrowArrayStream stream = sample_trace();
    struct ArrowArray batch = next_of(&stream);
    batch.release(&batch);
    pid_t child = fork();
    if (child == 0) {
        int code = stream.get_next(&stream, &batch);
        stream.release(&stream);
        _exit(code);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), EINVAL);
    stream.release(&stream);
}

TEST(every_table_can_be_read_to_its_end)
{
    static const struct {
        const char *name;
        bool has_rows;
    } TABLES[] = {{"processes", true}, {"files", true},    {"counters", true},
                  {"timeline", true},  {"regions", false}, {"regions_by_rank", false},
                  {"metadata", true},  {"notes", true}};
    struct iotide_log *log = sample_log();
    for (size_t i = 0; i < sizeof TABLES / sizeof *TABLES; i++) {
        struct ArrowArrayStream stream;
        assert_int_equal(iotide_log_table(log, TABLES[i].name, NULL, &stream, NULL), 0);
        int64_t rows = 0;
        for (struct ArrowArray batch; (batch = next_of(&stream)).release; batch.release(&batch))
            rows += batch.length;
        assert_int_equal(rows > 0, TABLES[i].has_rows);
        stream.release(&stream);
    }
    iotide_log_free(log);
}

TEST(an_answer_has_both_forms)
{
    struct iotide_log *log = sample_log();
    struct iotide_log_answer *summary = iotide_log_summary(log, WORDS("--top", "1"), &error);
    struct iotide_log_answer *period = iotide_log_period(log, WORDS("-m", "write"), &error);
    iotide_log_free(log);
    assert_non_null(strstr(iotide_log_answer_json(summary), "\"bytes_written\": 500500"));
    assert_non_null(strstr(iotide_log_answer_text(summary), "488.77 KiB written"));
    assert_non_null(strstr(iotide_log_answer_json(period), "\"direction\": \"write\""));
    iotide_log_answer_free(summary);
    iotide_log_answer_free(period);
}

TEST(failures_are_returned)
{
    assert_null(iotide_log_load(WORDS("/nowhere/\xff"), 1, NULL, &error));
    assert_int_equal(error.fault, IOTIDE_LOG_FAILED);
    assert_non_null(strstr(error.message, "/nowhere/\\xff: cannot open"));
    assert_null(iotide_log_load(NULL, 0, NULL, NULL));
    assert_null(iotide_log_load(WORDS("/nowhere"), 1, WORDS("--help"), &error));
    assert_int_equal(error.fault, IOTIDE_LOG_BAD_USAGE);

    struct ArrowArrayStream stream;
    struct iotide_log *log = sample_log();
    assert_int_equal(iotide_log_table(log, "chairs", NULL, &stream, &error), -1);
    assert_string_equal(error.message, "there is no table 'chairs'");
    assert_null(iotide_log_period(log, WORDS("--tol"), &error));
    assert_string_equal(error.message, "--tol needs a value: SHARE");
    iotide_log_free(log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_outlives_its_log_and_comes_in_batches),
        cmocka_unit_test(a_column_outlives_its_batch_and_a_stream_that_was_left_early),
        cmocka_unit_test(a_stream_that_has_begun_fails_in_a_fork_child),
        cmocka_unit_test(every_table_can_be_read_to_its_end),
        cmocka_unit_test(an_answer_has_both_forms),
        cmocka_unit_test(failures_are_returned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
