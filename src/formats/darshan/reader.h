/* reader.h: the state that the read_*.c files share while reading one Darshan log. */
#ifndef IOTIDE_FORMATS_DARSHAN_READER_H
#define IOTIDE_FORMATS_DARSHAN_READER_H

#include "formats/darshan/region.h"
#include "formats/format.h"
#include "model/darshan/origin.h"

enum {
    IOTIDE_DARSHAN_MOST_RANKS = 1 << 24,
    IOTIDE_DARSHAN_MOST_ITEMS = 1 << 20, /* bins, stripes or servers in one record */
};

struct iotide_darshan_reader {
    struct iotide_darshan_file file;
    struct iotide_darshan_origin origin;
    struct iotide_darshan_extent job_extent, name_extent, extents[IOTIDE_DARSHAN_SLOTS];
    struct iotide_job *job;
    struct iotide_error *error;
    struct iotide_map process_by_rank, layer_by_heatmap_id;
    struct iotide_darshan_region *region; /* the one being read */
    int64_t obsolete_records, skipped_heatmaps;
};

/* What every record begins with. */
struct iotide_darshan_key {
    uint64_t id;
    int64_t rank; /* or IOTIDE_DARSHAN_ALL_RANKS */
};

bool iotide_darshan_recognises(const struct iotide_input *input);

int iotide_darshan_read_header(struct iotide_darshan_reader *reader,
                               const struct iotide_input *input);
/* These read all of `reader->region`. */
int iotide_darshan_read_job(struct iotide_darshan_reader *reader);

int iotide_darshan_read_records(struct iotide_darshan_reader *reader, int slot);
/* These read one record, for iotide_darshan_each(). The context is the reader. */
int iotide_darshan_read_name(void *context);
int iotide_darshan_read_heatmap(void *context);
/* Makes the DXT regions the job's trace, to be read when it is scanned. */
int iotide_darshan_attach_trace(struct iotide_darshan_reader *reader);
/* Adds notes on what the log lacks or is known to get wrong. Returns -1 if memory ran out. */
int iotide_darshan_add_notes(const struct iotide_darshan_reader *reader);

int iotide_darshan_take_key(struct iotide_darshan_region *region, int64_t rank_count,
                            struct iotide_darshan_key *key);

#endif
