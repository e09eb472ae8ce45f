/* fuzz_summary.c: a monitor's serialised summary, and all that is then done with one. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "harness.h"
#include "iotide/monitor.h"

enum { CHECKSUM = 4 };

static void use(struct iotide_io_summary summaries[2])
{
    char text[IOTIDE_TEXT_SIZE];
    struct iotide_io_combination job;
    if (iotide_io_summary_report(summaries, IOTIDE_REPORT_ALL_ROWS, text, sizeof text) >=
            sizeof text ||
        iotide_io_summary_json(summaries, text, sizeof text) >= sizeof text)
        abort();
    summaries[1] = summaries[0];
    summaries[1].end_unix_ns /= 2;
    summaries[1].timeline.bin_ns /= 3;
    iotide_io_summary_since(&summaries[0], &summaries[1], &summaries[1], NULL);
    if (iotide_io_combine(summaries, 2, &job, NULL) == 0 &&
        (job.busy_at_least_ns > job.busy_at_most_ns ||
         iotide_io_combination_report(&job, IOTIDE_REPORT_ALL_ROWS, text, sizeof text) >=
             sizeof text ||
         iotide_io_combination_json(&job, text, sizeof text) >= sizeof text))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct iotide_io_summary summaries[2];
    uint8_t bytes[IOTIDE_SERIALIZED_SIZE];
    iotide_io_summary_deserialize(data, size, summaries, NULL);
    if (size < CHECKSUM || size > sizeof bytes)
        return 0;
    /* Again with the checksum put right. */
    memcpy(bytes, data, size);
    unsigned long sum = crc32(0, data, (unsigned)(size - CHECKSUM));
    for (size_t i = 0; i < CHECKSUM; i++)
        bytes[size - CHECKSUM + i] = (uint8_t)(sum >> 8 * i);
    if (iotide_io_summary_deserialize(bytes, size, summaries, NULL) < 0)
        return 0;
    size = iotide_io_summary_serialize(summaries, bytes, sizeof bytes);
    if (iotide_io_summary_deserialize(bytes, size, &summaries[1], NULL) < 0 ||
        memcmp(&summaries[0], &summaries[1], sizeof *summaries) != 0)
        abort();
    use(summaries);
    return 0;
}
