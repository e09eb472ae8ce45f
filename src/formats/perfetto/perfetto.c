/* perfetto.c: streams a job's trace out as trace-event JSON, which Perfetto and Chrome's viewer
 * open.
 *
 * The recorded pids clash between hosts and thread ids may be too wide, so both are renumbered, and
 * the originals go into the names. The slices of a track must nest, so each thread has a track for
 * each layer, and extra tracks for overlapping asynchronous operations.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/json.h"
#include "base/printer.h"
#include "formats/format.h"

enum { MAX_OVERLAP = 256 };

struct perfetto_writer {
    const struct iotide_job *job;
    char **quoted_names; /* of objects and then of regions, made when first needed */
    struct iotide_map tracks;
    IOTIDE_ARRAY(double) track_ends; /* of the last slice of each */
    struct iotide_printer printer;
};

/* NULL if memory ran out. */
static char *quoted(const char *text)
{
    char *bytes = NULL;
    size_t size;
    struct iotide_json json = {.out = open_memstream(&bytes, &size)};
    if (!json.out)
        return NULL;
    iotide_json_text(&json, NULL, text);
    if (fclose(json.out) != 0) {
        free(bytes);
        return NULL;
    }
    bytes[strcspn(bytes, "\n")] = 0;
    return bytes;
}

static int print_name(struct perfetto_writer *events, const char *what, size_t pid, size_t tid,
                      const char *name)
{
    char *text = quoted(name);
    if (!text)
        return -1;
    iotide_print(&events->printer,
                 "{\"name\":\"%s_name\",\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"args\":{\"name\":",
                 what, pid, tid);
    iotide_print_text(&events->printer, text);
    iotide_print_text(&events->printer, "}}");
    free(text);
    return 0;
}

static int print_process(struct perfetto_writer *events, size_t index)
{
    const struct iotide_process *process = &events->job->processes.items[index];
    char rank[32] = "", pid[32] = "", name[256];
    if (process->rank >= 0)
        snprintf(rank, sizeof rank, "rank %" PRId64 " ", process->rank);
    if (process->pid >= 0)
        snprintf(pid, sizeof pid, "pid %" PRId64 " ", process->pid);
    snprintf(name, sizeof name, "%s%s%.64s %.100s", rank, pid, process->host, process->command);
    iotide_print_text(&events->printer, index ? ",\n" : "");
    return print_name(events, "process", index + 1, 0, name);
}

/* Tracks are numbered after the processes, so that no tid equals a pid. */
static uint32_t number_of(const struct perfetto_writer *events, uint32_t index)
{
    return (uint32_t)events->job->processes.count + index + 1;
}

/* Finds or adds a track, and returns its index. IOTIDE_NONE if memory ran out. */
static uint32_t track_at_depth(struct perfetto_writer *events,
                               const struct iotide_operation *operation, unsigned depth)
{
    uint64_t key =
        iotide_hash_word((uint64_t)operation->process << 24 | depth << 8 | operation->layer) ^
        operation->thread;
    uint32_t index = iotide_map_get(&events->tracks, key);
    if (index != IOTIDE_NONE)
        return index;
    index = (uint32_t)events->tracks.count;
    char name[96], thread[32] = "", number[24] = "";
    bool is_estimate = iotide_layer_role(operation->layer) == IOTIDE_ROLE_ESTIMATE;
    if (operation->thread)
        snprintf(thread, sizeof thread, ", thread %" PRIu64, operation->thread);
    if (depth)
        snprintf(number, sizeof number, ", lane %u", depth + 1);
    snprintf(name, sizeof name, "%s%s%s%s", iotide_layer_name(operation->layer),
             is_estimate ? " (estimated)" : "", thread, number);
    iotide_print_text(&events->printer, ",\n");
    if (iotide_map_put(&events->tracks, key, index) < 0 || !iotide_push(&events->track_ends) ||
        print_name(events, "thread", operation->process + 1, number_of(events, index), name) < 0)
        return IOTIDE_NONE;
    return index;
}

/* Overlapping operations are traced in the order in which they end, and each takes the first track
 * that is free. An operation that ends before its track's last one comes from a trace in another
 * order, and such traces have no overlaps. */
static uint32_t track_for(struct perfetto_writer *events, const struct iotide_operation *operation)
{
    for (unsigned depth = 0;; depth++) {
        uint32_t index = track_at_depth(events, operation, depth);
        if (index == IOTIDE_NONE)
            return index;
        double *end_s = &events->track_ends.items[index];
        if (operation->start_s >= *end_s || operation->end_s < *end_s || depth + 1 == MAX_OVERLAP) {
            *end_s = operation->end_s;
            return number_of(events, index);
        }
    }
}

static void print_known(struct iotide_printer *printer, const char *key, int64_t value)
{
    if (value < 0)
        return;
    iotide_print_text(printer, key);
    iotide_print_int(printer, value, 0);
}

/* Microseconds, within what JSON readers hold. */
static void print_time(struct iotide_printer *printer, const char *key, double seconds)
{
    iotide_print_text(printer, key);
    iotide_print_fixed(printer, seconds > -1e12 && seconds < 1e12 ? seconds * 1e6 : 0, 0, 3);
}

static int print_region(struct perfetto_writer *events, uint32_t region)
{
    const struct iotide_job *job = events->job;
    if (!region)
        return 0;
    char **path = &events->quoted_names[job->objects.count + region];
    if (!*path && !(*path = quoted(iotide_region_path(job, region).text)))
        return -1;
    iotide_print_text(&events->printer, ",\"region\":");
    iotide_print_text(&events->printer, *path);
    return 0;
}

static int print_block(void *context, const struct iotide_operation *block, size_t count,
                       struct iotide_error *error)
{
    struct perfetto_writer *events = context;
    struct iotide_printer *printer = &events->printer;
    for (const struct iotide_operation *one = block; one < block + count; one++) {
        char **name = &events->quoted_names[one->object];
        *name = *name ? *name : quoted(events->job->objects.items[one->object].name);
        uint32_t track = track_for(events, one);
        if (!*name || track == IOTIDE_NONE)
            return iotide_fail_memory(error);
        iotide_print_text(printer, ",\n{\"name\":\"");
        iotide_print_text(printer, iotide_kind_name(one->kind));
        iotide_print_text(printer, "\",\"cat\":\"");
        iotide_print_text(printer, iotide_layer_name(one->layer));
        print_known(printer, "\",\"ph\":\"X\",\"pid\":", one->process + 1);
        print_known(printer, ",\"tid\":", track);
        print_time(printer, ",\"ts\":", one->start_s);
        print_time(printer, ",\"dur\":", one->end_s > one->start_s ? one->end_s - one->start_s : 0);
        iotide_print_text(printer, ",\"args\":{\"path\":");
        iotide_print_text(printer, *name);
        print_known(printer, ",\"offset\":", one->offset);
        if (iotide_kind_moves_data(one->kind)) {
            print_known(printer, ",\"asked\":", one->asked);
            print_known(printer, ",\"bytes\":", one->moved);
        }
        print_known(printer, ",\"errno\":", one->error ? one->error : IOTIDE_UNKNOWN);
        if (print_region(events, one->region) < 0)
            return iotide_fail_memory(error);
        iotide_print_text(printer, "}}");
    }
    return 0;
}

static int64_t bin_or_zero(const struct iotide_timeline *timeline, const int64_t *bins, size_t bin)
{
    return bin < timeline->bin_count && bins[bin] > 0 ? bins[bin] : 0;
}

/* A counter keeps its value until the next event, so only changes are written. */
static void print_timeline(struct iotide_printer *printer, const struct iotide_timeline *timeline)
{
    int64_t last_read = -1, last_written = -1;
    double per_second = timeline->width_s > 1e-12 ? 1 / timeline->width_s : 0;
    for (size_t bin = 0; bin <= timeline->bin_count; bin++) {
        int64_t read = bin_or_zero(timeline, timeline->read, bin),
                written = bin_or_zero(timeline, timeline->written, bin);
        if (read == last_read && written == last_written)
            continue;
        iotide_print(printer, ",\n{\"name\":\"%s bytes/s\",\"ph\":\"C\",\"pid\":%" PRIu32,
                     iotide_layer_name(timeline->layer), timeline->process + 1);
        double start_s = timeline->origin_s + (double)bin * timeline->width_s;
        print_time(printer, ",\"ts\":", start_s > 0 ? start_s : 0);
        iotide_print(printer, ",\"args\":{\"read\":%.0f,\"written\":%.0f}}",
                     (double)read * per_second, (double)written * per_second);
        last_read = read;
        last_written = written;
    }
}

static int print_events(struct perfetto_writer *events, struct iotide_error *error)
{
    const struct iotide_job *job = events->job;
    iotide_print_text(&events->printer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
    for (size_t i = 0; i < job->processes.count; i++)
        if (print_process(events, i) < 0)
            return iotide_fail_memory(error);
    for (size_t i = 0; !iotide_trace_exists(&job->trace) && i < job->timelines.count; i++)
        print_timeline(&events->printer, &job->timelines.items[i]);
    if (iotide_trace_scan(&job->trace, print_block, events, error) < 0)
        return -1;
    iotide_print_text(&events->printer, "\n]}\n");
    iotide_printer_flush(&events->printer);
    return 0;
}

static int write_events(const struct iotide_job *job, const struct iotide_output *output,
                        struct iotide_error *error)
{
    bool has_trace = iotide_trace_exists(&job->trace);
    if (!has_trace && !job->timelines.count)
        return iotide_fail(error, "%s: the job has no trace to write; record one with --trace",
                           output->path);
    if (!has_trace && output->tell)
        output->tell("the job has no trace, so this shows only bandwidth over time");
    size_t name_count = job->objects.count + job->regions.paths.count;
    struct perfetto_writer events = {job, calloc(name_count + 1, sizeof(char *)),
                                     .printer.out = output->stream};
    int result = events.quoted_names ? print_events(&events, error) : iotide_fail_memory(error);
    for (size_t i = 0; events.quoted_names && i < name_count; i++)
        free(events.quoted_names[i]);
    free(events.quoted_names);
    iotide_map_free(&events.tracks);
    free(events.track_ends.items);
    return result;
}

const struct iotide_format iotide_format_perfetto = {
    .name = "perfetto",
    .extension = ".json",
    .write = write_events,
};
