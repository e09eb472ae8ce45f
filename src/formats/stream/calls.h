/* calls.h: what the functions that other tracers name are, as operations. */
#ifndef IOTIDE_FORMATS_STREAM_CALLS_H
#define IOTIDE_FORMATS_STREAM_CALLS_H

#include "formats/stream/sink.h"

/* Sets the layer and kind for a libc or MPI-IO function. False if it is no operation. */
bool iotide_call_classify(const char *function, struct iotide_transfer *transfer);

/* Adds what follows for a layer from a tracer of all its calls: no read means 0 reads. */
void iotide_call_cover(struct iotide_sink *sink, enum iotide_layer layer);

#endif
