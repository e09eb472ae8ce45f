/* calls.h: maps the function names in other tracers' output to layers and kinds of operation. */
#ifndef IOTIDE_FORMATS_STREAM_CALLS_H
#define IOTIDE_FORMATS_STREAM_CALLS_H

#include "formats/stream/sink.h"

/* Sets the layer and kind for a libc, MPI-IO or HDF5 function. False if it is no operation. */
bool iotide_call_classify(const char *function, struct iotide_parsed_io *transfer);

/* Declares that the tracer records all of a layer's reads, writes and opens, so that finding none
 * means 0 and not "not measured". */
void iotide_call_cover(struct iotide_sink *sink, enum iotide_layer layer);

#endif
