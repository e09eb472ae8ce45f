/* spans.c: sorts spans by thread and start, so that a span's parent precedes it and an operation's
 * span is found by bisection. */
#include "formats/dftracer/spans.h"

#include <math.h>
#include <stdlib.h>

#include "base/order.h"

/* Deeper spans count as part of their ancestor. This bounds the search for a containing span. */
enum { DEEPEST_SPAN = 255 };

struct iotide_span_sums {
    struct iotide_region_row of;
    double measures[IOTIDE_MEASURE_COUNT]; /* the time is inclusive, and the rest exclusive */
    double children_s;
    uint64_t thread; /* of its first child */
    bool has_children, has_several_threads;
};

static int by_thread_and_start(const struct iotide_thread_span *a,
                               const struct iotide_thread_span *b)
{
    if (a->process != b->process)
        return iotide_order(a->process, b->process);
    return a->thread != b->thread ? iotide_order(a->thread, b->thread)
                                  : iotide_order(a->start_ns, b->start_ns);
}

static int outer_first(const void *left, const void *right)
{
    const struct iotide_named_span *a = left, *b = right;
    int order = by_thread_and_start(&a->at, &b->at);
    order = order ? order : iotide_order(b->at.end_ns, a->at.end_ns);
    return order ? order : iotide_order(b->order, a->order);
}

static double seconds_of(const struct iotide_thread_span *at)
{
    return (double)(((long double)at->end_ns - at->start_ns) / 1e9L);
}

/* The first `count` spans are those that start no later than `at`. */
static uint32_t innermost_around(const struct iotide_span_set *set, size_t count,
                                 const struct iotide_thread_span *at)
{
    const struct iotide_named_span *spans = set->spans.items;
    if (!count || spans[count - 1].at.process != at->process ||
        spans[count - 1].at.thread != at->thread)
        return IOTIDE_NONE;
    uint32_t index = (uint32_t)count - 1;
    while (index != IOTIDE_NONE && spans[index].at.end_ns < at->end_ns)
        index = spans[index].parent;
    return index;
}

static uint32_t row_for(struct iotide_span_set *set, uint32_t region, uint32_t process)
{
    uint64_t pair = (uint64_t)region << 32 | process;
    uint32_t row = iotide_map_get(&set->row_by_pair, pair);
    if (row != IOTIDE_NONE || region == IOTIDE_NONE)
        return row;
    row = (uint32_t)set->sums.count;
    if (iotide_append(&set->sums, {.of = {region, process}}) < 0)
        return IOTIDE_NONE;
    return iotide_map_put(&set->row_by_pair, pair, row) < 0 ? IOTIDE_NONE : row;
}

static uint32_t row_of_span(struct iotide_span_set *set, uint32_t span, uint32_t process)
{
    return span == IOTIDE_NONE ? row_for(set, IOTIDE_ROOT_REGION, process)
                               : set->spans.items[span].row;
}

static int place_span(struct iotide_span_set *set, struct iotide_job *job,
                      struct iotide_named_span *span)
{
    uint32_t outer_row = row_of_span(set, span->parent, span->at.process);
    if (outer_row == IOTIDE_NONE)
        return -1;
    struct iotide_span_sums *outer = &set->sums.items[outer_row];
    outer->children_s += seconds_of(&span->at);
    outer->has_several_threads |= outer->has_children && outer->thread != span->at.thread;
    outer->has_children = true;
    outer->thread = span->at.thread;
    uint32_t region = iotide_job_region(job, outer->of.region, span->name, span->kind);
    if ((span->row = row_for(set, region, span->at.process)) == IOTIDE_NONE)
        return -1;
    set->sums.items[span->row].measures[IOTIDE_MEASURE_CALLS]++;
    set->sums.items[span->row].measures[IOTIDE_MEASURE_TIME] += seconds_of(&span->at);
    return 0;
}

int iotide_spans_nest(struct iotide_span_set *set, struct iotide_job *job)
{
    struct iotide_named_span *spans = set->spans.items;
    size_t kept = 0;
    if (set->spans.count)
        qsort(spans, set->spans.count, sizeof *spans, outer_first);
    for (size_t i = 0; i < set->spans.count; i++) {
        struct iotide_named_span span = spans[i];
        span.parent = innermost_around(set, kept, &span.at);
        span.depth = span.parent == IOTIDE_NONE ? 0 : spans[span.parent].depth + 1;
        if (span.depth > DEEPEST_SPAN)
            continue;
        if (place_span(set, job, &span) < 0)
            return -1;
        spans[kept++] = span;
    }
    set->spans.count = kept;
    return 0;
}

int iotide_spans_attribute(struct iotide_span_set *set, struct iotide_thread_span at,
                           struct iotide_parsed_io *call)
{
    size_t low = 0, high = set->spans.count;
    if (!high)
        return 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_thread_and_start(&set->spans.items[middle].at, &at) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t row = row_of_span(set, innermost_around(set, low, &at), at.process);
    if (row == IOTIDE_NONE)
        return -1;
    double *measures = set->sums.items[row].measures;
    call->region = set->sums.items[row].of.region;
    measures[IOTIDE_MEASURE_IO_TIME] += seconds_of(&at);
    measures[IOTIDE_MEASURE_OPERATIONS] += !call->failed;
    if (!call->failed && iotide_kind_moves_data(call->kind)) {
        bool reads = call->kind == IOTIDE_KIND_READ;
        measures[reads ? IOTIDE_MEASURE_READS : IOTIDE_MEASURE_WRITES]++;
        measures[reads ? IOTIDE_MEASURE_BYTES_READ : IOTIDE_MEASURE_BYTES_WRITTEN] += call->amount;
    }
    return 0;
}

static bool tells(const struct iotide_sink *sink, enum iotide_measure measure)
{
    uint64_t unsized =
        sink->layers[IOTIDE_LAYER_POSIX].unsized | sink->layers[IOTIDE_LAYER_STDIO].unsized;
    if (!iotide_measure_is_io(measure) || sink->count == 0 || sink->sum_count > 0)
        return false;
    if (measure == IOTIDE_MEASURE_BYTES_READ)
        return !(unsized >> IOTIDE_KIND_READ & 1);
    return measure != IOTIDE_MEASURE_BYTES_WRITTEN || !(unsized >> IOTIDE_KIND_WRITE & 1);
}

/* The time outside all regions is known for a process whose life is, if its spans are in one
 * thread. Siblings may overlap, and so add up to more than their parent. */
static int store_times(struct iotide_job *job, uint32_t row, const struct iotide_span_sums *sums)
{
    const struct iotide_process *process = &job->processes.items[sums->of.process];
    double time_s = sums->measures[IOTIDE_MEASURE_TIME];
    if (sums->of.region == IOTIDE_ROOT_REGION) {
        if (!sums->has_children || sums->has_several_threads || process->start_s < 0 ||
            process->end_s < 0)
            return 0;
        time_s = process->end_s - process->start_s;
    } else if (iotide_job_set_region_measure(job, row, IOTIDE_MEASURE_CALLS, IOTIDE_EXCLUSIVE,
                                             sums->measures[IOTIDE_MEASURE_CALLS]) < 0 ||
               iotide_job_set_region_measure(job, row, IOTIDE_MEASURE_TIME, IOTIDE_INCLUSIVE,
                                             time_s) < 0) {
        return -1;
    }
    return iotide_job_set_region_measure(job, row, IOTIDE_MEASURE_TIME, IOTIDE_EXCLUSIVE,
                                         fmax(time_s - sums->children_s, 0));
}

int iotide_spans_store(struct iotide_span_set *set, struct iotide_sink *sink)
{
    if (set->spans.count && sink->sum_count)
        iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                         "Summed calls cannot be placed in regions, so regions show no I/O.");
    for (size_t i = 0; i < set->sums.count; i++) {
        const struct iotide_span_sums *sums = &set->sums.items[i];
        uint32_t row = iotide_job_add_region_row(sink->job, sums->of.region, sums->of.process);
        if (row == IOTIDE_NONE || store_times(sink->job, row, sums) < 0)
            return -1;
        for (enum iotide_measure measure = 0; measure < IOTIDE_MEASURE_COUNT; measure++)
            if (tells(sink, measure) &&
                iotide_job_set_region_measure(sink->job, row, measure, IOTIDE_EXCLUSIVE,
                                              sums->measures[measure]) < 0)
                return -1;
    }
    return 0;
}

void iotide_spans_free(struct iotide_span_set *set)
{
    free(set->spans.items);
    free(set->sums.items);
    iotide_map_free(&set->row_by_pair);
}
