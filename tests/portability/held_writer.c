/* held_writer.c: stands in for a thread that stops in the middle of counting for a monitor. The
 * scheduler does that too seldom for a test, so this writes to the monitor's cell itself.
 */
#include "monitoring.h"
#include "recorder/count/accumulator_inline.h"

static struct iotide_cell *cell;
static uint64_t serial;

static struct iotide_monitor *count_half_a_write(void)
{
    struct iotide_monitor *monitor = new_monitor();
    cell = &iotide_process_recorder.sole_accumulator->cells[1];
    serial = iotide_cell_write_begin(cell);
    cell->backends[IOTIDE_BACKEND_POSIX].operations[IOTIDE_KIND_WRITE]++;
    return monitor;
}

static void *count_the_rest(void *unused)
{
    usleep(100 * 1000);
    cell->backends[IOTIDE_BACKEND_POSIX].bytes[IOTIDE_KIND_WRITE] += BLOCK;
    iotide_cell_write_end(cell, serial);
    return unused;
}

static void held_up(void)
{
    struct iotide_monitor *monitor = count_half_a_write();
    start_thread(count_the_rest, NULL);
    MUST(has_blocks(monitor, 1));
}

/* If each reading waited for it, these would take an hour. */
static void killed(void)
{
    struct iotide_monitor *monitor = count_half_a_write();
    for (int i = 0; i < 2000; i++)
        MUST(reading(monitor).num_writes == 1);
}

int main(int count, char **arguments)
{
    static const struct scenario SCENARIOS[] = {{"held_up", held_up}, {"killed", killed}, {0}};
    (void)count;
    return play(SCENARIOS, arguments);
}
