/* call.h: turns one call of a Recorder trace into an operation. The text and binary forms both give
 * a call's arguments as space-separated words. Recorder keeps no results, so sizes are those
 * requested. */
#ifndef IOTIDE_FORMATS_RECORDER_TRACE_CALL_H
#define IOTIDE_FORMATS_RECORDER_TRACE_CALL_H

#include "formats/stream/parser.h"

/* One rank's state. */
struct iotide_recorder_rank {
    struct iotide_parser *parser;
    uint32_t process;
    struct iotide_map object_by_handle; /* MPI-IO's open files */
    size_t open_hdf5_files;
    uint32_t hdf5_object; /* while there are any: their file, or the unnamed one if they differ */
};

void iotide_recorder_rank_start(struct iotide_recorder_rank *rank, struct iotide_parser *parser,
                                int64_t number);
/* `call` has its times and thread set. The arguments stand between spaces, and are changed. */
int iotide_recorder_rank_add(struct iotide_recorder_rank *rank, struct iotide_parsed_io call,
                             const char *function, char *arguments, struct iotide_error *error);
void iotide_recorder_rank_free(struct iotide_recorder_rank *rank);

#endif
