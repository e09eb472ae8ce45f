/* contending.c: threads that use one part of the recorder all at once, and do not order each other.
 *
 * Each scenario writes BLOCKs, so the sizes of its files tell what the log must say.
 */
#include <aio.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "monitoring.h"

enum { THREADS = 4, ROUNDS = 200, NAME_SIZE = 32 };

static const char DATA[BLOCK];
static pthread_barrier_t in_step;
static int common;

static void on_all_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    pthread_barrier_init(&in_step, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        threads[i] = start_thread(work, (void *)i);
    for (int i = 0; i < THREADS; i++)
        MUST(pthread_join(threads[i], NULL) == 0);
    pthread_barrier_destroy(&in_step);
}

static const char *numbered(char name[NAME_SIZE], const char *stem, long number)
{
    snprintf(name, NAME_SIZE, "%s-%ld", stem, number);
    return name;
}

static void *use_the_same_names(void *unused)
{
    char name[NAME_SIZE];
    struct stat status;
    pthread_barrier_wait(&in_step);
    for (long i = 0; i < ROUNDS; i++) {
        put(numbered(name, "file", i), 1);
        MUST(stat(name, &status) == 0 && access(numbered(name, "absent", i), F_OK) < 0);
        MUST(chdir(".") == 0);
    }
    return unused;
}

/* The second set of threads takes over the slots of the first. */
static void names(void)
{
    on_all_threads(use_the_same_names);
    on_all_threads(use_the_same_names);
}

static void *rename_and_remove(void *thread)
{
    char name[NAME_SIZE];
    numbered(name, "draft", (long)thread);
    pthread_barrier_wait(&in_step);
    for (int i = 0; i < ROUNDS; i++) {
        MUST(close(open_for_blocks(name)) == 0 && rename(name, "final") == 0);
        unlink("final");
        write_blocks(common, 1);
    }
    return NULL;
}

static void renames(void)
{
    common = open_for_blocks("common");
    on_all_threads(rename_and_remove);
}

static void *use_one_open_file(void *unused)
{
    pthread_barrier_wait(&in_step);
    for (int i = 0; i < ROUNDS; i++) {
        int copy = dup(common);
        write_blocks(copy, 1);
        write_blocks(common, 1);
        MUST(close(copy) == 0);
    }
    return unused;
}

static void descriptors(void)
{
    common = open_for_blocks("common");
    on_all_threads(use_one_open_file);
}

static void *use_streams(void *shared)
{
    for (int i = 0; i < ROUNDS; i++) {
        FILE *own = fopen("own", "a");
        MUST(own && fwrite(DATA, BLOCK, 1, own) == 1 && fclose(own) == 0);
        MUST(fwrite(DATA, BLOCK, 1, shared) == 1);
    }
    return NULL;
}

static void streams(void)
{
    FILE *shared = fopen("common", "w");
    pthread_t other = start_thread(use_streams, shared);
    use_streams(shared);
    MUST(pthread_join(other, NULL) == 0 && fclose(shared) == 0);
}

static void *mark_regions(void *thread)
{
    char name[NAME_SIZE];
    pthread_barrier_wait(&in_step);
    iotide_loop_begin("steps");
    for (long i = 0; i < ROUNDS; i++) {
        iotide_iteration_begin(i);
        iotide_region_begin(numbered(name, "region", i % 20));
        write_blocks(common, 1);
        iotide_metadata_int(name, (long)thread);
        iotide_region_end(i % 50 ? name : "another");
    }
    iotide_loop_end("steps");
    return NULL;
}

static void regions(void)
{
    common = open_for_blocks("common");
    on_all_threads(mark_regions);
    on_all_threads(mark_regions);
}

/* Each thread ends an operation that some other may have begun. */
static void *pass_operations_on(void *unused)
{
    static struct iotide_io_operation *_Atomic passed;
    pthread_barrier_wait(&in_step);
    for (int i = 0; i < ROUNDS; i++) {
        struct iotide_io_operation *own =
            iotide_operation_begin(IOTIDE_BACKEND_POSIX, IOTIDE_WRITE, "common", -1, BLOCK);
        iotide_operation_enter(own);
        write_blocks(common, 1);
        iotide_operation_leave(own);
        iotide_operation_end(atomic_exchange(&passed, own), BLOCK, 0);
    }
    iotide_operation_end(atomic_exchange(&passed, NULL), BLOCK, 0);
    return unused;
}

static void operations(void)
{
    common = open_for_blocks("common");
    struct iotide_monitor *monitor = new_monitor();
    on_all_threads(pass_operations_on);
    MUST(has_blocks(monitor, (uint64_t)THREADS * ROUNDS));
}

static void *submit_and_wait(void *thread)
{
    pthread_barrier_wait(&in_step);
    for (long i = 0; i < ROUNDS; i++) {
        struct aiocb block = {.aio_fildes = common,
                              .aio_buf = (void *)DATA,
                              .aio_nbytes = BLOCK,
                              .aio_offset = (i * THREADS + (long)thread) * BLOCK};
        MUST(aio_write(&block) == 0);
        while (aio_error(&block) == EINPROGRESS)
            sched_yield();
        MUST(aio_return(&block) == BLOCK);
    }
    return NULL;
}

static void requests(void)
{
    MUST((common = creat("common", 0666)) >= 0);
    on_all_threads(submit_and_wait);
}

static void *map_and_unmap(void *unused)
{
    int fd = open("common", O_RDONLY);
    pthread_barrier_wait(&in_step);
    for (int i = 0; i < ROUNDS; i++) {
        const char *data = mmap(NULL, BLOCK, PROT_READ, MAP_SHARED, fd, 0);
        MUST(data != MAP_FAILED && *data == 0 && munmap((void *)data, BLOCK) == 0);
    }
    return unused;
}

static void mappings(void)
{
    put("common", 1);
    on_all_threads(map_and_unmap);
}

/* In a dormant process, the first monitor wakes the recorder under the others' calls. */
static void *watch_own_file(void *thread)
{
    char name[NAME_SIZE], pattern[NAME_SIZE];
    pthread_barrier_wait(&in_step);
    put(numbered(name, "own", (long)thread), (long)thread * 10);
    for (int i = 0; i < ROUNDS / 10; i++) {
        struct iotide_monitor *monitor =
            monitor_with(i % 2 ? IOTIDE_MONITOR_CHILDREN : IOTIDE_MONITOR_TIMELINE,
                         numbered(pattern, "./own", (long)thread), NULL);
        put(name, 3);
        MUST(has_blocks(monitor, 3));
        iotide_monitor_destroy(monitor);
    }
    return NULL;
}

static void monitors(void)
{
    on_all_threads(watch_own_file);
}

/* The program's own mistake, of which only the library touches the memory. */
static void *fill_one_summary(void *monitor)
{
    static struct iotide_io_summary first, second, shared;
    (void)monitor;
    iotide_io_summary_since(&second, &first, &shared, NULL);
    return NULL;
}

static void planted_race(void)
{
    on_all_threads(fill_one_summary);
}

int main(int count, char **arguments)
{
    static const struct scenario SCENARIOS[] = {{"names", names},
                                                {"renames", renames},
                                                {"descriptors", descriptors},
                                                {"streams", streams},
                                                {"regions", regions},
                                                {"operations", operations},
                                                {"requests", requests},
                                                {"mappings", mappings},
                                                {"monitors", monitors},
                                                {"planted_race", planted_race},
                                                {0}};
    (void)count;
    return play(SCENARIOS, arguments);
}
