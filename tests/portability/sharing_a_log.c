/* sharing_a_log.c: threads that each load the log named, and all ask everything of one copy too. */
#include "iotide/log.h"
#include "scenario.h"

enum { THREADS = 4 };

static const char *path;
static struct iotide_log *shared;

static struct iotide_log *load(void)
{
    struct iotide_log *log = iotide_log_load(&path, 1, NULL, NULL);
    MUST(log);
    return log;
}

static long rows_in(struct iotide_log *log, const char *table)
{
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    long rows = 0;
    MUST(iotide_log_table(log, table, (const char *[]){"--batch-rows=50", NULL}, &stream, NULL) ==
         0);
    for (;;) {
        MUST(stream.get_next(&stream, &batch) == 0);
        if (!batch.release)
            break;
        rows += batch.length;
        batch.release(&batch);
    }
    stream.release(&stream);
    return rows;
}

static void must_agree(struct iotide_log_answer *one, struct iotide_log_answer *other)
{
    MUST(one && other && strcmp(iotide_log_answer_json(one), iotide_log_answer_json(other)) == 0);
    iotide_log_answer_free(one);
    iotide_log_answer_free(other);
}

static void *ask(void *unused)
{
    static const char *const TABLES[] = {"processes", "files",           "counters",
                                         "timeline",  "trace",           "regions",
                                         "metadata",  "regions_by_rank", "notes"};
    struct iotide_log *own = load();
    for (size_t i = 0; i < sizeof TABLES / sizeof *TABLES; i++)
        MUST(rows_in(shared, TABLES[i]) == rows_in(own, TABLES[i]));
    must_agree(iotide_log_summary(shared, NULL, NULL), iotide_log_summary(own, NULL, NULL));
    must_agree(iotide_log_period(shared, NULL, NULL), iotide_log_period(own, NULL, NULL));
    iotide_log_free(own);
    return unused;
}

static void share(void)
{
    pthread_t threads[THREADS];
    path = operands[0];
    shared = load();
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(ask, NULL);
    for (int i = 0; i < THREADS; i++)
        MUST(pthread_join(threads[i], NULL) == 0);
    printf("%ld\n", rows_in(shared, "trace"));
    iotide_log_free(shared);
}

int main(int count, char **arguments)
{
    static const struct scenario SCENARIOS[] = {{"share", share}, {0}};
    (void)count;
    return play(SCENARIOS, arguments);
}
