/* fleet_logs.c: writes a made-up year of a centre's jobs, of known kinds.
 *
 *     fleet_logs FOLDER COUNT [EXTENSION [MIX [FIRST]]]
 *
 * Job N, counting from FIRST, is FOLDER/MONTH/KIND_N.EXTENSION, and is the same in every run. MIX
 * is kinds      (the default) the kinds below, and 5 % of "noise", in which everything is random
 *   noise      only that
 *   identical  the kinds with no variation, so that each is a single point
 *   strangers  the kinds, each job with a user and a program of its own
 * Jobs of a kind vary in size, length and pattern, one in ten of them 2.5 times as far. Users
 * and programs cut across kinds, and the tails of some kinds overlap. Throughput varies apart from
 * all that.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "formats/format.h"
#include "model/object_id.h"
#include "schema/histograms.h"

enum { YEAR_START = 1735689600, YEAR_S = 365 * 86400, MOST_BINS = 200, RANKS_WITH_TIMELINES = 4 };

struct kind {
    const char *name, *command, *mount;
    double weight;
    double ranks, files, shared; /* the last is the share of files that all ranks use */
    double bytes, access, wall_s;
    double reading; /* share of the files, and so of the bytes */
    double sequential, consecutive, misaligned;
    double opens, stats; /* for each file */
    double syncs;        /* for each file that is written */
    double bursts;       /* 0 for steady I/O */
    double rate;         /* bytes a second */
};

/* clang-format off */
static const struct kind KINDS[] = {
    {"checkpoint", "./flow3d -i case.in",          "/scratch",  18, 256, 4, 1,   4e11, 6e6,  14e3, .25, .98, .95, .05, 256, 4,   0,   12, 2e10},
    {"restart",    "./flow3d -i case.in --resume", "/scratch",  6,  256, 4, 1,   2e11, 6e6,  2e3,  .75, .98, .95, .05, 256, 4,   0,   0,  3e10},
    {"perrank",    "./plasma deck.toml",           "/scratch",  14, 8,   8, 0,   3e10, 2e6,  4e3,  0,   .99, .99, .02, 10,  1,   10,  20, 3e9},
    {"strided",    "/opt/climate/bin/ocean",       "/scratch",  10, 128, 3, 1,   2e10, 4e4,  2e4,  .33, .95, .1,  .9,  128, 30,  0,   24, 3e8},
    {"training",   "python3 train.py --epochs 9",  "/datasets", 12, 4,   8, .5,  5e11, 3e5,  1e4,  .88, .3,  .2,  .8,  9e3, 2e4, 0,   0,  9e8},
    {"finetune",   "python3 train.py --from base", "/datasets", 4,  4,   8, .5,  1e11, 3e5,  3e3,  .88, .3,  .2,  .8,  1e3, 2e3, 30,  0,  9e8},
    {"inference",  "python3 predict.py",           "/datasets", 7,  2,   8, .5,  2e10, 3e5,  6e2,  .88, .9,  .85, .8,  9e2, 2e3, 0,   0,  6e8},
    {"alignment",  "/opt/bio/align -t 16 ref.fa",  "/projects", 11, 1,   4, 0,   4e10, 5e4,  5e3,  .75, .99, .98, .3,  2,   3,   0,   0,  4e8},
    {"database",   "./screen --db ligands.sqlite", "/projects", 5,  1,   3, 0,   1e9,  4e3,  9e2,  .33, .4,  .25, .1,  5,   4e3, 3e3, 0,  2e7},
    {"logging",    "python3 sweep.py",             "/home",     5,  1,   4, 0,   3e6,  60,   3e3,  .25, .99, .99, .99, 4e3, 4e3, 0,   0,  2e5},
    {"postproc",   "python3 plot.py run/",         "/scratch",  3,  1,   6, 0,   5e9,  3e7,  90,   .83, .8,  .6,  .6,  2,   20,  0,   0,  1e9},
};
/* clang-format on */

static uint64_t state;
static double variety; /* how far this job strays from its kind */

static double uniform(void)
{
    return ((double)(iotide_hash_word(iotide_hash_word(++state)) >> 11) + 0.5) * 0x1p-53;
}

static double normal(void)
{
    double radius = sqrt(-2 * log(uniform()));
    return radius * cos(2 * M_PI * uniform());
}

/* With a standard deviation of so many decades. */
static double around(double value, double decades)
{
    return value * pow(10, variety * decades * normal());
}

static double near_share(double share)
{
    return fmin(fmax(share + variety * 0.06 * normal(), 0), 1);
}

static double between(double low, double high)
{
    return low * pow(high / low, uniform());
}

static void *need(void *pointer)
{
    if (!pointer) {
        perror("fleet_logs");
        exit(1);
    }
    return pointer;
}

static struct kind any_job(void)
{
    struct kind job = KINDS[(size_t)(uniform() * 1e3) % IOTIDE_COUNT_OF(KINDS)];
    job.name = "noise";
    job.command = "./a.out";
    job.ranks = between(1, 1024);
    job.files = between(1, 12);
    job.shared = uniform();
    job.bytes = between(1e5, 1e12);
    job.access = fmin(between(20, 2e8), job.bytes / 20);
    job.wall_s = between(5, 8e4);
    job.reading = uniform();
    job.sequential = uniform();
    job.consecutive = job.sequential * uniform();
    job.misaligned = uniform();
    job.opens = between(1, 1e4);
    job.stats = between(1, 1e4);
    job.syncs = between(1, 100) - 1;
    job.rate = between(1e6, 1e10);
    return job;
}

/* Larger problems have more ranks, bytes and time, all at once. */
static struct kind job_of_a_kind(void)
{
    double pick = uniform() * 95;
    const struct kind *kind = KINDS;
    while (kind + 1 < KINDS + IOTIDE_COUNT_OF(KINDS) && (pick -= kind->weight) > 0)
        kind++;
    struct kind job = *kind;
    variety *= uniform() < 0.1 ? 2.5 : 1;
    double scale = around(1, 0.25);
    job.ranks = job.ranks < 2 ? 1 : exp2(round(log2(job.ranks * sqrt(scale))));
    job.files = around(job.files, 0.08);
    job.bytes = around(job.bytes * scale, 0.15);
    job.access = around(job.access, 0.12);
    job.wall_s = around(job.wall_s * sqrt(scale), 0.2);
    job.sequential = near_share(job.sequential);
    job.consecutive = fmin(near_share(job.consecutive), job.sequential);
    job.misaligned = near_share(job.misaligned);
    job.opens = around(job.opens, 0.15);
    job.stats = around(job.stats, 0.2);
    job.syncs = around(job.syncs, 0.15);
    job.bursts = round(around(job.bursts, 0.1));
    return job;
}

struct row {
    struct iotide_table *table;
    uint32_t index;
};

static void set(struct row row, const char *format, const char *part, double value)
{
    char name[48];
    snprintf(name, sizeof name, format, part);
    struct iotide_column *column = need(iotide_table_column_named(row.table, name));
    int64_t cell = name[0] == 'F' && name[1] == '_' ? iotide_bits_of(value) : llround(value);
    need(iotide_column_set(column, row.index, cell) == 0 ? column : NULL);
}

/* A tenth of the accesses are headers and indexes, 30 times smaller. */
#define SUFFIX(suffix, limit) suffix,
static void set_accesses(struct row row, const struct kind *plan, bool reads, double bytes)
{
    static const char *const BINS[] = {IOTIDE_SIZE_BINS(SUFFIX)};
    const char *verb = reads ? "READ" : "WRITE", *sizes = reads ? "SIZE_READ_%s" : "SIZE_WRITE_%s";
    double size = around(plan->access, 0.1), calls = ceil(bytes / size), small = floor(calls / 10);
    unsigned bin = iotide_size_bin((uint64_t)size),
             small_bin = iotide_size_bin((uint64_t)size / 30);
    set(row, "%sS", reads ? "WRITE" : "READ", 0);
    set(row, "BYTES_%s", reads ? "WRITTEN" : "READ", 0);
    set(row, "F_%s_TIME", reads ? "WRITE" : "READ", 0);
    set(row, "%sS", verb, calls);
    set(row, "BYTES_%s", reads ? "READ" : "WRITTEN", bytes);
    set(row, "MAX_BYTE_%s", reads ? "READ" : "WRITTEN", bytes - 1);
    set(row, "SEQ_%sS", verb, calls * plan->sequential);
    set(row, "CONSEC_%sS", verb, calls * plan->consecutive);
    set(row, "%s", "SEEKS", fmax(calls * (0.9 - plan->consecutive), 0) * (plan->consecutive < 0.5));
    set(row, "%s", "FILE_NOT_ALIGNED", calls * plan->misaligned);
    set(row, "%s", "FILE_ALIGNMENT", 1 << 20);
    set(row, "%s", "ACCESS1_ACCESS", size);
    set(row, "%s", "ACCESS1_COUNT", calls - small);
    set(row, sizes, BINS[small_bin], small);
    set(row, sizes, BINS[bin], bin == small_bin ? calls : calls - small);
    set(row, "F_%s_START_TIMESTAMP", verb, plan->wall_s * 0.01);
    set(row, "F_%s_END_TIMESTAMP", verb, plan->wall_s * 0.99);
}

static void add_file(struct iotide_job *job, const struct kind *plan, int file, double io_s)
{
    int files = (int)plan->files;
    bool reads = file + 0.5 < plan->reading * files;
    bool shared = plan->ranks >= 2 && fmod(file * 0.618 + 0.3, 1) < plan->shared;
    char name[96];
    snprintf(name, sizeof name, "%s/run%s/part%02d.dat", plan->mount, job->batch_id, file);
    uint32_t object = iotide_job_object(job, iotide_object_id(name, IOTIDE_OBJECT_FILE), name,
                                        IOTIDE_OBJECT_FILE);
    uint32_t process = shared ? IOTIDE_NONE : (uint32_t)((size_t)file % job->processes.count);
    struct row row = {&job->layers[IOTIDE_LAYER_POSIX], 0};
    row.index = iotide_table_add_row(row.table, object, process);
    need(object != IOTIDE_NONE && row.index != IOTIDE_NONE ? job : NULL);
    job->objects.items[object].mount = 0;
    set_accesses(row, plan, reads, ceil(plan->bytes / files));
    set(row, "%s", "OPENS", ceil(plan->opens));
    set(row, "%s", "STATS", plan->stats);
    set(row, "%s", "FSYNCS", reads ? 0 : plan->syncs);
    double each_s = io_s / files,
           all_s = each_s * (shared ? plan->ranks : (double)job->processes.count);
    double meta = fmin((plan->opens + plan->stats) * 2e-4 / all_s, 0.8);
    set(row, "F_%s_TIME", reads ? "READ" : "WRITE", all_s * (1 - meta));
    set(row, "F_%s_TIME", "META", all_s * meta);
    set(row, "F_%s_RANK_TIME", "SLOWEST", shared ? each_s : 0);
    set(row, "F_%s_RANK_TIME", "FASTEST", shared ? each_s : 0);
    set(row, "F_OPEN_%s_TIMESTAMP", "START", plan->wall_s * 0.005);
    set(row, "F_CLOSE_%s_TIMESTAMP", "END", plan->wall_s * 0.995);
}

/* As in Darshan, bins begin 0.1 s wide and double. Jobs with bursts read at their start. */
static void add_timeline(struct iotide_job *job, const struct kind *plan, uint32_t process,
                         double part)
{
    double width_s = 0.1;
    while (plan->wall_s / width_s > MOST_BINS)
        width_s *= 2;
    size_t count = (size_t)ceil(plan->wall_s / width_s);
    struct iotide_timeline *timeline = need(iotide_job_add_timeline(job, count, false));
    timeline->process = process;
    timeline->width_s = width_s;
    double read = plan->bytes * part * plan->reading, written = plan->bytes * part - read;
    for (size_t bin = 0; !plan->bursts && bin < count; bin++) {
        timeline->read[bin] = (int64_t)(read / (double)count * (0.7 + 0.6 * uniform()));
        timeline->written[bin] = (int64_t)(written / (double)count * (0.7 + 0.6 * uniform()));
    }
    timeline->read[count / 50] += plan->bursts ? (int64_t)read : 0;
    for (int burst = 1; burst <= plan->bursts; burst++)
        timeline->written[(size_t)((double)count * 0.98 * burst / plan->bursts)] +=
            (int64_t)(written / plan->bursts);
}

static struct iotide_job *make_job(struct kind *plan, long number)
{
    struct iotide_job *job = need(iotide_job_new());
    char id[24];
    snprintf(id, sizeof id, "%ld", 100000 + number);
    plan->ranks = fmax(round(plan->ranks), 1);
    plan->files = fmax(round(plan->files), 1);
    job->batch_id = need((char *)iotide_job_text(job, id));
    job->command = plan->command;
    job->rank_count = (int64_t)plan->ranks;
    job->wall_s = plan->wall_s;
    /* Each program has its circle of users, and the centre grows busier over the year. */
    job->uid = 70001 + (int64_t)((double)(strlen(plan->command) * 7) + fabs(normal()) * 5) % 60;
    job->start_unix_ns = (int64_t)((YEAR_START + YEAR_S * pow(uniform(), 0.75)) * 1e9);
    need(iotide_job_add_mount(job, plan->mount, "lustre") != IOTIDE_NONE ? job : NULL);
    for (int rank = 0; rank < plan->ranks && rank < plan->files; rank++)
        ((struct iotide_process *)need(iotide_job_add_process(job)))->rank = rank;
    double io_s = fmin(plan->bytes / plan->rate * pow(10, 0.2 * normal()), 0.9 * plan->wall_s);
    for (int file = 0; file < plan->files; file++)
        add_file(job, plan, file, io_s);
    double listed = fmin((double)job->processes.count, RANKS_WITH_TIMELINES);
    for (uint32_t process = 0; process < listed; process++)
        add_timeline(job, plan, process, 1 / listed);
    return job;
}

static void write_job(const char *folder, const char *extension, const char *mix, long number)
{
    state = (uint64_t)number << 24;
    variety = strcmp(mix, "identical") != 0;
    bool is_noise = strcmp(mix, "noise") == 0 || (variety && uniform() < 0.05);
    struct kind plan = is_noise ? any_job() : job_of_a_kind();
    struct iotide_job *job = make_job(&plan, number);
    char path[4096], command[32];
    if (strcmp(mix, "strangers") == 0) {
        snprintf(command, sizeof command, "./program%ld", number);
        job->command = command;
        job->uid = 70001 + number;
    }
    int length = snprintf(path, sizeof path - 64, "%.4000s/%02d", folder,
                          (int)((job->start_unix_ns / 1000000000 - YEAR_START) * 12 / YEAR_S) + 1);
    mkdir(path, 0777);
    snprintf(path + length, 64, "/%s_%ld.%.16s", plan.name, number, extension);
    const struct iotide_format *format = need((void *)iotide_format_for_extension(path));
    struct iotide_output output = {path, need(fopen(path, "w+")), NULL};
    struct iotide_error error;
    if (format->write(job, &output, &error) < 0 || fclose(output.stream) != 0) {
        fprintf(stderr, "fleet_logs: cannot write %s\n", path);
        exit(1);
    }
    iotide_job_free(job);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: fleet_logs FOLDER COUNT [darshan|iotide [MIX [FIRST]]]\n", stderr);
        return 2;
    }
    const char *mix = argc > 4 ? argv[4] : "kinds";
    long first = argc > 5 ? strtol(argv[5], NULL, 10) : 0, count = strtol(argv[2], NULL, 10);
    mkdir(argv[1], 0777);
    for (long number = first; number < first + count; number++)
        write_job(argv[1], argc > 3 ? argv[3] : "darshan", mix, number);
    return 0;
}
