/* tolerated_races.c: every race that the recorder has by design, told to ThreadSanitizer. */
#include "recorder/state/recorder.h"

void AnnotateBenignRaceSized(const char *file, int line, const void *start, size_t size,
                             const char *reason);
const char *__tsan_default_suppressions(void);

#define TOLERATE(object) AnnotateBenignRaceSized(__FILE__, __LINE__, &(object), sizeof(object), "")

__attribute__((constructor)) static void tolerate(void)
{
    struct iotide_recorder *recorder = &iotide_process_recorder;
    /* Switches that a monitor or a block sets under other threads' calls, which are counted rightly
     * with either value. As atomics they would cost every call. */
    TOLERATE(recorder->monitored);
    TOLERATE(recorder->overlaps);
    TOLERATE(recorder->keeps_records);
    TOLERATE(recorder->tracing);
    TOLERATE(recorder->traces_scope);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the pointer itself
    TOLERATE(recorder->trace_recording);
    TOLERATE(recorder->segment);
    TOLERATE(recorder->segment_start);

    /* The kernel orders one thread's close and another's open of the same number. */
    for (int fd = 0; fd < 32; fd++) {
        TOLERATE(recorder->first_descriptors[fd].read_pointer);
        TOLERATE(recorder->first_descriptors[fd].write_pointer);
        TOLERATE(recorder->first_descriptors[fd].submitted_ends);
    }
}

const char *__tsan_default_suppressions(void)
{
    /* A monitor's reader copies a cell again if a writer was in it. */
    return "race:^take_sample$\n"
           /* Whoever asks during a change of the table is told yes, and then takes the lock. */
           "race:^iotide_mappings_overlap$\n"
           /* At the exit this decides whether a log is worth writing, while threads may go on. */
           "race:^data_bytes$\n";
}
