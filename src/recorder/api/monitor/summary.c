/* summary.c: a summary's derived metrics, and the difference of two summaries. These are pure
 * functions, which neither lock nor allocate. */
#include <errno.h>

#include "iotide/monitor.h"
#include "recorder/api/monitor/summary.h"
#include "recorder/api/reason.h"

const char *iotide_backend_name(enum iotide_backend backend)
{
    static const char NAMES[IOTIDE_BACKEND_COUNT][12] = {"POSIX", "GDS", "MMAP", "REMOTE_HTTP",
                                                         "REMOTE_HDFS"};
    return (unsigned)backend < IOTIDE_BACKEND_COUNT ? NAMES[backend] : NULL;
}

uint64_t iotide_io_summary_wall_ns(const struct iotide_io_summary *summary)
{
    return iotide_span_ns(summary->start_unix_ns, summary->end_unix_ns);
}

double iotide_io_summary_busy_fraction(const struct iotide_io_summary *summary)
{
    return iotide_ratio(summary->busy_ns, iotide_io_summary_wall_ns(summary));
}

double iotide_io_summary_busy_bytes_per_sec(const struct iotide_io_summary *summary)
{
    return iotide_ratio(summary->bytes_transferred, summary->busy_ns) * 1e9;
}

uint64_t iotide_io_summary_mean_duration_ns(const struct iotide_io_summary *summary)
{
    return summary->num_ops ? summary->total_duration_ns / summary->num_ops : 0;
}

static void subtract(uint64_t *from, uint64_t amount)
{
    *from -= amount < *from ? amount : *from;
}

/* Between two readings the bins can only have doubled. The ratio of their widths is rounded,
 * because `bin_ns` also drifts as the length of a tick becomes better known. */
static void subtract_timeline(struct iotide_busy_timeline *now,
                              const struct iotide_io_summary *before)
{
    const struct iotide_busy_timeline *old = &before->timeline;
    if (!now->bin_ns || !old->bin_ns || old->origin_unix_ns != now->origin_unix_ns) {
        *now = (struct iotide_busy_timeline){0};
        return;
    }
    unsigned doublings = 0;
    while (doublings < 63 && now->bin_ns >> doublings > old->bin_ns + old->bin_ns / 2)
        doublings++;
    for (uint64_t i = 0; i < IOTIDE_BUSY_BINS; i++)
        subtract(&now->busy_ns[i >> doublings], old->busy_ns[i]);
    uint64_t past = iotide_span_ns(now->origin_unix_ns, before->end_unix_ns) / now->bin_ns;
    for (uint64_t i = 0; i < past && i < IOTIDE_BUSY_BINS; i++)
        now->busy_ns[i] = 0;
}

int iotide_io_summary_since(const struct iotide_io_summary *now,
                            const struct iotide_io_summary *before,
                            struct iotide_io_summary *interval, struct iotide_reason *reason)
{
    if (now->start_unix_ns != before->start_unix_ns)
        return iotide_refuse(reason, EINVAL,
                             "the summaries have different starts: one is an interval, another "
                             "monitor's, or from before a reset");
    if (before->end_unix_ns > now->end_unix_ns)
        return iotide_refuse(reason, EINVAL, "the summary to subtract is the later of the two");
    struct iotide_io_summary result = *now;
    result.start_unix_ns = before->end_unix_ns;
#define SUBTRACT(field) subtract(&result.field, before->field);
    IOTIDE_SUMMARY_TOTALS(SUBTRACT)
    SUBTRACT(busy_ns)
    for (size_t i = 0; i < IOTIDE_BACKEND_COUNT; i++) {
#define SUBTRACT_BACKENDS(field) SUBTRACT(by_backend[i].field)
        IOTIDE_BACKEND_TOTALS(SUBTRACT_BACKENDS)
    }
    subtract_timeline(&result.timeline, before);
    *interval = result;
    return 0;
}
