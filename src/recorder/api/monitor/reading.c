/* reading.c: samples an accumulator's cells, and converts ticks to nanoseconds. */
#include "recorder/api/monitor/reading.h"

#include <string.h>

#include "recorder/api/monitor/shm_attach.h"
#include "recorder/count/accumulator.h"
#include "recorder/sys/waiting.h"

enum { HALF = IOTIDE_BUSY_BINS / 2 };

struct sample {
    struct iotide_cell_totals backends[IOTIDE_BACKEND_COUNT];
    uint64_t busy;
    struct iotide_anchor now;
};

/* The read side of a cell's seqlock: load the serial, copy, acquire fence, load again. A writer may
 * be descheduled for a long time. After two seconds it is presumed killed, and the cell is read as
 * it stands. */
static void copy_cell(struct iotide_cell *cell, struct iotide_cell_totals *backends)
{
    enum { SPINS = 100, MOST_WAITS = 2 * (1000 * 1000 * 1000 / IOTIDE_WAIT_NS) };
    for (unsigned tries = 0;; tries++) {
        uint64_t serial = cell->serial;
        memcpy(backends, cell->backends, sizeof cell->backends);
        atomic_thread_fence(memory_order_acquire);
        if (serial & 1 ? serial == cell->given_up_at
                       : serial == atomic_load_explicit(&cell->serial, memory_order_relaxed))
            return;
        if (tries == SPINS + MOST_WAITS) {
            cell->given_up_at = serial;
            return;
        }
        if (tries >= SPINS)
            iotide_wait_briefly(tries - SPINS);
    }
}

static void take_sample(const struct iotide_reader *reader, struct sample *sample)
{
    struct iotide_monitor_shm *shm = reader->link->shm;
    *sample = (struct sample){0};
    if (reader->link->shm_id >= 0)
        iotide_shm_reap_dead(shm);
    iotide_accumulator_update_busy(reader->acc, iotide_ticks(shm->from_counter));
    for (size_t i = 0; i < IOTIDE_ACCUMULATOR_CELLS; i++) {
        struct iotide_cell_totals cell[IOTIDE_BACKEND_COUNT];
        if (!reader->acc->cells[i].serial)
            continue;
        copy_cell(&reader->acc->cells[i], cell);
        sample->busy += reader->acc->cells[i].busy;
        for (size_t backend = 0; backend < IOTIDE_BACKEND_COUNT; backend++) {
            struct iotide_cell_totals *sum = &sample->backends[backend];
            for (size_t direction = 0; direction < 2; direction++) {
                sum->operations[direction] += cell[backend].operations[direction];
                sum->bytes[direction] += cell[backend].bytes[direction];
            }
            sum->requested += cell[backend].requested;
            sum->ticks += cell[backend].ticks;
            sum->errors += cell[backend].errors;
        }
    }
    sample->busy += reader->acc->busy;
    sample->now = iotide_anchor_now(shm->from_counter);
}

static long double ns_per_tick(const struct iotide_reader *reader, struct iotide_anchor now)
{
    if (!reader->link->shm->from_counter)
        return 1;
    /* The oldest clock anchor gives the most precise rate. A rate over 2 % from the calibrated one
     * means that the machine has slept since, and is not used. */
    const struct iotide_recording *recording = iotide_process_recorder.recording;
    struct iotide_anchor first = recording->from_counter ? recording->origin : reader->created;
    long double rough = (long double)reader->link->shm->ns_per_tick / (1 << 24);
    long double fine = (long double)(now.monotonic_ns - first.monotonic_ns) /
                       (long double)(now.ticks - first.ticks);
    return fine > rough * 0.98L && fine < rough * 1.02L ? fine : rough;
}

static unsigned level_at(const struct iotide_accumulator *acc, uint64_t now)
{
    uint64_t epoch = acc->epoch, bins = now > epoch ? (now - epoch) >> acc->first_shift : 0;
    unsigned level = 0;
    while (level + 1 < IOTIDE_BUSY_LEVELS && bins >> level >= IOTIDE_BUSY_BINS)
        level++;
    return level;
}

static void read_timeline(const struct iotide_accumulator *acc, unsigned last_level, double rate,
                          struct iotide_busy_timeline *timeline)
{
    uint64_t *bins = timeline->busy_ns;
    for (unsigned level = 0; level <= last_level; level++)
        for (size_t number = level ? HALF : 0; number < IOTIDE_BUSY_BINS; number++)
            bins[number >> (last_level - level)] += atomic_load_explicit(
                &acc->bins[(size_t)level * HALF + number], memory_order_relaxed);
    timeline->bin_ns =
        (uint64_t)((double)(UINT64_C(1) << (acc->first_shift + last_level)) * rate + 0.5);
    for (size_t i = 0; i < IOTIDE_BUSY_BINS; i++) {
        uint64_t ns = (uint64_t)(int64_t)((double)(int64_t)bins[i] * rate + 0.5);
        bins[i] = ns < timeline->bin_ns ? ns : timeline->bin_ns;
    }
}

static void add_backend(struct iotide_reader *reader, const struct sample *sample, size_t backend,
                        long double rate, struct iotide_io_summary *summary)
{
    const struct iotide_cell_totals *now = &sample->backends[backend];
    const struct iotide_cell_totals *first = &reader->first[backend];
    reader->duration_ns[backend] += (long double)(now->ticks - reader->last_ticks[backend]) * rate;
    reader->last_ticks[backend] = now->ticks;
    uint64_t reads = now->operations[IOTIDE_KIND_READ] - first->operations[IOTIDE_KIND_READ];
    uint64_t writes = now->operations[IOTIDE_KIND_WRITE] - first->operations[IOTIDE_KIND_WRITE];
    uint64_t read = now->bytes[IOTIDE_KIND_READ] - first->bytes[IOTIDE_KIND_READ];
    uint64_t written = now->bytes[IOTIDE_KIND_WRITE] - first->bytes[IOTIDE_KIND_WRITE];
    struct iotide_backend_totals totals = {reads + writes, read + written,
                                           (uint64_t)(reader->duration_ns[backend] + 0.5L),
                                           now->errors - first->errors};
    summary->by_backend[backend] = totals;
    summary->num_ops += totals.num_ops;
    summary->num_reads += reads;
    summary->num_writes += writes;
    summary->bytes_requested += now->requested - first->requested;
    summary->bytes_transferred += totals.bytes_transferred;
    summary->bytes_read += read;
    summary->bytes_written += written;
    summary->num_errors += totals.num_errors;
    summary->total_duration_ns += totals.total_duration_ns;
}

static int64_t unix_ns(const struct iotide_reader *reader, uint64_t monotonic_ns)
{
    return reader->created_unix_ns + (int64_t)(monotonic_ns - reader->created.monotonic_ns);
}

/* `level` is how many times the timeline's bins have doubled. */
static void summarise(struct iotide_reader *reader, const struct sample *sample, unsigned level,
                      struct iotide_io_summary *summary)
{
    long double rate = ns_per_tick(reader, sample->now);
    memset(summary, 0, sizeof *summary);
    for (size_t backend = 0; backend < IOTIDE_BACKEND_COUNT; backend++)
        add_backend(reader, sample, backend, rate, summary);

    /* Busy time must not grow faster than wall time. Any excess is held for the next reading. */
    uint64_t now_ns =
        sample->now.monotonic_ns > reader->last_ns ? sample->now.monotonic_ns : reader->last_ns;
    reader->busy_ns += (long double)(sample->busy - reader->last_busy) * rate;
    uint64_t busy = (uint64_t)(reader->busy_ns + 0.5L);
    uint64_t most = reader->shown_busy_ns + (now_ns - reader->last_ns);
    summary->busy_ns = reader->shown_busy_ns = busy < most ? busy : most;
    reader->last_busy = sample->busy;
    reader->last_ns = now_ns;
    summary->start_unix_ns = unix_ns(reader, reader->start_ns);
    summary->end_unix_ns = unix_ns(reader, now_ns);
    if (reader->has_timeline) {
        summary->timeline.origin_unix_ns = summary->start_unix_ns;
        read_timeline(reader->acc, level, (double)rate, &summary->timeline);
    }
}

void iotide_reader_read(struct iotide_reader *reader, struct iotide_io_summary *summary)
{
    struct sample sample;
    take_sample(reader, &sample);
    summarise(reader, &sample, level_at(reader->acc, sample.now.ticks), summary);
}

void iotide_reader_init(struct iotide_reader *reader, struct iotide_shm_link *link,
                        struct iotide_accumulator *acc)
{
    *reader = (struct iotide_reader){.link = link,
                                     .acc = acc,
                                     .created = iotide_anchor_now(link->shm->from_counter),
                                     .created_unix_ns = iotide_unix_ns()};
}

void iotide_reader_restart(struct iotide_reader *reader, struct iotide_io_summary *last)
{
    struct iotide_accumulator *acc = reader->acc;
    /* In a forked child the accumulator may be the parent's, whose span must not be reset. */
    bool is_own = reader->link->is_own;
    uint64_t now = iotide_ticks(reader->link->shm->from_counter);
    unsigned level = level_at(acc, now);
    iotide_accumulator_update_busy(acc, now); /* into the old timeline */
    if (is_own)
        acc->epoch = now;
    struct sample sample;
    take_sample(reader, &sample);
    if (last)
        summarise(reader, &sample, level, last);
    if (is_own && acc->first_shift)
        iotide_accumulator_clear_bins(acc, (level + 2) * (size_t)HALF);
    reader->has_timeline = is_own && acc->first_shift;
    memcpy(reader->first, sample.backends, sizeof reader->first);
    for (size_t backend = 0; backend < IOTIDE_BACKEND_COUNT; backend++) {
        reader->last_ticks[backend] = sample.backends[backend].ticks;
        reader->duration_ns[backend] = 0;
    }
    reader->last_busy = sample.busy;
    reader->busy_ns = 0;
    reader->shown_busy_ns = 0;
    /* Spans are told apart by their start, so keep starts distinct even on a coarse clock. */
    static int64_t latest_start;
    reader->start_ns = sample.now.monotonic_ns;
    reader->start_ns += unix_ns(reader, reader->start_ns) == latest_start;
    latest_start = unix_ns(reader, reader->start_ns);
    reader->last_ns = reader->start_ns;
}
