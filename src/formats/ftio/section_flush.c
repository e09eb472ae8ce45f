/* section_flush.c: works out a section's units, ranks and direction, and passes its intervals to
 * the sink. */
#include <inttypes.h>
#include <math.h>

#include "base/fixed_text.h"
#include "formats/ftio/section.h"

enum { MOST_RANKS = 1 << 24 };

/* How a section's arrays make intervals. */
struct section_plan {
    const struct iotide_section_array *starts, *ends, *amounts; /* with no ends, a step function */
    bool amounts_are_rates;
    double seconds_per_unit, bytes_per_unit;
    uint64_t count;
    uint64_t phases_per_rank; /* if all ranks have as many */
    bool ranks_step_back;     /* else: time steps back exactly where each rank begins */
    struct iotide_parsed_io transfer;
};

static uint64_t length_of(const struct iotide_section_array *array)
{
    return iotide_spill_size(&array->values) / sizeof(double);
}

static int read_next(struct iotide_spill_reader *reader, double *value, struct iotide_error *error)
{
    const double *next = iotide_spill_next(reader, sizeof *next, error);
    *value = next ? *next : NAN;
    return next ? 0 : -1;
}

struct array_stats {
    double largest;
    uint64_t steps_back;
};

static int scan_array(const struct iotide_section_array *array, struct array_stats *stats,
                      struct iotide_error *error)
{
    struct iotide_spill_reader reader = {.spill = &array->values};
    *stats = (struct array_stats){0};
    double value, previous = -INFINITY;
    for (uint64_t left = length_of(array); left > 0; left--, previous = value) {
        if (read_next(&reader, &value, error) < 0)
            return -1;
        stats->steps_back += value < previous;
        stats->largest = isfinite(value) && value > stats->largest ? value : stats->largest;
    }
    return 0;
}

static int choose_arrays(const struct iotide_section *section, const struct iotide_parser *parser,
                         struct section_plan *plan, struct iotide_error *error)
{
    const struct iotide_section_array *arrays = section->arrays;
    if (length_of(&arrays[IOTIDE_ARRAY_STEP_RATE]) > 0 && *arrays[IOTIDE_ARRAY_STEP_TIME].name) {
        plan->starts = &arrays[IOTIDE_ARRAY_STEP_TIME];
        plan->amounts = &arrays[IOTIDE_ARRAY_STEP_RATE];
    } else {
        plan->starts = &arrays[IOTIDE_ARRAY_START];
        plan->ends = *arrays[IOTIDE_ARRAY_END].name ? &arrays[IOTIDE_ARRAY_END] : NULL;
        bool has_sizes =
            length_of(&arrays[IOTIDE_ARRAY_SIZE]) > 0 || !*arrays[IOTIDE_ARRAY_RATE].name;
        plan->amounts = &arrays[has_sizes ? IOTIDE_ARRAY_SIZE : IOTIDE_ARRAY_RATE];
    }
    plan->amounts_are_rates = plan->amounts != &arrays[IOTIDE_ARRAY_SIZE];
    plan->count = length_of(plan->starts);
    if (!*plan->starts->name || !*plan->amounts->name) {
        for (int role = 0; role < IOTIDE_ARRAY_ROLE_COUNT; role++)
            if (length_of(&arrays[role]) > 0)
                return iotide_parser_fail(parser, error, "%s has no array of %s beside it",
                                          arrays[role].name,
                                          *plan->starts->name ? "rates or sizes" : "start times");
        return 0;
    }
    const struct iotide_section_array *other =
        plan->ends && length_of(plan->ends) != plan->count ? plan->ends : plan->amounts;
    if (length_of(other) == plan->count)
        return 0;
    return iotide_parser_fail(parser, error, "%s has %" PRIu64 " values, but %s has %" PRIu64,
                              plan->starts->name, plan->count, other->name, length_of(other));
}

static int choose_units(const struct iotide_section *section, struct iotide_sink *sink,
                        struct section_plan *plan, struct iotide_error *error)
{
    const double megabyte = 1e6;
    const struct iotide_load_options *options = sink->options;
    plan->seconds_per_unit =
        options->seconds_per_unit ? options->seconds_per_unit : plan->starts->unit;
    plan->bytes_per_unit = options->bytes_per_unit ? options->bytes_per_unit : plan->amounts->unit;
    if (!section->may_be_megabytes || options->bytes_per_unit)
        return 0;
    /* Early versions of TMIO wrote rates in MB/s without saying so. No rank moves a million MB a
     * second, so a rate that large must be in bytes. */
    struct array_stats rates;
    if (scan_array(plan->amounts, &rates, error) < 0)
        return -1;
    if (rates.largest >= megabyte)
        return 0;
    plan->bytes_per_unit = megabyte;
    iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                     "The rates were taken as MB/s, which early versions of TMIO wrote; "
                     "see --size-unit.");
    return 0;
}

/* TMIO lists phases rank after rank without naming the ranks, so they can be inferred only when
 * every rank took part. */
static int choose_ranks(const struct iotide_section *section, struct iotide_sink *sink,
                        struct section_plan *plan, struct iotide_error *error)
{
    struct iotide_job *job = sink->job;
    int64_t ranks = section->all_ranks > section->ranks ? section->all_ranks : section->ranks;
    if (ranks <= 0 || ranks > MOST_RANKS)
        return 0;
    if (section->is_tmio && job->rank_count > 0 && ranks > job->rank_count)
        iotide_sink_forget_ranks(sink);
    job->rank_count = ranks > job->rank_count ? ranks : job->rank_count;
    if (!section->is_tmio || !plan->ends || section->ranks != job->rank_count)
        return 0;
    if (plan->count % (uint64_t)ranks == 0 &&
        plan->count / (uint64_t)ranks == (uint64_t)section->most_phases_of_a_rank)
        plan->phases_per_rank = plan->count / (uint64_t)ranks;
    struct array_stats starts;
    if (scan_array(plan->starts, &starts, error) < 0)
        return -1;
    plan->ranks_step_back = !plan->phases_per_rank && starts.steps_back + 1 == (uint64_t)ranks;
    return 0;
}

/* GekkoFS puts the direction in the file's name. */
static enum iotide_kind kind_of(const struct iotide_section *section,
                                const struct iotide_parser *parser)
{
    const char *name = iotide_base_name(parser->path);
    if (section->has_kind)
        return section->kind;
    if (iotide_starts_with(name, "read_"))
        return IOTIDE_KIND_READ;
    if (iotide_starts_with(name, "write_"))
        return IOTIDE_KIND_WRITE;
    bool ftio_reads = strcmp(section->arrays[IOTIDE_ARRAY_RATE].name, "b_rank_avr") == 0 ||
                      *section->arrays[IOTIDE_ARRAY_STEP_RATE].name;
    return iotide_sink_direction(parser->sink, ftio_reads ? IOTIDE_KIND_READ : IOTIDE_KIND_WRITE);
}

static int add_intervals(struct section_plan *plan, struct iotide_parser *parser,
                         struct iotide_error *error)
{
    struct iotide_spill_reader starts = {.spill = &plan->starts->values};
    struct iotide_spill_reader amounts = {.spill = &plan->amounts->values};
    struct iotide_spill_reader ends = {.spill = &(plan->ends ? plan->ends : plan->starts)->values};
    struct iotide_parsed_io *transfer = &plan->transfer;
    long double per_second = 1.0L / plan->seconds_per_unit;
    per_second = per_second > 1 ? rintl(per_second) : per_second;
    double start, end = NAN, amount, previous = -INFINITY;
    if (!plan->ends && read_next(&ends, &end, error) < 0)
        return -1;
    for (uint64_t i = 0, rank = 0; i < plan->count; i++, previous = start) {
        if (read_next(&starts, &start, error) < 0 || read_next(&amounts, &amount, error) < 0 ||
            ((plan->ends || i + 1 < plan->count) && read_next(&ends, &end, error) < 0))
            return -1;
        rank = plan->phases_per_rank ? i / plan->phases_per_rank : rank + (start < previous);
        if (plan->phases_per_rank || plan->ranks_step_back)
            transfer->process =
                iotide_sink_process(parser->sink, (int64_t)rank, IOTIDE_UNKNOWN, "");
        transfer->start_s = start / per_second;
        transfer->end_s = end / per_second;
        transfer->amount = amount * plan->bytes_per_unit;
        if (plan->amounts_are_rates)
            transfer->amount *= (double)(transfer->end_s - transfer->start_s);
        if (iotide_parser_add(parser, transfer, error) < 0)
            return -1;
    }
    return 0;
}

static int flush(const struct iotide_section *section, struct iotide_parser *parser,
                 struct iotide_error *error)
{
    struct iotide_sink *sink = parser->sink;
    struct section_plan plan = {.transfer.layer =
                                    section->is_tmio ? IOTIDE_LAYER_MPIIO : IOTIDE_LAYER_POSIX};
    struct iotide_parsed_io *transfer = &plan.transfer;
    if (choose_arrays(section, parser, &plan, error) < 0)
        return -1;
    if (section->is_tmio && section->has_kind)
        iotide_sink_cover(sink, transfer->layer, section->kind);
    if (plan.count == 0)
        return 0;
    if (choose_units(section, sink, &plan, error) < 0 ||
        choose_ranks(section, sink, &plan, error) < 0)
        return -1;
    transfer->kind = kind_of(section, parser);
    if (plan.amounts_are_rates)
        iotide_sink_note(sink, IOTIDE_NOTE_INFO,
                         "Bytes are estimates: the input gives rates and times.");
    if (section->is_asynchronous && !iotide_job_metadata(sink->job, IOTIDE_ASYNCHRONOUS_KEY) &&
        iotide_job_add_metadata(sink->job, IOTIDE_ASYNCHRONOUS_KEY, "yes") < 0)
        return iotide_fail_memory(error);
    transfer->is_call = plan.ends && (section->is_tmio ? section->phases == section->operations
                                                       : !plan.amounts_are_rates);
    transfer->object = iotide_sink_object(sink, "");
    if (!plan.phases_per_rank && !plan.ranks_step_back)
        transfer->process = iotide_sink_process(
            sink, IOTIDE_UNKNOWN, section->pid > 0 ? section->pid : IOTIDE_UNKNOWN, section->host);
    return add_intervals(&plan, parser, error);
}

int iotide_section_flush(struct iotide_section *section, struct iotide_parser *parser,
                         struct iotide_error *error)
{
    int result = flush(section, parser, error);
    iotide_section_clear(section);
    return result;
}
