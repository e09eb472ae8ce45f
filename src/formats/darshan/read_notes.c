/* read_notes.c: adds notes about incomplete modules, skipped records and known bugs of the Darshan
 * release that wrote the log. */
#include <inttypes.h>
#include <stdlib.h>

#include "formats/darshan/reader.h"

#define RELEASE(major, minor, patch) ((major)*10000L + (minor)*100L + (patch))

static const struct {
    long first, last;
    enum iotide_layer layer; /* IOTIDE_LAYER_COUNT for any */
    const char *fault;
} FAULTS[] = {
    {RELEASE(3, 0, 0), RELEASE(3, 1, 0), IOTIDE_LAYER_MPIIO,
     "may misplace the first MPI-IO write in time"},
    {RELEASE(3, 0, 0), RELEASE(3, 1, 4), IOTIDE_LAYER_COUNT,
     "may give wrong, even negative, times in calls"},
    {RELEASE(3, 2, 0), RELEASE(3, 2, 0), IOTIDE_LAYER_COUNT,
     "corrupts the commonest access sizes of POSIX, MPI-IO and H5D, and may corrupt other "
     "counters"},
    {RELEASE(3, 2, 1), RELEASE(3, 2, 99), IOTIDE_LAYER_H5D,
     "may get the commonest H5D accesses wrong"},
    {RELEASE(3, 4, 1), RELEASE(3, 4, 1), IOTIDE_LAYER_PNETCDF_VAR,
     "counts all PnetCDF activity against the first variable"},
};

static long release_number(const char *text)
{
    long number = 0;
    for (int part = 0; part < 3; part++) {
        char *end;
        number = number * 100 + (long)(strtoul(text, &end, 10) % 100);
        text = end + (*end == '.');
    }
    return number;
}

static int note_faults(struct iotide_job *job)
{
    const char *release = iotide_job_metadata(job, "lib_ver");
    long number = release ? release_number(release) : 0;
    for (size_t i = 0; i < IOTIDE_COUNT_OF(FAULTS); i++) {
        enum iotide_layer layer = FAULTS[i].layer;
        if (number >= FAULTS[i].first && number <= FAULTS[i].last &&
            (layer == IOTIDE_LAYER_COUNT || job->layers[layer].row_count) &&
            iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                                "Darshan %.16s, which recorded this job, %s.", release,
                                FAULTS[i].fault) < 0)
            return -1;
    }
    return 0;
}

static int note_modules(const struct iotide_darshan_reader *reader)
{
    /* darshan-merge marks slot 0, which holds nothing, as partial. */
    for (int i = 1; i < IOTIDE_DARSHAN_SLOTS; i++) {
        const struct iotide_darshan_slot *slot = &reader->origin.slots[i];
        if (i < IOTIDE_DARSHAN_MODULES && slot->partial &&
            iotide_job_add_note(reader->job, IOTIDE_NOTE_LOSS,
                                "Darshan's %s module ran out of room, so its data is incomplete.",
                                iotide_darshan_modules[i].name) < 0)
            return -1;
        if (i >= IOTIDE_DARSHAN_MODULES && slot->bytes &&
            iotide_job_add_note(reader->job, IOTIDE_NOTE_INFO,
                                "Darshan module %d is unknown to iotide, and was skipped.", i) < 0)
            return -1;
    }
    return 0;
}

static bool has_any(const struct iotide_table *table, enum iotide_counter_id id)
{
    const struct iotide_column *column = iotide_table_find(table, id);
    for (size_t row = 0; column && row < table->row_count; row++)
        if (iotide_column_get(column, row) > 0)
            return true;
    return false;
}

static bool opens_are_inflated(const struct iotide_job *job)
{
    const struct iotide_table *posix = &job->layers[IOTIDE_LAYER_POSIX];
    return !iotide_job_metadata(job, IOTIDE_DARSHAN_RECORDER_KEY) &&
           (has_any(posix, IOTIDE_COUNTER_DUPS) || has_any(posix, IOTIDE_COUNTER_FILENOS) ||
            has_any(&job->layers[IOTIDE_LAYER_STDIO], IOTIDE_COUNTER_FDOPENS));
}

int iotide_darshan_add_notes(const struct iotide_darshan_reader *reader)
{
    struct iotide_job *job = reader->job;
    int result = note_modules(reader) | note_faults(job);
    if (job->wall_s < 0)
        result |= iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                                      "The log has no end time: the job was killed, or still ran.");
    if (job->wall_s >= 0 && iotide_job_metadata(job, IOTIDE_DARSHAN_INCOMPLETE_KEY))
        result |= iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                                      "The log was converted from one that was incomplete.");
    if (reader->obsolete_records)
        result |= iotide_job_add_note(job, IOTIDE_NOTE_LOSS,
                                      "%" PRId64 " POSIX records mix in stream calls, and are left "
                                      "out, as Darshan's tools leave them out.",
                                      reader->obsolete_records);
    if (reader->skipped_heatmaps)
        result |= iotide_job_add_note(
            job, IOTIDE_NOTE_INFO, "%" PRId64 " heatmaps of no known layer or rank were skipped.",
            reader->skipped_heatmaps);
    if (opens_are_inflated(job))
        result |= iotide_job_add_note(job, IOTIDE_NOTE_INFO,
                                      "Darshan counts dup, fileno and fdopen calls as opens too.");
    return result;
}
